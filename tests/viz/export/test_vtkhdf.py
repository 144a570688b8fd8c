"""test_vtkhdf.py: VTK's own reader finds the fields, the agents and the times."""

import json
import subprocess
from pathlib import Path

import pytest
from exporting import ORCHARD, ROOT, export, orchard_c, run, unpack

PYTHON = ROOT / ".venv-vtk/bin/python"
PLAIN = "[run]\ndt = 0.5\nsteps = 2\n[output]\nevery = 0.5\n"


def read(*words, **options):
    if not PYTHON.exists():
        pytest.skip("this needs VTK, which ./quickstart test installs")
    export("s.vtkhdf", *words, **options)
    script = Path(__file__).with_name("read_vtk.py")
    done = subprocess.run([PYTHON, "-I", script, "s.vtkhdf"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def cells(time, heights=(1.25, 1.75)):
    return [value for z in heights for row in orchard_c(time, z) for value in row]


def moths(time):
    ids = list(range(time, 3))
    return {
        "points": [[i - 3 + time, 11.25, 1.5] for i in ids],
        "id": ids,
        "age": [time - 1 - i for i in ids],
        "stage": [i / 2 for i in ids],
    }


@pytest.mark.parametrize("output", ["s.nc", "s.h5", "s.zarr"])
def test_fields_and_agents_over_time(output):
    run(ORCHARD, "run.steps=3", output=output)
    grid = {"bounds": [-4, 4, 10, 13, 1, 2], "cells": 24}
    assert read(output=output) == {
        "times": [0, 1, 2, 3],
        "steps": [{"grid": grid | {"c": cells(t)}, "moth": moths(t)} for t in range(4)],
    }


def test_one_frame_has_no_time():
    run(ORCHARD, "grid.solid=x > 2", "run.precision=double")
    (step,) = read("--frame", 1)["steps"]
    assert step["moth"] == moths(1)
    assert step["grid"]["c"][::4] == cells(1)[::4]
    assert step["grid"]["solid"] == [0, 0, 0, 1] * 6


def test_agents_after_an_empty_frame_and_a_kind_that_has_none():
    run(
        PLAIN + "[grid]\ncells = 4, 4\n[agents.grid]\ncount = 0\n[field.c]\n"
        "[agents.a]\ncount = 2\nposition.x = 1\nposition.y = 2 + t\ndie = t == 0\n"
        "arrive = 6 * (t >= 0.5)"
    )
    steps = read()["steps"]
    assert [len(step["a"]["points"]) for step in steps] == [2, 0, 3]
    assert {(x, z) for x, _, z in steps[2]["a"]["points"]} == {(1, 0)}
    assert len(set(steps[2]["a"]["id"])) == 3
    assert list(steps[2]) == ["the grid", "grid", "a"] and steps[2]["grid"]["points"] == []


@pytest.mark.parametrize("shape", [(3,), (1,), (3, 2), (1, 2), (3, 1), (2, 1, 3), (1, 1, 1)])
def test_a_field_alone_is_one_image(shape):
    formula = " + ".join(f"{10**i} * {axis}" for i, axis in enumerate("xyz"[: len(shape)]))
    keys = f"grid.cells={', '.join(map(str, shape))}", f"field.c.initial={formula}"
    run(PLAIN + "[field.c]\nreaction = 2", *keys)
    nx, ny, nz = (*shape, 0, 0)[:3]
    centres = [[i + 0.5 for i in range(count)] or [0] for count in (nx, ny, nz)]
    first = [x + 10 * y + 100 * z for z in centres[2] for y in centres[1] for x in centres[0]]
    image = {"bounds": [0, nx, 0, ny, 0, nz], "cells": len(first)}
    steps = [image | {"c": [value + step for value in first]} for step in range(3)]
    assert read() == {"times": [0, 0.5, 1], "steps": steps}


def test_the_wind_is_a_vector_and_solids_are_in_every_step():
    run(
        PLAIN + "[grid]\ncells = 2, 2\nboundary = open\nsolid = x > 1 and y > 1\n"
        "[wind]\nmodel = given\nu = 1 + t\nv = -2\n[field.c]",
        "output.fields=c, wind",
    )
    steps = read()["steps"]
    assert [step["solid"] for step in steps] == [[0, 0, 0, 1]] * 3
    for step in steps:
        parts = zip(step["wind_u"], step["wind_v"], strict=True)
        assert step["wind"] == [value for u, v in parts for value in (u, v, 0)]
    assert steps[0]["wind"][:3] == [1, -2, 0]


def test_planes_and_deposits_lie_where_they_were_taken():
    statistics = {"low": "at.z = 1.5", "wall": "at.y = 11.5", "mast": "at.x = 1\nat.y = 10.5"}
    text = "".join(f"[statistic.{n}]\nof = c\nmethod = max\n{at}\n" for n, at in statistics.items())
    run(ORCHARD + text + "[statistic.all]\nof = c\n[field.d]\ninitial = 1\ndeposition = 0.01")
    last = read()["steps"][-1]
    assert list(last["grid"]["all"]) == cells(1.5)
    assert last["z = 1.5"] == {
        "bounds": [-4, 4, 10, 13, 1.5, 1.5],
        "cells": 12,
        "low": cells(2, [1.5]),
    }
    wall, mast, ground = last["y = 11.5"], last["x = 1, y = 10.5"], last["z = 1"]
    assert wall["wall"] == orchard_c(2, 1.25)[1] + orchard_c(2, 1.75)[1]
    assert wall["bounds"] == pytest.approx([-4, 4, 11.4995, 11.5005, 1, 2])
    assert mast["mast"] == [orchard_c(2, z)[0][2] for z in (1.25, 1.75)]
    assert ground["bounds"] == [-4, 4, 10, 13, 1, 1]
    assert ground["d_deposited"] == pytest.approx([0.02] * 12, rel=0.03)  # 4% of a layer is lost


def test_a_deposit_in_1d_is_one_cell():
    run(PLAIN + "[grid]\ncells = 3\n[field.d]\ninitial = 1\ndeposition = 0.01")
    assert read()["steps"][-1]["x = 0"]["d_deposited"] == pytest.approx([0.01], rel=0.01)


def test_frames_and_rows_go_on_across_batches():
    h5py = pytest.importorskip("h5py")
    np = pytest.importorskip("numpy")
    run(
        PLAIN + "[grid]\ncells = 1200, 1000\n[define]\nnow = t\n"
        "[agents.a]\ncount = 100000\nposition.x = id / 128\nposition.y = 1",
        "output.fields=now",
    )
    export("s.vtkhdf")
    with h5py.File("s.vtkhdf") as file:
        blocks, ids = file["VTKHDF/Assembly"], np.tile(np.arange(100000), 3)
        assert (blocks["grid/CellData/now"][:].T == [0, 0.5, 1]).all()
        assert (blocks["a/PointData/id"][:] == ids).all()
        assert (blocks["a/Points"][:] == np.outer(ids, [1 / 128, 0, 0]) + [0, 1, 0]).all()


def test_format_1():
    unpack("format1/outputs.tar.xz")
    first = read(output="ditch.nc")["steps"][0]
    assert first["snail"]["id"] == [0] and first["grid"]["water"] == [1] * 8


def test_an_output_with_only_telemetry_is_refused():
    run(PLAIN + "[grid]\ncells = 2\n[field.c]\n[telemetry]\nnow = t", "output.fields=none")
    assert "no fields and no agents" in export("s.vtkhdf", status=2)
