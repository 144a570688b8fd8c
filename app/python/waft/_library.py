"""_library.py: loads libwaft, and declares the part of waft.h that the package uses."""

import ctypes
import os
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import InputError

OK, FAILED, BAD_INPUT, STOPPED, BUSY = range(5)  # WaftStatus

MessageFunction = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)


class WaftLayer(ctypes.Structure):
    _fields_ = [
        ("outputs", c_size_t),
        ("inputs", c_size_t),
        ("weight", c_void_p),
        ("bias", c_void_p),
    ]


# The result's type, and then the arguments'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "waft_version": (c_char_p,),
    "waft_create": (c_void_p,),
    "waft_destroy": (None, c_void_p),
    "waft_error": (c_char_p, c_void_p),
    "waft_set_option": (c_int, c_void_p, c_char_p, c_char_p),
    "waft_set_key": (c_int, c_void_p, c_char_p),
    "waft_on_message": (None, c_void_p, c_void_p, c_void_p),
    "waft_load": (c_int, c_void_p, c_char_p),
    "waft_load_text": (c_int, c_void_p, c_char_p, c_char_p),
    "waft_set_map": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_keep_inputs": (c_int, c_void_p),
    "waft_output_path": (c_char_p, c_void_p, c_size_t),
    "waft_number_outputs": (c_int, c_void_p),
    "waft_check_outputs": (c_int, c_void_p),
    "waft_prepare_trial": (c_int, c_void_p, c_void_p),
    "waft_reset": (c_int, c_void_p),
    "waft_reload": (c_int, c_void_p),
    "waft_start": (c_int, c_void_p),
    "waft_step_within": (c_int, c_void_p, c_void_p, c_double),
    "waft_is_running": (c_int, c_void_p),
    "waft_finish": (c_int, c_void_p),
    "waft_measure": (c_int, c_void_p),
    "waft_backend": (c_char_p, c_void_p),
    "waft_steps_done": (c_int64, c_void_p),
    "waft_time": (c_double, c_void_p),
    "waft_time_label": (c_char_p, c_void_p, c_char_p),
    "waft_digest": (c_uint64, c_void_p),
    "waft_telemetry_name": (c_char_p, c_void_p, c_size_t),
    "waft_keep_rows": (c_int, c_void_p),
    "waft_read_rows": (c_int, c_void_p, c_void_p, c_void_p),
    "waft_draw": (c_int, c_void_p, c_char_p, c_int, c_int, c_void_p),
    "waft_parameter_name": (c_char_p, c_void_p, c_size_t),
    "waft_parameter_value": (c_double, c_void_p, c_size_t),
    "waft_field_name": (c_char_p, c_void_p, c_size_t),
    "waft_field_label": (c_char_p, c_void_p, c_size_t, c_char_p),
    "waft_map_name": (c_char_p, c_void_p, c_size_t),
    "waft_kind_name": (c_char_p, c_void_p, c_size_t),
    "waft_state_name": (c_char_p, c_void_p, c_size_t, c_size_t),
    "waft_state_holds_ids": (c_int, c_void_p, c_size_t, c_size_t),
    "waft_state_label": (c_char_p, c_void_p, c_size_t, c_size_t, c_size_t),
    "waft_kind_has_fates": (c_int, c_void_p, c_size_t),
    "waft_statistic_name": (c_char_p, c_void_p, c_size_t),
    "waft_statistic_label": (c_char_p, c_void_p, c_size_t, c_char_p),
    "waft_statistic_has_axis": (c_int, c_void_p, c_size_t, c_int),
    "waft_statistic_plane": (c_double, c_void_p, c_size_t, c_int),
    "waft_receptor_set_name": (c_char_p, c_void_p, c_size_t),
    "waft_receptor_name": (c_char_p, c_void_p, c_size_t, c_size_t),
    "waft_receptor_coordinate": (c_double, c_void_p, c_size_t, c_size_t, c_int),
    "waft_receptor_field": (c_char_p, c_void_p, c_size_t, c_size_t),
    "waft_receptor_units": (c_char_p, c_void_p, c_size_t, c_size_t),
    "waft_axes": (c_int, c_void_p),
    "waft_cells": (c_int, c_void_p, c_int),
    "waft_origin": (c_double, c_void_p, c_int),
    "waft_spacing": (c_double, c_void_p, c_int),
    "waft_crs": (c_char_p, c_void_p),
    "waft_to_lonlat": (c_int, c_void_p, c_void_p, c_void_p, c_size_t),
    "waft_read_field": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_read_map": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_count_agents": (c_int, c_void_p, c_char_p, c_void_p),
    "waft_read_ids": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_read_agents": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_read_statistic": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_count_periods": (c_int, c_void_p, c_char_p, c_void_p),
    "waft_read_receptors": (c_int, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t),
    "waft_count_fates": (c_int, c_void_p, c_char_p, c_void_p),
    "waft_read_fates": (c_int, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t),
    "waft_read_fate_ids": (c_int, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t),
    "waft_borrow": (c_int, c_void_p, c_char_p, c_int, c_void_p),
    "waft_array_release": (None, c_void_p),
    "waft_array_data": (c_void_p, c_void_p),
    "waft_array_count": (c_size_t, c_void_p),
    "waft_array_type": (c_int, c_void_p),
    "waft_array_device": (c_int, c_void_p),
    "waft_set_weights": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "waft_do": (c_int, c_void_p, c_char_p, c_void_p),
    "waft_reply_outcome": (c_int, c_void_p),
    "waft_reply_value": (c_double, c_void_p),
    "waft_reply_id": (c_int64, c_void_p),
}


def _load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(Path(__file__).with_name("libwaft.so.0")))
    except OSError as error:
        raise ImportError(f"cannot load waft's library: {error}") from error
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load()  # its calls release the GIL


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise InputError("a text for waft cannot hold a null character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")
