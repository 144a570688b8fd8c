"""conftest.py: runs each test in an empty folder, with the scenario meadow.ini."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("pasture", "pond", "program", "reports", "site_files", "sweeping")

# Grass grows by 2 in a unit of time. Sheep walk east at 1, and the last one dies in step 2.
MEADOW = """\
; Sheep cross a meadow.
[run]
dt = 0.25
duration = 2
seed = 5

[grid]
cells = 6, 4, 2
size = 12, 4, 1
origin = -6, 0, 10

[parameters]
growth = 2

[field.grass]
advection = none
initial = x + 16 * y + 128 * z
reaction = growth
units = kg m-3
long_name = Gräser, "frisch" %s $(touch touched)

[field.dew]
advection = none
initial = uniform()

[agents.sheep]
count = 3
position.x = id
velocity.x = 1
state.age = 10 * id
next.age = age + dt
die = next.age >= 20.5

[telemetry]
flock = count(sheep)
third = t / 3
"""


@pytest.fixture(autouse=True)
def meadow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("meadow.ini").write_text(MEADOW, encoding="utf-8")
