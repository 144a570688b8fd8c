"""test_maps.py: reading maps, and giving them as arrays."""

from pathlib import Path

import numpy
import pytest
import waft
import xarray
from numpy.testing import assert_array_equal

GEL = """\
[run]
dt = 0.5
steps = 8
[grid]
cells = 6, 4
solid = rock
[map.rock]
value = 0
[map.start]
value = x + 8 * y
[map.feed]
value = 1
[map.twice]
value = 2 * feed
[map.D]
value = 0
[field.dye]
initial = start
diffusion = D
reaction = twice
"""
Y, X = numpy.mgrid[:4, :6] + 0.5


def gel(overrides=None, text=GEL, **options):
    return waft.loads(text, overrides, **{"output": None, "simd": "scalar"} | options)


def finish(model):
    model.run()
    return model.digest()


def test_a_map_can_be_read():
    model = gel()
    assert list(model.maps) == ["rock", "start", "feed", "twice", "D"]
    assert_array_equal(model.maps["start"], X + 8 * Y)
    assert_array_equal(model.array("start"), X + 8 * Y)
    assert_array_equal(model.maps["D"], 0)
    with pytest.raises(ValueError, match="read-only"):
        model.maps["D"][...] = 1
    with pytest.raises(waft.InputError, match="can only be read"):
        model.array("D", writable=True)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_map_from_a_file_is_read_at_the_present_time(precision):
    points = {"time": [0.0, 4], "y": Y[:, 0], "x": X[0]}
    flow = {
        name: (list(points), [sign * X, sign * (X + 8)]) for name, sign in [("u", 1), ("v", -1)]
    }
    xarray.Dataset(flow, points).to_netcdf("flow.nc")
    text = GEL + "decay = 0 * flow.u\n[map.flow]\nfile = flow.nc\nvariable = u, v\n"
    model = gel({"run.precision": precision}, text)
    model.step(3)
    assert_array_equal(model.maps["flow.v"], -X - 3)
    with pytest.raises(waft.InputError, match="changes with time"):
        model.array("flow.u")
    with pytest.raises(waft.InputError, match="'flow' is a vector"):
        model.maps["flow.u"] = X
    assert finish(model) == finish(gel({"run.precision": precision}, text))


def test_arrays_give_the_bits_of_formulas_for_solids_diffusion_and_first_values():
    formulas = {"map.rock.value": "x + y < 3", "map.D.value": "x / 2", "map.start.value": "x * y"}
    arrays = {"rock": X + Y < 3, "D": numpy.asfortranarray(X / 2), "start": (X * Y).tolist()}
    want = finish(gel(formulas))
    assert finish(gel(maps=arrays)) == want
    assert finish(gel(text=GEL.replace("value = 0\n", ""), maps=arrays)) == want
    model = gel(maps={"start": xarray.DataArray((X * Y).T, dims=("x", "y"))})
    model.reset(maps={name: arrays[name] for name in ("rock", "D")})
    assert finish(model) == want
    model.reset()
    assert finish(model) == finish(gel({"map.start.value": "x * y"})) != want


def test_a_map_can_change_between_steps():
    model = gel()
    model.step(2)
    model.maps["feed"] = Y
    model.step(2)
    model.maps["feed"] = X
    assert_array_equal(model.maps["twice"], 2 * X)
    model.step(2)
    assert_array_equal(model.array("dye"), X + 8 * Y + 2 + 2 * Y + 2 * X)


def test_a_far_larger_diffusivity_stays_stable():
    model = gel({"map.feed.value": 0, "map.D.value": 0.01})
    model.step()
    model.maps["D"] = numpy.full_like(X, 100)
    model.run()
    numpy.testing.assert_allclose(model.array("dye"), (X + 8 * Y).mean(), rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("D", X.T, r"shape \(6, 4\), and the grid's \(y, x\) is \(4, 6\)"),
        ("D", X[:2], r"shape|has 12 values"),
        ("D", numpy.where(X > 1, numpy.nan, 0), "item 1 of the array for 'D' is not finite"),
        ("D", numpy.ma.masked_less(X, 1), "masked"),
        ("D", X + 1j, "real numbers"),
        ("D", -X, "negative"),
        ("feed", X * 1e40, "a float's range"),
    ],
)
def test_a_bad_array_is_refused(name, values, message):
    with pytest.raises(waft.InputError, match=message):
        gel(maps={name: values})
    model = gel()
    with pytest.raises(waft.InputError, match=message):
        model.maps[name] = values
    assert finish(model) == finish(gel())


def test_other_refusals():
    with pytest.raises(waft.InputError, match=r"no \[map.rocks\]; did you mean 'rock'"):
        gel(maps={"rocks": X})
    model = gel()
    with pytest.raises(KeyError):
        model.maps["dye"] = X
    with pytest.raises(waft.InputError, match="solids cannot change"):
        model.maps["rock"] = X < 1
    model.run()
    with pytest.raises(waft.InputError, match="the run is over"):
        model.maps["D"] = X


def test_a_resumed_run_needs_the_arrays_that_it_was_loaded_with():
    Path("wet.csv").write_text("t,wet\n0,0\n9,0\n")
    text = GEL + "decay = wet\n[series.wet]\nfile = wet.csv\n"
    with gel(text=text, maps={"feed": X}, output="a.nc") as model:
        model.step(3)
    assert "[map.feed]\n[map.twice]" in xarray.load_dataset("a.nc").scenario
    for maps, message in ({}, "cannot resume"), ({"feed": Y}, r"\[map.feed\] reads other values"):
        with pytest.raises(waft.InputError, match=message):
            gel(text=text, maps=maps, output="a.nc", resume=True)
    with gel(text=text, maps={"feed": X}, output="a.nc", resume=True) as model:
        model.run()
        assert_array_equal(model.array("dye"), X + 8 * Y + 8 * X)


@pytest.mark.parametrize("source", ["value = 1", "file = ones.nc", ""])
def test_a_checkpoint_holds_an_array_that_was_given_between_steps(source):
    xarray.DataArray(X * 0 + 1, {"y": Y[:, 0], "x": X[0]}, name="v").to_netcdf("ones.nc")
    same = {"text": GEL.replace("value = 1", source), "maps": {} if source else {"feed": X**0}}
    with gel(output="a.nc", **same) as model:
        model.step(2)
        model.maps["feed"] = Y
        model.maps["feed"] = X
        model.step(2)
    with gel(output="a.nc", resume=True, **same) as model:
        model.run()
        assert_array_equal(model.array("dye"), X + 8 * Y + 2 + 6 * X)
        model.reset(output=None)
        assert_array_equal(model.maps["feed"], 1)
    assert b"write feed" in xarray.load_dataset("a.nc").commands.values.tobytes()
