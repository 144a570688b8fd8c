#!/usr/bin/env python3
"""odour_reference.py: the hourly means of scenarios/odour by Gaussian plumes, without buildings.

Run as a program, it prints each home's 98th percentile, and its hours above the threshold.
"""

import csv
import math
from bisect import bisect
from functools import cache
from pathlib import Path
from typing import NamedTuple

STUDY = Path(__file__).parents[2] / "scenarios/odour"
STACK_RATE, HEIGHT, DIAMETER, EXIT_SPEED, EXIT_TEMPERATURE = 60000, 18, 0.8, 10, 303
ROUGHNESS, MAST, LID, THRESHOLD, GRAVITY = 0.1, 10, 96, 3, 9.81

# Briggs (1973): sigma_y = a x / sqrt(1 + 1e-4 x), and sigma_z = b x (1 + c x)^d.
WIDTHS = {
    "A": (0.22, 0.2, 0, 0),
    "B": (0.16, 0.12, 0, 0),
    "C": (0.11, 0.08, 2e-4, -0.5),
    "D": (0.08, 0.06, 1.5e-3, -0.5),
    "E": (0.06, 0.03, 3e-4, -1),
    "F": (0.04, 0.016, 3e-4, -1),
}


class Hour(NamedTuple):
    speed: float
    direction: float
    celsius: float
    radiation: float
    cloud: float


def stability_class(hour: Hour) -> str:
    if hour.cloud == 8:
        return "D"
    if hour.radiation > 0:
        by_speed = ("BCCDD", "ABBCD", "AABCC")[bisect((350, 700), hour.radiation)]
    else:
        by_speed = "EEDDD" if hour.cloud >= 4 else "FFEDD"
    return by_speed[bisect((2, 3, 5, 6), hour.speed)]


def stack_wind(hour: Hour) -> float:
    return max(hour.speed, 1) * math.log1p(HEIGHT / ROUGHNESS) / math.log1p(MAST / ROUGHNESS)


def plume_height(hour: Hour) -> float:
    wind, air = stack_wind(hour), hour.celsius + 273.15
    flux = (
        GRAVITY * EXIT_SPEED * DIAMETER**2 * max(EXIT_TEMPERATURE - air, 0) / EXIT_TEMPERATURE / 4
    )
    jet = 3 * DIAMETER * EXIT_SPEED / wind
    if lapse := {"E": 0.02, "F": 0.035}.get(stability_class(hour)):
        s = GRAVITY * lapse / air
        momentum = EXIT_SPEED**2 * DIAMETER**2 * air / EXIT_TEMPERATURE / 4
        jet = min(jet, 1.5 * math.cbrt(momentum / wind / math.sqrt(s)))
        warm = 2.6 * math.cbrt(flux / wind / s)
    else:
        warm = (21.425 * flux**0.75 if flux < 55 else 38.71 * flux**0.6) / wind
    return HEIGHT + 2 * DIAMETER * min(EXIT_SPEED / wind - 1.5, 0) + max(jet, warm)


def plume(hour: Hour, source: tuple[float, ...], point: tuple[float, ...]) -> float:
    """For a unit rate, reflected by the ground and by the grid's top."""
    east, north, angle = point[0] - source[0], point[1] - source[1], math.radians(hour.direction)
    along = -east * math.sin(angle) - north * math.cos(angle)
    across = east * math.cos(angle) - north * math.sin(angle)
    if along <= 0:
        return 0
    a, b, c, d = WIDTHS[stability_class(hour)]
    wind = stack_wind(hour)
    sigma_y = max(a, 0.2 / wind) * along / math.sqrt(1 + 1e-4 * along)
    sigma_z = b * along * (1 + c * along) ** d
    images = [2 * n * LID + side * source[2] for n in range(-3, 4) for side in (-1, 1)]
    vertical = sum(math.exp(-(((point[2] - z) / sigma_z) ** 2) / 2) for z in images)
    sideways = math.exp(-((across / sigma_y) ** 2) / 2)
    return sideways * vertical / (2 * math.pi * wind * sigma_y * sigma_z)


def hourly_mean(hour: Hour, point: tuple[float, ...]) -> float:
    sources = [(0, 0, plume_height(hour), STACK_RATE), *read_yard()]
    return sum(source[3] * plume(hour, source, point) for source in sources)


def read_rows(path: Path) -> list[list[str]]:
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return list(csv.reader(lines[1:]))


@cache
def read_yard() -> list[tuple[float, ...]]:
    return [tuple(map(float, row)) for row in read_rows(STUDY / "yard.csv")]


def read_hours() -> list[Hour]:
    hours: list[Hour] = []
    for row in read_rows(STUDY / "weather.csv"):
        hour = Hour(*map(float, row[1:]))
        hours.append(hour if hour.direction else hour._replace(direction=hours[-1].direction))
    return hours


def read_homes() -> dict[str, tuple[float, ...]]:
    return {name: tuple(map(float, place)) for name, *place in read_rows(STUDY / "homes.csv")}


if __name__ == "__main__":
    year = read_hours()
    for name, home in read_homes().items():
        means = sorted(hourly_mean(hour, home) for hour in year)
        above = sum(mean > THRESHOLD for mean in means)
        print(f"{name}: {means[math.ceil(0.98 * len(means)) - 1]:.2f} ouE/m3, {above} hours")
