"""test_odour.py: scenarios/odour, in hours of every stability class, against Gaussian plumes."""

import math
import runpy
import shutil

import pytest
from odour_reference import STUDY, THRESHOLD, Hour, hourly_mean, stability_class
from program import sets, waft

# The wind turns right round between some of these, so a plume that lingers shows.
HOURS = [
    Hour(1.5, 233, 20, 800, 0),
    Hour(3.5, 75, 18, 500, 2),
    Hour(2.5, 175, 12, 200, 4),
    Hour(8, 237, 8, 0, 8),
    Hour(3, 288, 8, 0, 8),
    Hour(4, 52, 5, 0, 2),
    Hour(2.5, 233, 2, 0, 0),
    Hour(0, 233, 2, 0, 0),
]
DISTANCES = 200, 300, 450

# The Gaussian plume has no shear, and the grid widens a narrow plume by about half a cell.
TOLERANCE = 0.2


def downwind(hour, distance):
    angle = math.radians(hour.direction)
    return -distance * math.sin(angle), -distance * math.cos(angle), 1.5


def write_table(path, headings, rows):
    path.write_text("\n".join([headings, *(",".join(map(str, row)) for row in rows), ""]))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The output without buildings. Each hour has a receptor on its axis at each distance."""
    xarray = pytest.importorskip("xarray")
    folder = shutil.copytree(STUDY, tmp_path_factory.mktemp("study") / "odour")
    reported = [hour if hour.speed else hour._replace(direction=0) for hour in HOURS]
    write_table(
        folder / "weather.csv",
        "time,speed (m/s),direction,temperature (degC),radiation,cloud",
        [(2023010100 + i, *hour) for i, hour in enumerate([*reported, HOURS[0]])],
    )
    points = [downwind(hour, distance) for hour in HOURS for distance in DISTANCES]
    write_table(folder / "homes.csv", "name,x,y,z", [(f"P{i}", *p) for i, p in enumerate(points)])
    changes = sets(f"run.duration={3600 * len(HOURS)}", "grid.solid=0")
    waft("run", folder / "odour.ini", "-o", folder / "odour.nc", "--backend", "cpu", *changes)
    return xarray.load_dataset(folder / "odour.nc")


def test_hourly_means_are_those_of_gaussian_plumes(study):
    assert "".join(map(stability_class, HOURS)) == "ABCDDEFF"
    means = study.homes_hourly.values.reshape(len(HOURS), len(HOURS), len(DISTANCES))
    for i, hour in enumerate(HOURS):
        expected = [hourly_mean(hour, downwind(hour, distance)) for distance in DISTANCES]
        assert means[i, i] == pytest.approx(expected, rel=TOLERANCE), hour


def test_the_maps_count_each_hour_once(study):
    """Of eight hours, the 98th percentile is the highest. Two are far above the threshold here."""
    cell = study.isel(time=-1).sel(x=248, y=184)
    means = [hourly_mean(hour, (248, 184, 1.5)) for hour in HOURS]
    assert float(cell.p98) == pytest.approx(max(means), rel=TOLERANCE)
    least, most = (sum(m * (1 + s * TOLERANCE) > THRESHOLD for m in means) for s in (-1, 1))
    assert 2 <= least <= float(cell.time_above) / 3600 <= most


def test_the_weather_is_what_its_script_makes():
    made = list(runpy.run_path(str(STUDY / "make_weather.py"))["rows"]())
    assert (STUDY / "weather.csv").read_text().splitlines()[2:] == made
