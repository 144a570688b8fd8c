"""test_csv.py: tables of telemetry, agents, fates and receptors."""

import csv
import math
import os
import random
import struct
from pathlib import Path

import pytest
from exporting import ORCHARD, export, run, table, unpack

DEGREE = 6371e3 * math.pi / 180
MOTHS = [
    ["time", "id", "x", "y", "z", "age", "stage"],
    ["0", "0", "-3", "11.25", "1.5", "-1", "larva"],
    ["0", "1", "-2", "11.25", "1.5", "-2", "0.5"],
    ["0", "2", "-1", "11.25", "1.5", "-3", "adult"],
    ["1", "1", "-1", "11.25", "1.5", "-1", "0.5"],
    ["1", "2", "0", "11.25", "1.5", "-2", "adult"],
    ["2", "2", "1", "11.25", "1.5", "-1", "adult"],
]
LINE = "[run]\ndt = 1\nsteps = 0\n[grid]\ncells = 4\n"
HOMES = "receptors.homes.file=homes.csv", "receptors.homes.fields=c", "receptors.homes.average=1"


def column(rows, heading):
    return [row[rows[0].index(heading)] for row in rows[1:]]


def write_homes(names):
    with open("homes.csv", "w", encoding="utf-8", newline="") as file:
        rows = [(name, -3 + 2 * (i % 4), 10.5, 1.25) for i, name in enumerate(names)]
        csv.writer(file).writerows([("name", "x", "y", "z"), *rows])


@pytest.mark.parametrize("output", ["s.nc", "s.h5", "s.zarr"])
def test_telemetry_is_the_default_and_agents_have_a_row_in_each_frame(output):
    run(ORCHARD, output=output)
    assert export("t.csv", output=output) == "wrote 3 rows of telemetry to t.csv\n"
    assert Path("t.csv").read_bytes() == (
        b"time,moths,third\n0,3,0.3333333333333333\n1,2,0\n2,1,-0.3333333333333333\n"
    )
    assert table("--table", "moth", output=output) == MOTHS
    assert table("--table", "moth", "--frame", -2, output=output) == MOTHS[:1] + MOTHS[4:6]


@pytest.mark.parametrize("precision, code", [("single", "f"), ("double", "d")])
def test_numbers_read_back_with_the_same_bits(precision, code):
    draw = random.Random(1)
    values = [draw.uniform(-1, 1) * 10 ** draw.randint(-30, 30) for _ in range(300)] + [0.1, 1e10]
    Path("seeds.csv").write_text("x,v\n" + "".join(f"1,{value!r}\n" for value in values))
    run(LINE + "[agents.seed]\nfile = seeds.csv\nstate.v = 0", f"run.precision={precision}")
    texts = column(table(env={**os.environ, "LC_ALL": "de_DE.UTF-8"}), "v")
    assert [struct.pack(code, float(t)) for t in texts] == [struct.pack(code, v) for v in values]
    assert texts[-2] == "0.1"


def test_what_is_not_a_number_is_empty():
    run(LINE + "[agents.a]\ncount = 0\nstate.v = 1\n[telemetry]\nusual = mean(a, v)")
    assert table() == [["time", "usual"], ["0", ""]]
    assert table("--table", "a") == [["time", "id", "x", "v"]]


def test_ids_keep_all_their_digits():
    h5py = pytest.importorskip("h5py")
    run(LINE + "[agents.a]\narrive = 5", "run.steps=1")
    with h5py.File("s.nc") as file:
        ids = [int(number) for number in file["a_id"]]
    assert max(ids) > 2**53
    assert column(table(), "id") == [str(number) for number in ids]


@pytest.mark.parametrize(
    "start, dt, dates",
    [
        ("2020-02-28T23:00+01:00", 86400, ["2020-02-28 22:00:00", "2020-02-29 22:00:00"]),
        ("1969-12-31T23:59:59", 0.25, ["1969-12-31 23:59:59.000", "1969-12-31 23:59:59.250"]),
        ("2020-12-31T23:59:59.5", 0.5, ["2020-12-31 23:59:59.500", "2021-01-01 00:00:00.000"]),
        ("2020-01-01", 1e-6, ["2020-01-01 00:00:00.000000", "2020-01-01 00:00:00.000001"]),
    ],
)
def test_a_run_with_a_start_has_dates(start, dt, dates):
    keys = f"run.start={start}", f"run.dt={dt}", "run.steps=1"
    run(LINE + "[telemetry]\ndate = 7", *keys)
    rows = table()
    assert rows[0] == ["time", "date_", "date"]
    assert column(rows, "date_") == dates


def test_agents_on_earth_have_degrees():
    run(ORCHARD, "grid.lonlat=5, 60")
    rows = table("--table", "moth", "--frame", 2)
    assert float(*column(rows, "lon")) == pytest.approx(5 + 2 / DEGREE, abs=1e-12)
    assert float(*column(rows, "lat")) == pytest.approx(60 + 11.25 / DEGREE, abs=1e-12)


@pytest.mark.parametrize("output", ["s.nc", "s.zarr"])
def test_receptors_have_a_row_for_each_period(output):
    write_homes(["School", "Mill"])
    run(ORCHARD, *HOMES, output=output)
    assert table("--table", "homes", output=output) == [
        ["name", "time", "x", "y", "z", "c"],
        ["School", "1", "-3", "10.5", "1.25", "1485"],
        ["Mill", "1", "-1", "10.5", "1.25", "1487"],
        ["School", "2", "-3", "10.5", "1.25", "2485"],
        ["Mill", "2", "-1", "10.5", "1.25", "2487"],
    ]
    assert Path("table.csv").read_bytes().startswith(b"name")


def test_names_stay_text():
    plain = ['Farm, "old"', "Müller;=1", "007", "a-b"]
    formulas = ["=1+1", "+SUM(A1)", "-2", "@x", '=HYPERLINK("x")']
    write_homes(plain + formulas)
    run(ORCHARD, *HOMES, "run.steps=1")
    rows = table("--table", "homes")
    assert column(rows, "name") == plain + ["'" + text for text in formulas]
    assert column(rows, "x")[0] == "-3"
    text = Path("table.csv").read_text(encoding="utf-8")
    assert text.startswith("\N{BYTE ORDER MARK}name,") and '\n"007",' in text


def test_a_blank_or_a_control_character_hides_no_formula():
    h5py = pytest.importorskip("h5py")
    names = ["\t1", "\r1", "\n1", " =1"]
    write_homes(["aaa", "bbb", "ccc", "ddd"])
    run(ORCHARD, *HOMES, "run.steps=1", output="s.h5")
    with h5py.File("s.h5", "r+") as file:
        at = file["homes_name"].id.get_offset()
        width = file["homes_name"].shape[1]
    with open("s.h5", "r+b") as file:  # a table's reader would trim these
        file.seek(at)
        file.write(b"".join(name.encode().ljust(width, b"\0") for name in names))
    assert column(table("--table", "homes", output="s.h5"), "name") == ["'" + n for n in names]


def test_fates_name_their_cause():
    run(ORCHARD, "output.fates=moth", "run.start=2020-03-01")
    rows = table("--table", "moth_fate")
    assert rows[0] == ["time", "date", "id", "cause", "x", "y", "z", "age", "stage"]
    assert [row[:4] + row[-1:] for row in rows[1:]] == [
        ["1", "2020-03-01 00:00:01", "0", "died", "larva"],
        ["2", "2020-03-01 00:00:02", "1", "died", "0.5"],
    ]


def test_a_table_is_found_by_what_users_would_call_it():
    write_homes(["School"])
    run(ORCHARD, *HOMES, "output.fates=moth", "agents.bat.count=1")
    meanings = {
        "moth_fate": ["fates", "moth_fates", "moth.fate", "fates.moth"],
        "homes": ["receptors", "receptors.homes", "Homes"],
        "bat": ["agents.bat"],
    }
    for meant, names in meanings.items():
        for name in names:
            assert f" of {meant} to" in export("t.csv", "--table", name)
    choices = "--table takes telemetry, homes, moth, bat, moth_fate"
    assert f"no table 'moht'; {choices}\n" in export("t.csv", "--table", "moht", status=2)
    assert f"several tables; {choices}\n" in export("t.csv", "--table", "agents", status=2)
    assert "fates = KIND" in export("t.csv", "--table", "bat_fate", status=2)
    assert "only a table of agents" in export("t.csv", "--frame", 0, status=2)


def test_without_telemetry_one_of_several_tables_must_be_named():
    run(LINE + "[agents.a]\ncount = 1\n[agents.b]\ncount = 1")
    assert "no telemetry; --table takes a, b" in export("t.csv", status=2)
    run(LINE + "[field.c]")
    assert "it has no table" in export("t.csv", status=2)


def test_rows_go_on_across_batches():
    """A batch of this wide table has about 10,000 rows."""
    states = "".join(f"state.s{i} = 0\n" for i in range(100))
    run(LINE + "[agents.a]\ncount = 12000\nposition.x = 1\nstate.half = id / 2\n" + states)
    rows = table()
    assert column(rows, "id") == [str(i) for i in range(12000)]
    assert list(map(float, column(rows, "half"))) == [i / 2 for i in range(12000)]


@pytest.mark.parametrize("output", ["ditch.nc", "ditch.zarr"])
def test_format_1(output):
    unpack("format1/outputs.tar.xz")
    assert table(output=output)[1][0] == "0"
    rows = table("--table", "snail", "--frame", 0, output=output)
    assert (column(rows, "id"), column(rows, "age")) == (["0"], ["0"])
