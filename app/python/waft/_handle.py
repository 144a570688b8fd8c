"""_handle.py: owns a handle of the library, and lets one thread use it at a time."""

import logging
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Callable
from ctypes import c_void_p
from typing import Any

from ._errors import InputError, RunError, ScenarioWarning, Stopped
from ._library import BAD_INPUT, FAILED, STOPPED, MessageFunction, decode, lib

_ERRORS = {FAILED: RunError, BAD_INPUT: InputError, STOPPED: Stopped}


def _destroy(pointer: c_void_p, lock: Any, owner: int, _callback: object) -> None:
    if os.getpid() != owner:  # after a fork, the output and its thread are the parent's
        return
    with lock:
        address, pointer.value = pointer.value, None
        lib.waft_destroy(address)


def warn(message: str) -> None:
    """Attributes the warning to the nearest caller outside the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ScenarioWarning, stacklevel=level)


class Handle:
    """`lock` is held for each call. Hold it also across calls that belong together."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.ended = False  # the run has been finished, or has failed
        self.outputs: list[str] = []  # the real paths of the run's
        self.cell_degrees: Any = None  # slow to compute, so it is kept
        self._pointer = c_void_p(lib.waft_create())
        if not self._pointer:
            raise MemoryError
        # Messages are queued until the call returns, since an exception cannot pass through C.
        messages: list[tuple[int, bytes]] = []
        callback = MessageFunction(lambda _, level, text: messages.append((level, text)))
        lib.waft_on_message(self._pointer, callback, None)
        self._messages = messages
        self.destroy = weakref.finalize(
            self, _destroy, self._pointer, self.lock, os.getpid(), callback
        )

    @property
    def is_open(self) -> bool:
        return bool(self._pointer)

    @property
    def axes(self) -> str:
        return "xyz"[: self.get(lib.waft_axes)]

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a field: (z, y, x), less the axes that the grid lacks."""
        return tuple(self.get(lib.waft_cells, axis) for axis in range(self.get(lib.waft_axes)))[
            ::-1
        ]

    def finish(self) -> None:
        self.call(lib.waft_finish)
        self.ended = True

    def reset(self) -> None:
        self.call(lib.waft_reset)
        self.ended, self.outputs, self.cell_degrees = False, [], None

    def prepare_trial(self, trial: "Handle") -> None:
        self.get(lambda model: trial.call(lib.waft_prepare_trial, model))

    def abandon_start(self) -> None:
        """After a reset whose run could not start: there is no run until the next reset."""
        self.reset()
        self.ended = True

    def check_loaded(self) -> None:
        if not self.get(lib.waft_axes):
            raise InputError("the last reset was refused; reset the model again")

    def get(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls a function that cannot fail."""
        with self.lock:
            if not self._pointer:
                raise InputError("the model is closed")
            return function(self._pointer, *arguments)

    def call(self, function: Callable[..., int], *arguments: object) -> int:
        """Calls a function that returns a status, and raises if that is a failure."""
        with self.lock:
            status: int = self.get(function, *arguments)
            if status in _ERRORS:
                self.ended |= status != BAD_INPUT
                message = decode(lib.waft_error(self._pointer))
                self._flush_messages()
                raise _ERRORS[status](message)
            if self._messages:
                self._flush_messages()
            return status

    def names(self, function: Callable[..., bytes | None], *arguments: object) -> list[str]:
        """Calls a function with each index in turn, until it returns no name."""
        names: list[str] = []
        while (name := self.get(function, *arguments, len(names))) is not None:
            names.append(decode(name))
        return names

    def _flush_messages(self) -> None:
        while self._messages:
            is_warning, text = self._messages.pop(0)
            (warn if is_warning else logging.getLogger("waft").info)(decode(text))
