"""reports.py: the pasture, with each kind of result that is gathered over a run."""

from pathlib import Path

from pasture import PASTURE, assert_same

REPORTS = """
[field.scent]
deposition = 0.1

[statistic.usual]
of = scent
from = 4
window = 11

[statistic.spread]
of = grass
method = variance
average = 2

[statistic.p90]
of = scent
method = percentile
level = 90
average = 1.5
at.y = 16

[receptors.homes]
file = homes.csv
fields = scent, wind.u
average = 2

[output]
fates = sheep

[output.tracks]
every = dt
fields = none
fates = sheep
"""


def write_reports():
    Path("pasture.ini").write_text(PASTURE + REPORTS, encoding="utf-8")
    Path("homes.csv").write_text("name,x,y\nMühle,3.5,2.5\n=barn,40,30.5\n", encoding="utf-8")


def tracks_of(name):
    return Path(name).with_suffix(".tracks" + Path(name).suffix)


def assert_same_reports(name, other):
    assert_same(name, other)
    assert_same(tracks_of(name), tracks_of(other))
