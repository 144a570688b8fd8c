"""test_model.py: loading, stepping and steering, compared with the program that $WAFT names."""

import ctypes
import io
import os
import re
import signal
import subprocess
import threading
from pathlib import Path

import numpy
import pytest
import waft
import xarray
from numpy.testing import assert_array_equal
from PIL import Image
from waft import _library

FIRST_LEVEL = 2 + 32 * 11


def program(*words):
    return subprocess.run([os.environ.get("WAFT", "waft"), *words], capture_output=True, text=True)


def run(*words):
    return program("run", "pond.ini", "--simd=scalar", "--quiet", *words)


def test_the_signatures_are_those_of_the_header():
    header = (Path(__file__).parents[3] / "sim/waft.h").read_text()
    scalars = {"void": None, "double": ctypes.c_double, "size_t": ctypes.c_size_t}
    scalars |= {"int64_t": ctypes.c_int64, "uint64_t": ctypes.c_uint64}

    def ctype(declaration):
        if "*" not in declaration:
            return scalars.get(declaration.split()[0], ctypes.c_int)
        is_text = re.fullmatch(r"\s*const char \*\s*\w*", declaration)
        return ctypes.c_char_p if is_text else ctypes.c_void_p

    declared = {
        name: tuple(map(ctype, [result, *(a for a in arguments.split(",") if a != "void")]))
        for result, name, arguments in re.findall(r"^WAFT_API([^(]*)\b(\w+)\(([^)]*)", header, re.M)
    }
    assert {name: declared[name] for name in _library.SIGNATURES} == _library.SIGNATURES


def test_a_run_is_that_of_the_program(pond):
    printed = run("-o", "program.nc", "--set", "parameters.tap=2.5", "--steps", "6").stdout
    with pond({"parameters.tap": numpy.float64(2.5)}, steps=6, output=Path("python.nc")) as model:
        model.step(2)
        assert (model.steps_done, model.time, model.running, model.backend) == (2, 1, True, "cpu")
        model.run()
        assert f"digest {model.digest()}\n" in printed
        assert not model.running
    assert xarray.load_dataset("python.nc").identical(xarray.load_dataset("program.nc"))
    assert program("--version").stdout == f"waft {waft.__version__}\n"


def test_a_text_finds_its_files_beside_its_path():
    Path("inputs").mkdir()
    Path("inputs/tide.csv").write_text("t,height\n0,0\n10,20\n")
    text = "[run]\ndt=1\nsteps=3\n[series.tide]\nfile=tide.csv\ncolumn=height\n[telemetry]\nh=tide"
    with waft.loads(text, {"grid.cells": (3, 2)}, path="inputs/a.ini", simd="scalar") as model:
        model.step(100)
        assert model.grid == waft.Grid((3, 2), (0, 0), (1, 1))
        assert_array_equal(model.telemetry().h, [0, 2, 4, 6])
        with pytest.raises(waft.InputError, match="the run is over, after step 3"):
            model.step()
    assert xarray.load_dataset("a.nc").status == "complete"


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        ("field.water.decai", 1, waft.InputError),
        ("field.water.diffusion", -1, waft.InputError),
        ("field.water.reaction", "flow / (t < 1)", waft.RunError),
    ],
)
def test_an_error_has_the_message_of_the_program(pond, key, value, error):
    with pytest.raises(error) as caught, pond({key: value}) as model:
        model.run()
    assert f"{caught.value}\n" == run("-o", "none", "--set", f"{key}={value}").stderr


def test_a_warning_has_the_message_of_the_program_and_the_line_of_the_caller():
    with pytest.warns(waft.ScenarioWarning) as caught:
        waft.load("pond.ini", {"parameters.idle": 1}, output=None, simd="scalar")
    assert f"{caught[0].message}\n" == run("-o", "none", "--set", "parameters.idle=1").stderr
    assert caught[0].filename == __file__


def test_a_refusal_leaves_the_model_running(pond):
    model = pond()
    for refused in (
        lambda: model.do("set wader 1"),
        lambda: model.do("set tap 1\0"),
        lambda: model.step(-1),
        lambda: model.picture(size=(1, 1)),
        lambda: model.picture(colourmap="viridis"),
        lambda: model.parameters.__setitem__("tap", numpy.nan),
    ):
        with pytest.raises(waft.InputError):
            refused()
    with pytest.raises(KeyError):
        model.parameters["water"] = 1
    model.run()
    assert model.telemetry().level[-1] == FIRST_LEVEL + 8
    model.close()
    model.close()
    with pytest.raises(waft.InputError, match="closed"):
        model.state()


def test_parameters_and_commands_act_and_can_be_replayed(pond):
    with pond(output="steered.nc") as model:
        model.step(2)
        model.parameters["tap"] = 5
        assert model.parameters == {"tap": 5, "flow": 10}
        assert model.do("probe level") == waft.Reply("applied", FIRST_LEVEL + 2, None)
        assert model.do("at 4 add water 1").outcome == "waiting"
        assert model.do("add duck x=1 y=11").id == model.state().duck_id[-1].item()
        model.array("water").sum()  # reading leaves no trace
        model.run()
        assert model.telemetry().level[-1] == FIRST_LEVEL + 2 + 30 + 1
        assert model.digest() in run("-o", "none", "--replay", "steered.nc").stdout


def test_a_model_that_is_stopped_or_closed_early_can_be_resumed(pond):
    with pond(output="a.nc") as model:
        model.step(3)
    with pond(output="a.nc", resume=True) as model:
        assert model.steps_done == 3
        model.do("at 5 stop")
        with pytest.raises(waft.Stopped, match="stopped by a command after step 5 of 8"):
            model.run()
    for backend in "cpu", "none":
        with pond(output="a.nc", resume=True) as model:
            model.run()
            assert model.backend == backend
            assert model.telemetry().level[-1] == FIRST_LEVEL + 8
            assert model.digest() in run("-o", "none").stdout


def test_the_state_and_the_telemetry_are_as_in_the_output(pond):
    with pond(output="a.nc") as model:
        model.run()
        state, telemetry = model.state(), model.telemetry()
    output = xarray.load_dataset("a.nc")
    last = output.isel(time=-1, duck_row=slice(-2, None))
    assert list(state) == ["water", "crowd", "duck_id", "duck_x", "duck_y", "duck_age"]
    assert state.equals(last[list(state)])
    assert state.water.attrs == {"units": "m³"}
    assert_array_equal(state.water, (32 * state.y + state.x + 8))
    assert_array_equal(state.duck_x, [4, 5])
    assert telemetry.equals(output[["level", "ducks"]])
    assert_array_equal(telemetry.level, FIRST_LEVEL + numpy.arange(9))


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_the_state_has_degrees_on_earth(axes):
    text = f"""[run]\ndt = 1\nsteps = 1\n[field.lat]\n[agents.buoy]\ncount = 3
[grid]\ncells = {", ".join("432"[:axes])}\nsize = 2e5\nlonlat = 179, 60\n"""
    with waft.loads(text, output="a.nc", simd="scalar") as model:
        model.state().lon.values[...] = 0
        model.run()
        state = model.state()
    last = xarray.load_dataset("a.nc").isel(time=-1, buoy_row=slice(-3, None))
    assert state.equals(last[list(state)])
    assert state[state.lat.grid_mapping].crs_wkt == last.crs.crs_wkt
    numpy.testing.assert_allclose(state.buoy_lon, 179 + numpy.degrees(2 * state.buoy_x / 6371e3))


def test_the_last_row_is_measured_now_and_not_kept(pond):
    model = pond({"output.telemetry_every": 1})
    model.step(2)
    model.do("set water 0")
    assert_array_equal(model.telemetry().level, [FIRST_LEVEL, 0])
    model.step()
    assert_array_equal(model.telemetry().level, [FIRST_LEVEL, FIRST_LEVEL + 2, 1])
    assert_array_equal(model.telemetry().telemetry_time, [0, 1, 1.5])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, []),
        ({"field": "crowd"}, ["--field=crowd"]),
        ({"range": (0, 500)}, ["--set=view.range=0,500"]),
    ],
)
def test_a_picture_is_what_the_program_renders(pond, keys, words):
    view = {"view.field": "water", "view.range": "300, 400", "view.title": "Pond"}
    with pond(view, output="a.nc") as model:
        model.run()
        shown = model.picture(size=(640, 480), **keys)._repr_png_()
    program("render", "a.nc", "--size=640x480", *words)
    assert_array_equal(Image.open(io.BytesIO(shown)), Image.open("a.png"))


@pytest.mark.parametrize("command", ["go", "pause"])
def test_ctrl_c_ends_a_call_and_the_model_can_go_on(pond, command):
    model = pond({"parameters.tap": 0}, steps=1e12)
    model.do(command)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        model.run()
    done = model.steps_done
    model.do("go")
    model.step(2)
    assert model.steps_done == done + 2


def test_a_step_releases_the_gil(pond):
    """This call ends only once another thread of Python has written to the pipe."""
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDWR), "wb", buffering=0) as pipe:
        model = pond(control="pipe")
        model.do("pause")
        threading.Timer(0.05, pipe.write, [b"go\n"]).start()
        steps = ctypes.byref(ctypes.c_int64(8))
        assert model._handle.call(_library.lib.waft_step_within, steps, 60) == _library.OK


def test_another_thread_can_steer_a_run(pond):
    model = pond({"parameters.tap": 0}, steps=1e12)
    with pytest.raises(waft.Stopped):
        threading.Timer(0.05, model.do, ["stop"]).start()
        model.run()


def test_the_package_finds_the_geographic_module():
    if not Path(os.environ.get("WAFT", "waft")).with_name("libwaft-geo.so").exists():
        pytest.skip("this needs PROJ and GDAL")
    changes = {"grid.crs": "+proj=tmerc +lon_0=9", "telemetry.east": "mean(lon)"}
    with waft.load("pond.ini", changes, backend="cpu", output=None) as model:
        model.step(1)
        assert model.telemetry().east[0] == pytest.approx(9, abs=0.01)
