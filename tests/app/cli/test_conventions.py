"""test_conventions.py: outputs follow the CF conventions, according to IOOS's checker."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from pasture import read, run_pasture, write_pasture
from program import sets, waft

ROOT = Path(__file__).parents[3]
CHECKER = ROOT / ".venv-cf/bin/compliance-checker"
START = sets("run.start=2020-03-01T06:30")


def errors(*names):
    if not CHECKER.exists():
        pytest.skip("this needs compliance-checker, which ./quickstart test installs")
    words = ["--test", "cf:1.11", "--format", "json_new", "--output", "report.json"]
    subprocess.run([CHECKER, *words, *names], capture_output=True)
    report = json.loads(Path("report.json").read_text())
    assert len(report) == len(names)
    checks = [check for file in report.values() for check in file["cf:1.11"]["high_priorities"]]
    return {message for check in checks for message in check["msgs"]}


def test_an_output_with_a_start_follows_cf():
    write_pasture()
    run_pasture("a.nc", *START, "--steps", 3, "--simd", "scalar")
    waft("run", "meadow.ini", *START, *sets("grid.solid=x > 4"), "--simd", "scalar")
    waft("run", ROOT / "scenarios/weather/plume.ini", "--steps", 0, "--simd", "scalar")
    utm = sets("grid.crs=EPSG:32632")
    waft("run", "meadow.ini", *START, *utm, "-o", "utm.nc", "--simd", "scalar")
    names = "a.nc", "meadow.nc", "plume.nc", "utm.nc"
    assert {read(name)[1]["Conventions"] for name in names} == {"CF-1.11"}
    assert errors(*names) == set()


def test_an_output_without_a_start_lacks_only_a_unit_of_time_and_stays_plain_numbers():
    waft("run", "meadow.ini", "--simd", "scalar")
    arrays, attributes = read("meadow.nc")
    assert "CF" not in attributes["Conventions"]
    assert list(arrays["time"]) == [0, 2]
    assert [error for error in errors("meadow.nc") if not re.search("time .*units", error)] == []
