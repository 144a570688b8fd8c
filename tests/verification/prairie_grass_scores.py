#!/usr/bin/env python3
"""prairie_grass_scores.py: scores a sweep of scenarios/prairie-grass.ini against measurements.

The table has a row for each run, with q_g_s, ustar_m_s, obukhov_m, and the crosswind integrals
cy50_g_m2 ... cy800_g_m2. docs/verification.md has the commands.
"""

import argparse
import csv
import math
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

ARCS = 50, 100, 200, 400, 800
PARAMETERS = "q_g_s", "ustar_m_s", "obukhov_m"
NEUTRAL = 100  # m: a longer Obukhov length counts as near neutral


class Pair(NamedTuple):
    arc: int
    obukhov: float
    measured: float
    predicted: float


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_pairs(table: Path, sweep: Path) -> list[Pair]:
    runs, members = read_rows(table), read_rows(sweep / "summary.csv")
    if not runs or len(runs) != len(members):
        raise ValueError(f"the table has {len(runs)} runs, and the sweep {len(members)} members")
    pairs = []
    for number, (run, member) in enumerate(zip(runs, members, strict=True)):
        if member["status"] != "complete":
            raise ValueError(f"member {number} is {member['status']}")
        if any(float(run[name]) != float(member[f"parameters.{name}"]) for name in PARAMETERS):
            raise ValueError(f"member {number} does not have the parameters of its row")
        for arc in ARCS:
            measured, predicted = float(run[f"cy{arc}_g_m2"]), float(member[f"arc_{arc}"]) / 1000
            if not (measured > 0 and predicted > 0):
                raise ValueError(f"member {number} or its row has nothing at {arc} m")
            pairs.append(Pair(arc, float(run["obukhov_m"]), measured, predicted))
    return pairs


def scores(pairs: list[Pair]) -> str:
    """The measures of Chang and Hanna (2004). FB > 0 and MG > 1 mean too low a prediction."""
    measured, predicted = fmean(p.measured for p in pairs), fmean(p.predicted for p in pairs)
    within = sum(0.5 <= p.predicted / p.measured <= 2 for p in pairs)
    bias = 2 * (measured - predicted) / (measured + predicted)
    error = fmean((p.measured - p.predicted) ** 2 for p in pairs) / (measured * predicted)
    geometric = math.exp(fmean(math.log(p.measured / p.predicted) for p in pairs))
    return f"{len(pairs)} | {within / len(pairs):.1%} | {bias:.3f} | {error:.2f} | {geometric:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("sweep", type=Path, help="the sweep's folder")
    arguments = parser.parse_args()
    try:
        pairs = read_pairs(arguments.table, arguments.sweep)
    except KeyError as error:
        parser.error(f"the column {error} is missing")
    except (OSError, ValueError) as error:
        parser.error(str(error))
    groups = {
        "all": pairs,
        "unstable": [p for p in pairs if -NEUTRAL <= p.obukhov < 0],
        "near neutral": [p for p in pairs if abs(p.obukhov) > NEUTRAL],
        "stable": [p for p in pairs if 0 < p.obukhov <= NEUTRAL],
    } | {f"at {arc} m": [p for p in pairs if p.arc == arc] for arc in ARCS}
    print("| integrals | number | FAC2 | FB | NMSE | MG |\n|---|---|---|---|---|---|")
    for name, group in groups.items():
        if group:
            print(f"| {name} | {scores(group)} |")


if __name__ == "__main__":
    main()
