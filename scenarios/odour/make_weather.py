"""make_weather.py: writes weather.csv, a synthetic year for a mild, westerly climate at 52 N.

Nothing in it was measured. The wind aloft, the cloud and the warmth are first-order autoregressive
series; the sun follows its course, and the wind at 10 m drops under a clear night sky.
"""

import math
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

START = datetime(2023, 1, 1)
LATITUDE = math.radians(52)
CALM = 0.5  # m/s: below this, a station reports a speed and a direction of 0
HEADINGS = "time,speed (m/s),direction (degrees),temperature (degC),radiation (W/m2),cloud (oktas)"


def red_noise(seed: int, hours: float) -> Iterator[float]:
    """Hourly values of variance 1, which are correlated over that many hours."""
    draws, kept = random.Random(seed), math.exp(-1 / hours)
    value = draws.gauss(0, 1)
    while True:
        value = kept * value + math.sqrt(1 - kept**2) * draws.gauss(0, 1)
        yield value


def sun_height(hour: int) -> float:
    """The sine of the sun's elevation in the middle of that hour of the year."""
    declination = math.radians(-23.44) * math.cos(2 * math.pi * (hour / 24 + 10) / 365)
    angle = 2 * math.pi * (hour + 0.5) / 24
    tilt = math.sin(LATITUDE) * math.sin(declination)
    return tilt - math.cos(LATITUDE) * math.cos(declination) * math.cos(angle)


def rows() -> Iterator[str]:
    east, north, sky, warmth = (
        red_noise(1, 36),
        red_noise(2, 36),
        red_noise(3, 12),
        red_noise(4, 96),
    )
    for hour in range(365 * 24):
        winter = math.cos(2 * math.pi * (hour / 24 - 20) / 365)
        cloud = min(max(round(5 + 0.7 * winter + 3 * next(sky)), 0), 8)
        clear = 1 - 0.75 * (cloud / 8) ** 3.4
        radiation = max(990 * sun_height(hour) - 30, 0) * clear
        afternoon = math.cos(2 * math.pi * (hour - 14) / 24) * clear
        temperature = 10 - 7.5 * winter + (4 - 1.5 * winter) * afternoon + 3 * next(warmth)
        u, v = 1.7 + 3 * next(east), 1.2 + 3 * next(north)
        speed = math.hypot(u, v) * (1 + 0.15 * winter) * (1 + 0.3 * afternoon)
        direction = round(math.degrees(math.atan2(-u, -v))) % 360 or 360
        wind = "0,0" if speed < CALM else f"{speed:.1f},{direction}"
        stamp = START + timedelta(hours=hour)
        yield f"{stamp:%Y%m%d%H},{wind},{round(temperature)},{round(radiation)},{cloud}"


if __name__ == "__main__":
    lines = ["# Synthetic weather, from make_weather.py. Not measured.", HEADINGS, *rows(), ""]
    Path(__file__).with_name("weather.csv").write_text("\n".join(lines))
