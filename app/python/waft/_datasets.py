"""_datasets.py: copies of the state and the telemetry for xarray, named as in an output."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy
import xarray

from ._handle import Handle
from ._library import decode, encode, lib

Variables = Iterator[tuple[str, xarray.Variable]]


def _read(handle: Handle, function: Callable[..., int], name: str, values: Any) -> Any:
    handle.call(function, encode(name), values.ctypes.data, values.size)
    return values


def centres(handle: Handle) -> dict[str, Any]:
    def along(axis: int) -> Any:
        positions = numpy.arange(handle.get(lib.waft_cells, axis)) + 0.5
        return handle.get(lib.waft_origin, axis) + positions * handle.get(lib.waft_spacing, axis)

    return {name: along(axis) for axis, name in enumerate(handle.axes)}


def labels(
    handle: Handle,
    function: Callable[..., bytes | None],
    *arguments: object,
    keys: tuple[str, ...] = ("units", "long_name"),
) -> dict[str, str]:
    found = {key: handle.get(function, *arguments, encode(key)) for key in keys}
    return {key: decode(label) for key, label in found.items() if label}


def _fields(handle: Handle) -> Variables:
    for index, name in enumerate(handle.names(lib.waft_field_name)):
        values = _read(handle, lib.waft_read_field, name, numpy.empty(handle.shape))
        attributes = labels(handle, lib.waft_field_label, index)
        yield name, xarray.Variable(list(reversed(handle.axes)), values, attributes)


def _agents(handle: Handle, axes: str) -> Variables:
    for index, kind in enumerate(handle.names(lib.waft_kind_name)):
        row, count = f"{kind}_row", ctypes.c_size_t()
        handle.call(lib.waft_count_agents, encode(kind), ctypes.byref(count))
        ids = _read(handle, lib.waft_read_ids, kind, numpy.empty(count.value, numpy.int64))
        yield f"{kind}_id", xarray.Variable(row, ids)
        columns = dict.fromkeys(axes, 0)
        for number, state in enumerate(handle.names(lib.waft_state_name, index)):
            columns[state] = handle.get(lib.waft_state_holds_ids, index, number)
        for column, holds_ids in columns.items():
            reader = lib.waft_read_ids if holds_ids else lib.waft_read_agents
            values = numpy.empty_like(ids, numpy.int64 if holds_ids else numpy.float64)
            _read(handle, reader, f"{kind}.{column}", values)
            yield f"{kind}_{column}", xarray.Variable(row, values)


def _to_degrees(handle: Handle, x: Any, y: Any) -> Any:
    lon, lat = degrees = numpy.array(numpy.broadcast_arrays(x, y), order="C")
    handle.call(lib.waft_to_lonlat, lon.ctypes.data, lat.ctypes.data, lon.size)
    return degrees


def add_georeference(
    handle: Handle, data: xarray.Dataset, kinds: list[str], fields: list[str]
) -> None:
    def unused(name: str) -> str:
        return unused(f"{name}_") if name in data.variables else name

    if not (wkt := handle.get(lib.waft_crs)):
        return
    has_y = "y" in data.dims
    if handle.cell_degrees is None:
        y = data["y"].values[:, None] if has_y else 0
        handle.cell_degrees = _to_degrees(handle, data["x"].values, y)
    for name, values in zip(("lon", "lat"), handle.cell_degrees.copy(), strict=True):
        data.coords[unused(name)] = ("y", "x") if has_y else "x", values
    for kind in kinds:
        degrees = _to_degrees(handle, data[f"{kind}_x"], data[f"{kind}_y"] if has_y else 0)
        for name, values in zip(("lon", "lat"), degrees, strict=True):
            data[unused(f"{kind}_{name}")] = f"{kind}_row", values
    mapping = unused("crs")
    data.coords[mapping] = (), 0, {"crs_wkt": decode(wkt)}
    for name in fields:
        data[name].attrs["grid_mapping"] = mapping


def state(handle: Handle) -> xarray.Dataset:
    with handle.lock:
        handle.check_loaded()
        variables = dict([*_fields(handle), *_agents(handle, handle.axes)])
        data = xarray.Dataset(variables, {"time": handle.get(lib.waft_time), **centres(handle)})
        add_georeference(
            handle, data, handle.names(lib.waft_kind_name), handle.names(lib.waft_field_name)
        )
        return data


def telemetry(handle: Handle) -> xarray.Dataset:
    table, rows = ctypes.POINTER(ctypes.c_double)(), ctypes.c_size_t()
    with handle.lock:
        names = handle.names(lib.waft_telemetry_name)
        handle.call(lib.waft_read_rows, ctypes.byref(table), ctypes.byref(rows))
        time, *columns = numpy.ctypeslib.as_array(table, (rows.value, 1 + len(names))).T.copy()
    variables = {name: ("telemetry_time", row) for name, row in zip(names, columns, strict=True)}
    return xarray.Dataset(variables, {"telemetry_time": time})
