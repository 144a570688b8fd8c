"""_outputs.py: remembers this process's outputs, so that a notebook's cell can run again."""

import contextlib
import os
import weakref

from ._errors import Stopped
from ._handle import Handle, warn
from ._library import lib

# By real path. A forked child has written none of them, and must not touch its parent's models.
_WRITERS: dict[str, weakref.ref[Handle]] = {}
os.register_at_fork(after_in_child=_WRITERS.clear)


def paths(handle: Handle) -> list[str]:
    found: list[str] = []
    while path := handle.get(lib.waft_output_path, len(found)):
        found.append(os.fsdecode(path))
    return found


def _finish_writer(path: str) -> None:
    if (writer := _WRITERS[path]()) is None:
        return
    with writer.lock, contextlib.suppress(Stopped):
        if writer.is_open and not writer.ended and path in writer.outputs:
            writer.finish()


def _find_own(wanted: list[str]) -> list[str]:
    return [real for path in wanted if (real := os.path.realpath(path)) in _WRITERS]


def check(trial: Handle, takes_over: bool) -> None:
    """Refuses the names that make_way could not free. It ends no run, and changes no file."""
    if not takes_over and any(map(os.path.exists, _find_own(paths(trial)))):
        trial.call(lib.waft_number_outputs)
    trial.call(lib.waft_check_outputs)


def make_way(handle: Handle, takes_over: bool) -> None:
    """For a loaded model whose output this process has written before. With `takes_over` (force or
    resume) the earlier run is finished, and so gives up its lock. Otherwise the new run takes
    another name."""
    wanted = paths(handle)
    own = _find_own(wanted)
    if takes_over:
        for path in own:
            _finish_writer(path)
    elif any(map(os.path.exists, own)):
        handle.call(lib.waft_number_outputs)
        for taken, free in zip(wanted, paths(handle), strict=True):
            if taken != free:
                warn(
                    f"{taken} holds an earlier run, so this one writes {free}; force=True would "
                    "replace it, and output=None writes nothing"
                )


def remember(handle: Handle) -> None:
    handle.outputs = [os.path.realpath(path) for path in paths(handle)]
    _WRITERS.update(dict.fromkeys(handle.outputs, weakref.ref(handle)))
