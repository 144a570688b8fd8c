"""test_tables.py: labels and series that hold or repeat, in outputs and across a resume."""

from pathlib import Path

import pytest
from program import waft

netcdf = pytest.importorskip("netCDF4")

SCENARIO = """
[run]
dt = 1
steps = 9
[grid]
cells = 4, 4
[series.feed]
file = feed.csv
between = hold
{}
[agents.cell]
count = 2
state.type = id
labels.type = stroma, tumour cell
state.fat = 0
next.fat = fat + feed
[telemetry]
fattest = highest(cell, fat)
[output]
checkpoint_every = 1
"""


def run(*words, **options):
    return waft("run", "s.ini", "--simd", "scalar", *words, **options)


def test_labels_and_a_repeating_series_survive_a_resume():
    Path("s.ini").write_text(SCENARIO.format("repeat = 4"))
    Path("feed.csv").write_text("t,feed\n0,1\n3,10\n")
    run("--steps", 5)
    run("--resume")
    with netcdf.Dataset("s.nc") as file:
        assert file["fattest"][-1] == 2 * 13 + 1
        assert file["cell_type"].flag_meanings == "stroma tumour_cell"
        assert list(file["cell_type"].flag_values) == [0, 1]
        assert file["cell_type"].flag_values.dtype == file["cell_type"].dtype


def test_a_held_row_is_read_only_from_its_own_time():
    Path("s.ini").write_text(SCENARIO.format(""))
    Path("feed.csv").write_text("t,feed\n0,1\n6,10\n")
    run("--steps", 2)
    Path("feed.csv").write_text("t,feed\n0,2\n6,10\n")
    assert "feed.csv" in run("--resume", status=2).stderr
    Path("feed.csv").write_text("t,feed\n0,1\n6,20\n")
    run("--resume")
