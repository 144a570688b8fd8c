"""_maps.py: a model's maps, as a mapping of NumPy arrays."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._handle import Handle
from ._library import encode, lib

Cells: TypeAlias = NDArray[numpy.float64]


def to_cells(name: str, values: ArrayLike) -> Cells:
    """Contiguous doubles, with x varying fastest."""
    given: Any = values
    dimensions = getattr(given, "dims", ())  # of xarray
    if dimensions and set(dimensions) <= set("xyz"):
        given = given.transpose(*sorted(dimensions, reverse=True))
    try:
        array = numpy.asarray(given)
    except (TypeError, ValueError) as error:
        raise InputError(f"the map '{name}' needs an array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"the map '{name}' needs an array of real numbers, not of {array.dtype}")
    if numpy.ma.is_masked(given):
        raise InputError(f"the array for '{name}' has masked values; fill them")
    return numpy.asarray(array, numpy.float64, order="C")


def check_shape(handle: Handle, name: str, shape: tuple[int, ...]) -> None:
    if shape != handle.shape:
        axes = ", ".join("zyx"[-len(handle.shape) :])
        raise InputError(
            f"the array for '{name}' has the shape {shape}, and the grid's ({axes}) is "
            f"{handle.shape}"
        )


def give(handle: Handle, name: str, cells: Cells) -> None:
    handle.call(lib.waft_set_map, encode(name), cells.ctypes.data, cells.size)


class Maps(Mapping[str, Cells]):
    """A read-only copy of each map, at the present time. An assignment replaces the map."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __getitem__(self, name: str) -> Cells:
        with self._handle.lock:
            if name not in self:
                raise KeyError(name)
            cells = numpy.empty(self._handle.shape)
            self._handle.call(lib.waft_read_map, encode(name), cells.ctypes.data, cells.size)
        cells.flags.writeable = False  # a write to the copy would be lost
        return cells

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        with self._handle.lock:
            if name not in self:
                raise KeyError(name)
            if not self._handle.get(lib.waft_is_running):
                raise InputError(f"the run is over, so {name} cannot change; give it to reset()")
            cells = to_cells(name, values)
            check_shape(self._handle, name, cells.shape)
            give(self._handle, name, cells)

    def __contains__(self, name: object) -> bool:
        return name in self._handle.names(lib.waft_map_name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._handle.names(lib.waft_map_name))

    def __len__(self) -> int:
        return len(self._handle.names(lib.waft_map_name))

    def __repr__(self) -> str:
        return f"<waft.Maps {list(self)}>"
