"""_parameters.py: a model's parameters, as a mapping."""

from collections.abc import Iterator, Mapping
from typing import SupportsFloat

from ._errors import InputError
from ._handle import Handle
from ._library import encode, lib


class Parameters(Mapping[str, float]):
    """The present value of each parameter. An assignment issues the command `set`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._indices: dict[str, int] = {}
        self._list()

    def _list(self) -> None:
        names = self._handle.names(lib.waft_parameter_name)
        self._indices = {name: i for i, name in enumerate(names)}

    def __getitem__(self, name: str) -> float:
        return float(self._handle.get(lib.waft_parameter_value, self._indices[name]))

    def __setitem__(self, name: str, value: SupportsFloat) -> None:
        if name not in self._indices:
            raise KeyError(name)
        with self._handle.lock:
            if not self._handle.get(lib.waft_is_running):
                raise InputError(f"the run is over, so {name} cannot change; give it to reset()")
            self._handle.call(lib.waft_do, encode(f"set {name} {float(value)!r}"), None)

    def __contains__(self, name: object) -> bool:
        return name in self._indices

    def __iter__(self) -> Iterator[str]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)

    def __repr__(self) -> str:
        return repr(dict(self))
