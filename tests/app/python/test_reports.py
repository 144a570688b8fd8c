"""test_reports.py: statistics, receptors and fates as xarray, from a model with no output."""

from pathlib import Path

import numpy
import pytest
import waft
import xarray
from numpy.testing import assert_allclose, assert_array_equal

# c is x + 10 y + t. Ants walk east: 0 dies in step 2, 1 is caught in step 3, 2 leaves in step 4.
YARD = """\
[run]
dt = 2
steps = 6
precision = double
[grid]
cells = 8, 4
boundary = open
[map.gain]
value = 1
[field.c]
initial = x + 10 * y
reaction = gain
units = s
[field.dust]
initial = 1
deposition = 0.01
[statistic.usual]
of = c
[statistic.peak]
of = c
method = max
at.y = 2
units = seconds
[receptors.homes]
file = homes.csv
fields = c
average = 4
[agents.ant]
count = 4
position.x = if(id == 2, 6.25, 1)
position.y = id + 0.5
velocity.x = 0.25
labels.caste = worker, queen
state.caste = if(id == 2, 7, id)
state.friend = id
state.age = 0
next.age = age + dt
die = id == 0 and step == 1
[agents.bird]
count = 1
position.x = 2
position.y = 1.5
catch.ant = step == 2
reach.ant = 0.9
[output]
fates = ant
"""
START = numpy.datetime64("2024-02-28T23:59:55")
DATED = {"run.start": str(START)}
SECOND = numpy.timedelta64(1, "s")


def yard(overrides=None, **options):
    Path("homes.csv").write_text('name,x,y\n"Mill, old",1,1\nÉcole,4.5,3\n', encoding="utf-8")
    return waft.loads(YARD, overrides, **{"output": None, "simd": "scalar"} | options)


def test_statistics_and_deposits_stand_at_any_step():
    model = yard(DATED)
    assert model.statistics().usual.isnull().all()
    model.step(3)
    data = model.statistics()
    assert data.time == START + 6 * SECOND
    assert_allclose(data.usual, 10 * data.y + data.x + 4, rtol=1e-14)
    assert (data.peak.dims, data.peak.at_y, data.peak.units) == (("x",), 2, "seconds")
    assert_allclose(data.peak, data.x + 26, rtol=1e-14)
    model.run()
    lost = (1 - model.state().dust).sum("y")
    assert_allclose(model.statistics().dust_deposited, lost, rtol=1e-12)
    assert_allclose(lost, 1 - numpy.exp(-0.12), rtol=0.02)  # of first order in dt


@pytest.mark.parametrize("keys", [{}, DATED])
def test_receptors_have_names_and_times(keys):
    model = yard(keys)
    assert model.receptors().c.shape == (0, 2)
    model.step(5)
    data = model.receptors("homes")
    ends = numpy.array([4, 8])
    assert_array_equal(data.time, START + ends * SECOND if keys else ends)
    assert_allclose(data.c.sel(receptor="Mill, old"), 11 + ends - 1, rtol=1e-14)
    school = data.sel(receptor="École")
    assert (school.x, school.y, school.c.units) == (4.5, 3, "s")
    assert_allclose(school.c, 34.5 + ends - 1, rtol=1e-14)


def test_fates_have_causes_labels_and_dates():
    model = yard(DATED)
    assert model.fates().sizes == {"id": 0}
    model.step(5)
    model.do("remove ant")
    fates = model.fates("ant")
    assert_array_equal(fates.id, [0, 1, 2, 3])
    assert_array_equal(fates.cause, ["died", "caught", "left", "died"])
    assert_array_equal(fates.time, START + numpy.array([4, 6, 8, 10]) * SECOND)
    assert_array_equal(fates.caste, ["worker", "queen", "7.0", "3.0"])
    assert_array_equal(fates.y, [0.5, 1.5, 2.5, 3.5])
    assert (fates.x.sel(id=3), fates.age.sel(id=3)) == (3.5, 10)


def test_they_are_as_in_the_output_also_after_a_rebuild():
    with yard(DATED, output="a.nc") as model:
        model.step(3)
        model.maps["gain"] = numpy.zeros((4, 8))
        model.run()
        statistics, receptors, fates = model.statistics(), model.receptors(), model.fates()
    assert_allclose(receptors.c[:, 0], [14, 17, 17], rtol=1e-14)
    assert_allclose(statistics.usual[0, 0], 5.5 + (2 + 4 + 4 * 6) / 6, rtol=1e-14)
    output = xarray.load_dataset("a.nc", decode_timedelta=False)
    assert statistics.equals(output.isel(time=-1)[list(statistics)])
    assert_array_equal(receptors.c, output.homes_c)
    assert_array_equal(receptors.time, output.homes_time)
    for column in "id", "time", "x", "friend", "age":
        assert_array_equal(fates[column], output[f"ant_fate_{column}"])


def test_a_reset_forgets_them_and_a_resumed_run_has_the_later_rows():
    with yard(output="a.nc") as model:
        model.step(3)
        model.reset(output=None)
        assert (model.receptors().time.size, model.fates().id.size) == (0, 0)
    with yard(output="a.nc", resume=True) as model:
        model.run()
        assert_array_equal(model.receptors().time, [8, 12])
        assert_array_equal(model.fates().id, [2])
        assert_allclose(model.statistics().usual[0, 0], 5.5 + 7, rtol=1e-14)


def test_what_the_model_lacks_is_refused(pond):
    assert not pond().statistics().data_vars
    with pytest.raises(waft.InputError, match=r"no receptors; add \[receptors.NAME\]"):
        pond().receptors()
    with pytest.raises(waft.InputError, match="no fates of 'bird'; the model has fates of ant"):
        yard().fates("bird")
    with pytest.raises(waft.InputError, match="say which; the model has fates of ant, bird"):
        yard({"output.fates": "ant, bird"}).fates()
