"""_reports.py: copies of the statistics, receptors and fates for xarray, with names and dates."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy
import xarray

from . import _datasets
from ._errors import InputError
from ._handle import Handle
from ._library import decode, encode, lib

CAUSES = ["died", "caught", "left"]  # by WaftCause


def _times(handle: Handle, dimensions: tuple[str, ...], values: Any) -> xarray.Variable:
    """Dates if the run has a start, decoded as an output's are."""
    labels = _datasets.labels(handle, lib.waft_time_label, keys=("units", "calendar"))
    decoded = xarray.decode_cf(xarray.Dataset({"t": (dimensions, values, labels)}))
    return decoded["t"].variable.load()


def _choose(name: str | None, names: list[str], what: str, advice: str) -> str:
    if name in names or (name is None and len(names) == 1):
        return name or names[0]
    if not names:
        raise InputError(f"the model has no {what}; {advice}")
    lack = "say which" if name is None else f"there are no {what} of '{name}'"
    raise InputError(f"{lack}; the model has {what} of {', '.join(names)}")


def _count(handle: Handle, function: Callable[..., int], name: str) -> int:
    count = ctypes.c_size_t()
    handle.call(function, encode(name), ctypes.byref(count))
    return count.value


def _read(handle: Handle, function: Callable[..., int], table: str, column: str, to: Any) -> Any:
    handle.call(function, encode(table), encode(column), to.ctypes.data, to.size)
    return to


def _statistic(handle: Handle, index: int, name: str) -> xarray.Variable:
    sizes: dict[str, int] = {}
    labels: dict[str, object] = dict(_datasets.labels(handle, lib.waft_statistic_label, index))
    for axis, letter in reversed(list(enumerate(handle.axes))):
        if handle.get(lib.waft_statistic_has_axis, index, axis):
            sizes[letter] = handle.get(lib.waft_cells, axis)
        elif not numpy.isnan(plane := handle.get(lib.waft_statistic_plane, index, axis)):
            labels[f"at_{letter}"] = plane
    values = numpy.empty(list(sizes.values()))
    handle.call(lib.waft_read_statistic, encode(name), values.ctypes.data, values.size)
    return xarray.Variable(list(sizes), values, labels)


def statistics(handle: Handle) -> xarray.Dataset:
    with handle.lock:
        handle.check_loaded()
        names = handle.names(lib.waft_statistic_name)
        data = xarray.Dataset(
            {name: _statistic(handle, index, name) for index, name in enumerate(names)},
            {"time": _times(handle, (), handle.get(lib.waft_time)), **_datasets.centres(handle)},
        )
        _datasets.add_georeference(handle, data, [], names)
        return data


def receptors(handle: Handle, name: str | None) -> xarray.Dataset:
    with handle.lock:
        handle.check_loaded()
        sets = handle.names(lib.waft_receptor_set_name)
        name = _choose(name, sets, "receptors", "add [receptors.NAME]")
        index, periods = sets.index(name), _count(handle, lib.waft_count_periods, name)
        points = handle.names(lib.waft_receptor_name, index)
        fields = handle.names(lib.waft_receptor_field, index)
        along = "receptor_" if "receptor" in fields else "receptor"
        times = _read(handle, lib.waft_read_receptors, name, "time", numpy.empty(periods))
        data = xarray.Dataset(coords={"time": _times(handle, ("time",), times), along: points})
        for axis, letter in enumerate(handle.axes):
            place = lib.waft_receptor_coordinate
            data.coords[letter] = (
                along,
                [handle.get(place, index, i, axis) for i in range(len(points))],
            )
        for number, field in enumerate(fields):
            values = numpy.empty((periods, len(points)))
            _read(handle, lib.waft_read_receptors, name, field, values)
            units = handle.get(lib.waft_receptor_units, index, number)
            data[field] = ("time", along), values, {"units": decode(units)} if units else {}
        return data


def _to_labels(values: Any, labels: list[str]) -> Any:
    """A value that has no label becomes its number, as text."""
    distinct, inverse = numpy.unique(values, return_inverse=True)
    by_value = dict(enumerate(labels))
    return numpy.array([by_value.get(value, str(value)) for value in distinct], str)[inverse]


def fates(handle: Handle, kind: str | None) -> xarray.Dataset:
    with handle.lock:
        handle.check_loaded()
        kinds = handle.names(lib.waft_kind_name)
        listed = [name for i, name in enumerate(kinds) if handle.get(lib.waft_kind_has_fates, i)]
        name = _choose(kind, listed, "fates", "list a kind in `[output] fates`")
        index, count = kinds.index(name), _count(handle, lib.waft_count_fates, name)

        def numbers(column: str) -> Any:
            return _read(handle, lib.waft_read_fates, name, column, numpy.empty(count))

        def ids(column: str) -> Any:
            return _read(
                handle, lib.waft_read_fate_ids, name, column, numpy.empty(count, numpy.int64)
            )

        def labelled(column: str, labels: list[str]) -> Any:
            return _to_labels(numbers(column), labels) if labels else numbers(column)

        columns = {
            "cause": labelled("cause", CAUSES),
            **{axis: numbers(axis) for axis in handle.axes},
        }
        for number, state in enumerate(handle.names(lib.waft_state_name, index)):
            if handle.get(lib.waft_state_holds_ids, index, number):
                columns[state] = ids(state)
            else:
                columns[state] = labelled(state, handle.names(lib.waft_state_label, index, number))
        variables = {column: xarray.Variable("id", values) for column, values in columns.items()}
        times = _times(handle, ("id",), numbers("time"))
        return xarray.Dataset({"time": times, **variables}, {"id": ids("id")})
