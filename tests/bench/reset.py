#!/usr/bin/env python3
"""reset.py: times a reset beside a fresh load whose kernels are in the cache, in turns.

PYTHONPATH=build/python tests/bench/reset.py cpu|cuda SCENARIO...
"""

import statistics
import sys
import time
from collections.abc import Callable

import waft

ROUNDS = 21


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1e3 * (time.perf_counter() - start)


def measure(path: str, backend: str) -> None:
    def load() -> waft.Model:
        return waft.load(path, output=None, backend=backend)

    loads, resets = [], []
    for _ in range(ROUNDS):
        loads.append(milliseconds(lambda: load().close()))  # no other model keeps a GPU's context
        with load() as model:
            resets.append(milliseconds(model.reset))
    with load() as model:
        steps = milliseconds(lambda: model.step(100)) / model.steps_done
    load_ms, reset_ms = statistics.median(loads), statistics.median(resets)
    print(f"{path}: load {load_ms:.1f} ms, reset {reset_ms:.1f} ms, step {steps:.2f} ms")


if __name__ == "__main__":
    for scenario in sys.argv[2:]:
        measure(scenario, sys.argv[1])
