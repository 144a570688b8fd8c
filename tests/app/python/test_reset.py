"""test_reset.py: running a model again, and what becomes of its outputs."""

import time
from pathlib import Path

import numpy
import pytest
import waft
import xarray
from numpy.testing import assert_array_equal

FIRST_LEVEL = 2 + 32 * 11


def last_level(path):
    return xarray.load_dataset(path).level[-1].item()


def names(model):
    return [path.name for path in model.outputs]


def test_a_reset_starts_from_the_model_as_it_was_loaded(pond):
    model = pond({"parameters.tap": 2})
    parameters = model.parameters
    model.step(3)
    model.parameters["flow"] = 100
    model.do("at 5 add water 1")
    model.reset(tap=3, steps=4)
    assert (model.steps_done, parameters) == (0, {"tap": 3, "flow": 6})
    model.run()
    assert_array_equal(model.telemetry().level, FIRST_LEVEL + 3 * numpy.arange(5))
    model.reset()
    model.run()
    assert_array_equal(model.telemetry().level, FIRST_LEVEL + 2 * numpy.arange(9))


def test_a_result_can_be_given_as_a_value(pond):
    model = pond()
    model.reset({"grid.cells": xarray.DataArray([4, 2])}, tap=model.telemetry().level[0])
    assert (model.parameters["tap"], model.grid.cells) == (FIRST_LEVEL, (4, 2))
    model.reset(force=numpy.True_)


def test_a_seed_and_any_key_can_change(pond):
    noisy = {"field.water.initial": "uniform()"}
    model = pond(noisy)
    first = model.digest()
    model.reset(seed=2)
    assert first != model.digest() == pond(noisy | {"run.seed": 2}).digest()
    model.reset({"grid.cells": (4, 2), "run.precision": "double"})
    assert model.grid.cells == (4, 2)
    assert (model.array("water").shape, model.array("water").dtype) == ((2, 4), numpy.float64)


def test_an_array_of_the_earlier_run_keeps_its_values(pond):
    model = pond()
    water = model.array("water", writable=True)
    water[...] = 7
    model.reset()
    model.run()
    model.close()
    assert (water == 7).all()
    assert not water.flags.writeable


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tab": 1}, "cannot change 'tab'; it takes .*tap.*, seed"),
        ({"tap": "0 / 0"}, "tap is not a number"),
        ({"field.water.diffusion": -1}, "0 or more"),
        ({"field.water.difusion": 1}, "difusion"),
        ({"steps": -1}, "whole number"),
        ({"map.m.value": 1, "maps": {"m": numpy.ones((8, 4))}}, "shape"),
        ({"output": "theirs.nc"}, r"theirs\.nc"),
        ({"output": "no/b.nc", "force": True}, "does not exist"),
    ],
)
def test_a_refused_reset_leaves_the_run_as_it_was(pond, changes, message):
    Path("theirs.nc").write_text("someone else's")
    with pond({"parameters.tap": 2}, output="a.nc") as model:
        model.reset(tap=3)
        model.step(3)
        water = model.array("water", writable=True)
        with pytest.raises(waft.InputError, match=message):
            model.reset(**changes)
        water += 100
        model.run()
    assert last_level("a.nc") == FIRST_LEVEL + 3 * 8 + 100
    assert sorted(path.name for path in Path().iterdir()) == ["a.nc", "pond.ini", "theirs.nc"]


def test_a_model_goes_on_after_a_refused_first_state_or_a_failure(pond):
    model = pond()
    with pytest.raises(waft.InputError, match="water"):
        model.reset({"field.water.initial": "sqrt(x)"})
    assert not model.running
    with pytest.raises(waft.InputError, match="reset"):
        model.state()
    model.reset({"field.water.reaction": "flow / (t < 1)"})
    with pytest.raises(waft.RunError):
        model.run()
    model.reset(tap=2)
    model.run()
    assert model.telemetry().level[-1] == FIRST_LEVEL + 16


@pytest.mark.parametrize("ending", ["nc", "zarr"])
def test_each_run_has_an_output_of_its_own(pond, ending):
    Path(f"a-2.{ending}").write_text("someone else's")
    written = []
    with pond(output=f"a.{ending}", force=True) as model:
        for tap in 2, 3, 4:
            model.reset(tap=tap)
            model.step(8)
            written += names(model)
    assert written == [f"a.{ending}", f"a-3.{ending}", f"a-4.{ending}"]
    assert Path(f"a-2.{ending}").read_text() == "someone else's"
    if ending == "nc":
        assert [last_level(name) - FIRST_LEVEL for name in written] == [16, 24, 32]
        assert xarray.load_dataset("a-3.nc").parameter_tap == 3


def test_a_run_takes_over_only_the_very_file_that_its_model_wrote(pond):
    with pond(output="a.nc") as model:
        Path("a.nc").rename("moved.nc")
        Path("a.nc").write_text("someone else's")
        model.reset()
        assert names(model) == ["a-2.nc"]
    assert Path("a.nc").read_text() == "someone else's"


def test_an_unfinished_run_keeps_its_own_checkpoint(pond):
    with pond(output="a.nc") as model:
        model.step(1)
        model.reset()
        model.step(2)
        model.parameters["tap"] = 0  # rebuilds the model
        model.reset(output=None)
        assert model.outputs == []
    for name, steps in ("a.nc", 1), ("a-2.nc", 2):
        with pond(output=name, resume=True) as model:
            assert model.steps_done == steps


def test_a_reset_can_name_its_output_or_replace_it(pond):
    Path("theirs.nc").write_text("someone else's")
    with pond(output="a.nc") as model:
        model.run()
        with pytest.raises(waft.InputError, match=r"theirs\.nc"):
            model.reset(output="theirs.nc")
        model.reset(tap=2, output="b.nc")
        model.run()
        model.reset(tap=3, force=True)
        model.run()
    assert [last_level(name) - FIRST_LEVEL for name in ("a.nc", "b.nc")] == [24, 16]
    assert Path("theirs.nc").read_text() == "someone else's"


def test_the_same_text_loads_again_beside_its_own_output():
    text = Path("pond.ini").read_text(encoding="utf-8")
    first = waft.loads(text, simd="scalar")
    with pytest.warns(waft.ScenarioWarning, match=r"scenario\.nc holds .* scenario-2\.nc"):
        second = waft.loads(text, {"parameters.tap": 2}, simd="scalar")
    first.run()
    second.run()
    with pytest.warns(waft.ScenarioWarning):
        assert names(waft.loads(text, simd="scalar")) == ["scenario-3.nc"]
    assert [last_level(m.outputs[0]) - FIRST_LEVEL for m in (first, second)] == [8, 16]


def test_force_and_resume_take_over_from_a_model_that_is_open(pond):
    first = pond(output="a.nc")
    first.step(3)
    second = pond(output="a.nc", resume=True)
    assert (first.running, first.state().time, second.steps_done) == (False, 1.5, 3)
    pond({"parameters.tap": 2}, output="a.nc", force=True).run()
    assert not second.running
    assert last_level("a.nc") == FIRST_LEVEL + 16


def test_a_file_that_this_process_did_not_write_is_refused(pond):
    Path("a.nc").write_text("someone else's")
    for _ in range(2):
        with pytest.raises(waft.InputError, match="--force"):
            pond(output="a.nc")
    assert Path("a.nc").read_text() == "someone else's"


def test_the_values_of_a_map_are_not_read_again(pond):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    points = {"y": numpy.linspace(10, 12, 300), "x": numpy.linspace(-6, 10, 400)}
    xarray.DataArray(numpy.ones((300, 400)), points, name="v").to_netcdf("rain.nc")
    time.sleep(3)  # a file that has just changed is never cached
    keys = {"map.rain.file": "rain.nc", "map.rain.between": "mean"}
    with pytest.warns(waft.ScenarioWarning, match="adds one"):
        model = pond(keys | {"field.water.reaction": "flow * rain"})
        before = bytes_read()
        model.reset(tap=2)
    assert bytes_read() - before < Path("rain.nc").stat().st_size / 4
    model.run()
    assert model.telemetry().level[-1] == pytest.approx(FIRST_LEVEL + 16)


def test_further_outputs_are_numbered_too():
    text = Path("pond.ini").read_text(encoding="utf-8") + "[output.b]\n[output.c]\nfile = c.nc\n"
    with waft.loads(text, output="a.nc", simd="scalar") as model:
        model.run()
        model.reset(tap=2)
        model.run()
        assert names(model) == ["a-2.nc", "a-2.b.nc", "c-2.nc"]
    assert [xarray.load_dataset(name).parameter_tap for name in ("c.nc", "c-2.nc")] == [1, 2]
