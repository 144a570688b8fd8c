"""_model.py: a running model, and the functions that load one."""

import contextlib
import ctypes
import operator
import os
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from numpy.typing import ArrayLike

from ._arrays import ArrayBorrower
from ._errors import InputError, Stopped
from ._handle import Handle
from ._library import BUSY, WaftLayer, decode, encode, lib
from ._maps import Cells, Maps, to_cells
from ._parameters import Parameters
from ._start import Settings, check_reset, format_value, start
from .networks import layers_of

if TYPE_CHECKING:
    import xarray

FilePath = str | os.PathLike[str]
Outcome = Literal["applied", "waiting", "superseded"]

_OUTCOMES: list[Outcome] = ["applied", "waiting", "superseded"]  # by WaftOutcome
_RUN_OPTIONS = ("output", "steps", "force", "resume", "max_wall")
_MAX_STEPS = 2**63 - 1
_SECONDS_PER_CALL = 0.05  # Python sees Ctrl-C only between calls


@dataclass(frozen=True)
class Grid:
    """Each tuple has an item for each axis, x first."""

    cells: tuple[int, ...]
    origin: tuple[float, ...]
    spacing: tuple[float, ...]


@dataclass(frozen=True)
class Reply:
    """The result of a command."""

    outcome: Outcome
    value: float  # a probe's value, what an edit added to its cells, or how many agents it changed
    id: int | None  # of an agent that was added


class Picture(bytes):
    """The bytes of a PNG file, which a notebook shows."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<waft.Picture of {len(self)} bytes>"

    __str__ = __repr__


def _to_cells(maps: Mapping[str, ArrayLike] | None) -> dict[str, Cells]:
    return {name: to_cells(name, values) for name, values in (maps or {}).items()}


def _read_grid(handle: Handle) -> Grid:
    def along_axes(function: Any) -> tuple[Any, ...]:
        return tuple(handle.get(function, axis) for axis in range(handle.get(lib.waft_axes)))

    return Grid(*map(along_axes, (lib.waft_cells, lib.waft_origin, lib.waft_spacing)))


class Model:
    """A model that has been started, from `load` or `loads`. Any thread may use it."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._parameters = Parameters(handle)
        self._borrower = ArrayBorrower(handle)
        self._grid = _read_grid(handle)

    @property
    def parameters(self) -> Parameters:
        """To read, and to assign to: `model.parameters["tap"] = 5`."""
        return self._parameters

    @property
    def maps(self) -> Maps:
        """To read, and to assign arrays to: `model.maps["D"] = array`."""
        return Maps(self._handle)

    @property
    def outputs(self) -> list[Path]:
        """The files that this run writes. Empty with `output=None`."""
        return [Path(path) for path in self._handle.outputs]

    @property
    def grid(self) -> Grid:
        return self._grid

    @property
    def backend(self) -> str:
        """Either "cpu" or "cuda"; "none" if `resume` found the output complete."""
        return decode(self._handle.get(lib.waft_backend))

    @property
    def steps_done(self) -> int:
        return int(self._handle.get(lib.waft_steps_done))

    @property
    def time(self) -> float:
        return float(self._handle.get(lib.waft_time))

    @property
    def running(self) -> bool:
        """Whether steps are left to take."""
        return self._handle.is_open and bool(self._handle.get(lib.waft_is_running))

    def step(self, steps: int = 1) -> None:
        """Takes that many steps, or those that are left. After Ctrl-C, the model can continue."""
        wanted = operator.index(steps)
        if wanted and not self._take_steps(wanted):
            self._handle.check_loaded()
            raise InputError(f"the run is over, after step {self.steps_done}")

    def run(self) -> None:
        """Steps to the end, and completes the output. The last state can still be read."""
        if self.running:
            self._take_steps(_MAX_STEPS)
        self._handle.finish()

    def reset(
        self,
        overrides: Mapping[str, object] | None = None,
        /,
        *,
        maps: Mapping[str, ArrayLike] | None = None,
        **changes: object,
    ) -> None:
        """Finishes the run, and starts the model as it was loaded, with changes for this run only.

        `reset(D=0.5, seed=2)` gives the bits of a fresh load with those values, on the same back
        end and kernels. `overrides` and `maps` are as for `load`. A keyword is a parameter, or else
        `seed`, or one of the options `output`, `steps`, `force`, `resume` and `max_wall`.
        """
        handle = self._handle
        with handle.lock:
            settings = self._sort_changes(overrides or {}, _to_cells(maps), changes)
            check_reset(handle, settings)
            self._borrower.expire()
            handle.reset()
            try:
                start(handle, settings, lambda: handle.call(lib.waft_reload))
            except BaseException:
                handle.abandon_start()
                raise
            self._parameters._list()
            self._grid = _read_grid(handle)

    def close(self) -> None:
        """Completes the output, with a checkpoint if steps are left, and frees the model."""
        with self._handle.lock, contextlib.suppress(Stopped):
            try:
                if self._handle.is_open and not self._handle.ended:
                    self._handle.finish()
            finally:
                self._handle.destroy()

    def do(self, command: str) -> Reply:
        """Applies a line of docs/steering.md, and returns the reply to its last command."""
        handle = self._handle
        with handle.lock:
            handle.call(lib.waft_do, encode(command), None)
            outcome = _OUTCOMES[handle.get(lib.waft_reply_outcome)]
            value, added_id = handle.get(lib.waft_reply_value), handle.get(lib.waft_reply_id)
        return Reply(outcome, value, added_id or None)

    def array(self, name: str, *, writable: bool = False) -> Any:
        """The model's own memory: a NumPy array on the CPU, and a DeviceArray on a GPU.

        The name is a field's, a density's or a steady map's, or such as "beetle.energy",
        "beetle.cell.x" or "beetle.id". The array holds the state only until the next step or
        command: get it again.
        """
        return self._borrower.borrow(name, self._grid.cells, bool(writable))

    def set_weights(self, name: str, network: Iterable[Any]) -> None:
        """Replaces the weights of [network.NAME] by any that `waft.networks.save` would take."""
        layers = layers_of(network)
        listed = (WaftLayer * len(layers))()
        for i, (weight, bias) in enumerate(layers):
            listed[i] = WaftLayer(*weight.shape, weight.ctypes.data, bias.ctypes.data)
        self._handle.call(lib.waft_set_weights, encode(name), listed, len(layers))

    def state(self) -> "xarray.Dataset":
        """A copy of the fields, densities and agents, named as in the output."""
        from . import _datasets  # xarray is slow to import

        return _datasets.state(self._handle)

    def telemetry(self) -> "xarray.Dataset":
        """The rows of telemetry so far. The last is measured now."""
        from . import _datasets

        return _datasets.telemetry(self._handle)

    def statistics(self) -> "xarray.Dataset":
        """The statistics and deposits as they stand."""
        from . import _reports

        return _reports.statistics(self._handle)

    def receptors(self, name: str | None = None) -> "xarray.Dataset":
        """The periods of [receptors.NAME] so far, along `time` and `receptor`.

        The name may be left out if the model has one set.
        """
        from . import _reports

        return _reports.receptors(self._handle, name)

    def fates(self, kind: str | None = None) -> "xarray.Dataset":
        """The agents that have gone so far, along `id`, with the `time` and `cause` of each.

        The kind may be left out if `[output] fates` lists one.
        """
        from . import _reports

        return _reports.fates(self._handle, kind)

    def digest(self) -> str:
        """A hash of the present fields and agents, as the program prints it."""
        with self._handle.lock:
            self._handle.call(lib.waft_measure)
            return f"{self._handle.get(lib.waft_digest):016x}"

    def picture(
        self,
        view: Mapping[str, object] | None = None,
        /,
        *,
        size: tuple[int, int] = (960, 600),
        **keys: object,
    ) -> Picture:
        """Draws the present state. Keys of [view], in a mapping or by name, apply to it only."""
        changes = [
            encode(f"view.{k}={format_value(v)}") for k, v in {**(view or {}), **keys}.items()
        ]
        listed = (ctypes.c_char_p * (len(changes) + 1))(*changes)
        width, height = size
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "picture.png")
            self._handle.call(lib.waft_draw, encode(path), width, height, listed)
            return Picture(path.read_bytes())

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a model cannot be copied or pickled; load it again, or take its state()")

    def __repr__(self) -> str:
        if not self._handle.is_open:
            return "<waft.Model, closed>"
        return f"<waft.Model on {self.backend}, after step {self.steps_done} (t = {self.time:g})>"

    def _sort_changes(
        self, overrides: Mapping[str, object], maps: dict[str, Cells], changes: Mapping[str, object]
    ) -> Settings:
        keys, options = {}, {}
        for name, value in [*overrides.items(), *changes.items()]:
            if "." in name:
                keys[name] = value
            elif name in self._parameters:
                keys[f"parameters.{name}"] = value
            elif name == "seed":
                keys["run.seed"] = value
            elif name in _RUN_OPTIONS:
                options[name] = value
            else:
                known = ", ".join([*self._parameters, "seed", *_RUN_OPTIONS])
                raise InputError(f"a reset cannot change '{name}'; it takes {known}")
        return Settings(keys, maps, options, is_reset=True)

    def _take_steps(self, steps: int) -> int:
        """Returns the number of steps taken."""
        if self._handle.ended:
            return 0
        if not 0 <= steps <= _MAX_STEPS:  # ctypes would wrap it round
            steps = -1 if steps < 0 else _MAX_STEPS
        left = ctypes.c_int64(steps)
        try:
            while (
                self._handle.call(lib.waft_step_within, ctypes.byref(left), _SECONDS_PER_CALL)
                == BUSY
            ):
                time.sleep(1e-4)  # locks are not fair, and another thread may be waiting
        finally:
            if left.value != steps:
                self._borrower.expire()
        return steps - left.value


def _open(path: FilePath, text: str | None, settings: Settings) -> Model:
    handle = Handle()

    def load_scenario() -> None:
        if text is None:
            handle.call(lib.waft_load, encode(path))
        else:
            handle.call(lib.waft_load_text, encode(path), encode(text))

    try:
        handle.call(lib.waft_keep_inputs)
        start(handle, settings, load_scenario)
        return Model(handle)
    except BaseException:
        handle.destroy()  # a notebook keeps the traceback, and so would keep the output open
        raise


def load(
    path: FilePath,
    overrides: Mapping[str, object] | None = None,
    *,
    maps: Mapping[str, ArrayLike] | None = None,
    **options: object,
) -> Model:
    """Reads a scenario, and makes its first state.

    `overrides` are as for --set: {"field.scent.decay": 0.1}. `maps` gives an array of the grid's
    shape to each [map.NAME] that it names. `options` are the command line's: `steps=100`,
    `backend="cpu"`, `force=True`. With `output=None`, nothing is written.
    """
    return _open(path, None, Settings(overrides or {}, _to_cells(maps), options))


def loads(
    text: str,
    overrides: Mapping[str, object] | None = None,
    *,
    path: FilePath = "scenario.ini",
    maps: Mapping[str, ArrayLike] | None = None,
    **options: object,
) -> Model:
    """As `load`, from text. `path` names it in messages, and locates its input files."""
    return _open(path, text, Settings(overrides or {}, _to_cells(maps), options))
