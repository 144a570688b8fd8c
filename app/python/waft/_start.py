"""_start.py: configures a new or a reset handle, loads its scenario, and starts the run."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy

from . import _maps, _outputs
from ._handle import Handle
from ._library import encode, lib


def format_value(value: object) -> str:
    """Formats a value as it is written in a scenario or on the command line."""
    if getattr(value, "ndim", None) == 0:  # a DataArray would print its labels too
        value = numpy.asarray(value)[()]
    if isinstance(value, bool | numpy.bool_):
        return "yes" if value else "no"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(format_value, value))
    return "none" if value is None else str(value)


@dataclass(frozen=True)
class Settings:
    keys: Mapping[str, object]
    maps: Mapping[str, _maps.Cells]
    options: Mapping[str, object]
    is_reset: bool = False  # the library then numbers the outputs, unless an option names them

    def takes_over_output(self) -> bool:
        switches = (self.options.get(name, False) for name in ("force", "resume"))
        return any(format_value(switch).lower() == "yes" for switch in switches)


def _load(handle: Handle, settings: Settings, load: Callable[[], object]) -> None:
    for name, value in settings.options.items():
        handle.call(
            lib.waft_set_option, encode(name.replace("_", "-")), encode(format_value(value))
        )
    for key, value in settings.keys.items():
        handle.call(lib.waft_set_key, encode(f"{key}={format_value(value)}"))
    for name, cells in settings.maps.items():
        _maps.give(handle, name, cells)
    load()
    for name, cells in settings.maps.items():
        _maps.check_shape(handle, name, cells.shape)


def check_reset(handle: Handle, settings: Settings) -> None:
    """Plans the next run on another handle, so that a refusal leaves this one's run as it is."""
    trial = Handle()
    try:
        handle.prepare_trial(trial)
        _load(trial, settings, lambda: trial.call(lib.waft_reload))
        _outputs.check(trial, settings.takes_over_output())
    finally:
        trial.destroy()


def start(handle: Handle, settings: Settings, load: Callable[[], object]) -> None:
    _load(handle, settings, load)
    takes_over = settings.takes_over_output()
    if takes_over or not settings.is_reset or "output" in settings.options:
        _outputs.make_way(handle, takes_over)
    handle.call(lib.waft_start)
    _outputs.remember(handle)
    handle.call(lib.waft_keep_rows)
