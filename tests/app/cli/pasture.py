"""pasture.py: a scenario with each kind of state that a restart must keep, and output checks."""

import os
from pathlib import Path

import pytest
from program import waft

# The herd varies from 100 to a few hundred. Frames, rows and checkpoints have different periods.
PASTURE = """\
[run]
dt = 0.5
steps = 60

[grid]
cells = 48, 32
boundary.x = open

[parameters]
growth = 0.3
mixing = 0.1

[wind]
u = 0.2

[field.grass]
advection = none
initial = 1 + uniform()
reaction = growth * (1 - grass)

[field.scent]
diffusion = mixing
decay = 0.05
budget = yes

[density.crowd]
agents = sheep

[agents.sheep]
count = 100
arrive = 1.37
state.fat = uniform()
diffusion = 0.4
velocity.y = last.hit.y - 0.1 * ddy(crowd)
take.grass = 0.05
emit.scent = taken.grass
next.fat = fat + taken.grass - 0.1 * last.spawned.sheep
spawn.sheep = chance(0.1)
die = chance(0.08 + 0.05 * crowd - 0.05)

[telemetry]
herd = count(sheep)
fattest = highest(sheep, fat)

[output]
every = 1.5
telemetry_every = 1
"""

# Each kind of edit. The new mixing needs another diffusion method, and single-cell edits run as
# device commands on a GPU.
PASTURE_COMMANDS = """\
at 0 add sheep x=3.25 y=4
at 4 set growth 0.05
at 9 add scent 2 x=10..20; set grass 0 y=5..9
at 13 add scent 1 x=1 y=1; add scent 1 x=2 y=1; set grass 3 x=7 y=7; probe scent x=1 y=1
at 20 set mixing 3
at 25 remove sheep x=0..12; add sheep x=40 y=30 fat=9; frame
at 31 add sheep.fat 1 y=0..16; set sheep.y 2 x=30..48
at 44 set mixing 0.2; add sheep x=1 y=1
"""

each_format = pytest.mark.parametrize("name", ["a.nc", "a.h5", "a.zarr"])


def write_pasture():
    Path("pasture.ini").write_text(PASTURE, encoding="utf-8")


def run_pasture(name, *words, **options):
    """Runs pasture.ini into that output."""
    return waft("run", "pasture.ini", "-o", name, *words, **options)


def read(name):
    """Returns an output's arrays and its attributes, as xarray reads them with no options."""
    pytest.importorskip("zarr" if os.fspath(name).endswith(".zarr") else "netCDF4")
    with pytest.importorskip("xarray").open_dataset(name) as data:
        return {key: array.values for key, array in data.variables.items()}, dict(data.attrs)


def bits(array):
    return array.dtype, array.shape, array.tolist() if array.dtype == object else array.tobytes()


def differing_keys(got, expected):
    assert got.keys() == expected.keys()
    return [key for key in expected if bits(got[key]) != bits(expected[key])]


def assert_same(name, other):
    (got, attributes), (expected, expected_attributes) = read(name), read(other)
    assert differing_keys(got, expected) == []
    assert attributes == expected_attributes
