"""exporting.py: the scenarios that the tests of exports share, and ways to run them."""

import csv
import subprocess
from pathlib import Path

from program import sets, waft

ROOT = Path(__file__).parents[3]

# Cells of 2 x 1 x 0.5 from (-4, 10, 1), and frames at t = 0, 1 and 2. Moths walk east at 1, and
# moth i dies in the step that ends at t = i + 1.
ORCHARD = """\
[run]
dt = 1
steps = 2
[grid]
cells = 4, 3, 2
size = 8, 3, 1
origin = -4, 10, 1
[field.c]
initial = x + 16 * y + 256 * z
reaction = 1000
units = µg m-3
[agents.moth]
count = 3
position.x = id - 3
position.y = 11.25
position.z = 1.5
velocity.x = 1
state.age = -1 - id
state.stage = id / 2
labels.stage = larva, adult
next.age = age + 1
die = t == id
[telemetry]
moths = count(moth)
third = (1 - t) / 3
[output]
every = 1
"""


def orchard_c(time, z):
    """By y, then x."""
    return [
        [x + 16 * y + 256 * z + 1000 * time for x in (-3, -1, 1, 3)] for y in (10.5, 11.5, 12.5)
    ]


def run(text, *keys, output="s.nc"):
    Path("s.ini").write_text(text, encoding="utf-8")
    waft("run", "s.ini", "--simd", "scalar", "--force", "-o", output, *sets(*keys))


def export(name, *words, output="s.nc", **options):
    """Returns the messages."""
    return waft("export", output, "-o", name, "--force", *words, **options).stderr


def table(*words, **options):
    export("table.csv", *words, **options)
    with open("table.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, strict=True))


def unpack(archive):
    subprocess.run(["tar", "-xf", ROOT / "tests/app/cli" / archive], check=True)
