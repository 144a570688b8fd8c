#!/usr/bin/env python3
"""reports.py: times canopy3d with statistics and receptors, beside itself without them.

tests/bench/reports.py cpu|cuda [OPTION OF waft bench]...
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
MEAN = ["statistic.s.of=scent"]
PLANE = [*MEAN, "statistic.s.at.z=2"]
RECEPTORS = ["receptors.r.file={table}", "receptors.r.average=100"]
PERCENTILE = ["statistic.s.method=percentile", "statistic.s.level=98", "statistic.s.average=10"]
CASES = {
    "nothing": [],
    "a mean of the grid": MEAN,
    "the same, in single": [*MEAN, "run.precision=single"],
    "a mean of a plane": PLANE,
    "1,000 receptors": RECEPTORS,
    "both": PLANE + RECEPTORS,
    "a percentile of a plane, and the receptors": PLANE + PERCENTILE + RECEPTORS,
}


def milliseconds(assignments: list[str]) -> float:
    sets = [word for assignment in assignments for word in ("--set", assignment)]
    scenario = ROOT / "scenarios/bench/canopy3d.ini"
    words = [str(ROOT / "build/waft"), "bench", str(scenario), *sets, "--backend", *sys.argv[1:]]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"^ms_per_step (.*)", printed, re.M)[0])


def main() -> None:
    draw = random.Random(1).uniform
    rows = [f"{i},{draw(0, 2048)},{draw(0, 2048)},1.7\n" for i in range(1000)]
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as table:
        print("name,x,y,z\n", *rows, sep="", file=table, flush=True)
        times = {
            name: milliseconds([key.format(table=table.name) for key in keys])
            for name, keys in CASES.items()
        }
    for name, time in times.items():
        print(f"{name:45} {time:8.4f} ms {time / times['nothing']:5.2f}")


if __name__ == "__main__":
    main()
