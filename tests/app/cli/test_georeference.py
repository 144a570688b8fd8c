"""test_georeference.py: outputs of a grid on Earth, and a waft that lacks libwaft-geo.so."""

import os
import shutil
from pathlib import Path

import pytest
from pasture import differing_keys, read
from program import WAFT, sets, waft

np = pytest.importorskip("numpy")
xarray = pytest.importorskip("xarray")

DEGREE = 6371e3 * np.pi / 180
BAY = """\
[run]
dt = 1
steps = 4
[grid]
cells = 4, 3
size = 200000, 30000
[field.c]
initial = 1
[agents.buoy]
count = 3
velocity.x = 1
[output]
every = 2
checkpoint_every = 1
"""
DATE_LINE = sets("grid.lonlat=179, 60")
CONE = sets("grid.crs=+proj=lcc +lat_1=30 +lat_2=60 +lat_0=45 +lon_0=10 +R=6371000")


def run_bay(name, *words, **options):
    Path("bay.ini").write_text(BAY)
    return waft("run", "bay.ini", "-o", name, "--simd", "scalar", *words, **options)


@pytest.mark.parametrize("name", ["bay.nc", "bay.h5", "bay.zarr"])
def test_degrees_are_written_resumed_and_drawn(name):
    run_bay(name, *DATE_LINE, "--steps", 3)
    run_bay(name, *DATE_LINE, "--resume")
    run_bay("whole.nc", *DATE_LINE)
    waft("render", name)
    got = read(name)[0]
    assert differing_keys(got, read("whole.nc")[0]) == []
    x, y = np.meshgrid(got["x"], got["y"])
    np.testing.assert_allclose([got["lon"], got["lat"]], [179 + 2 * x / DEGREE, 60 + y / DEGREE])
    np.testing.assert_allclose(got["buoy_lon"], 179 + 2 * got["buoy_x"] / DEGREE)
    np.testing.assert_allclose(got["buoy_lat"], 60 + got["buoy_y"] / DEGREE)


@pytest.mark.parametrize("name", ["bay.nc", "bay.zarr"])
def test_a_field_carries_its_grid_mapping(name):
    if not WAFT.with_name("libwaft-geo.so").exists():
        pytest.skip("this needs PROJ and GDAL")
    run_bay(name, *CONE)
    with xarray.open_dataset(name) as data:
        field = data.c
        mapping = field[field.grid_mapping].attrs
        assert set(field.coords) == {"time", "x", "y", "lon", "lat", "crs"}
        assert (field.x.standard_name, field.x.units) == ("projection_x_coordinate", "m")
    assert mapping["grid_mapping_name"] == "lambert_conformal_conic"
    assert list(mapping["standard_parallel"]) == [30, 60]
    assert mapping["longitude_of_central_meridian"] == 10
    assert mapping["crs_wkt"].startswith("PROJCRS[")


def test_the_users_names_come_first():
    own = sets("field.lon.initial=7", "field.crs.initial=8", "agents.buoy.state.lat=9")
    run_bay("bay.nc", *DATE_LINE, *own)
    with xarray.open_dataset("bay.nc") as data:
        assert (data.lon == 7).all() and (data.crs == 8).all() and (data.buoy_lat == 9).all()
        assert data.c.grid_mapping == "crs_"
        assert data.lon_.min() > 179 and data.buoy_lat_.min() > 60


def test_without_the_module_only_crs_is_refused():
    shutil.copy(WAFT.with_name("libwaft.so.0"), ".")
    alone = {**os.environ, "LD_LIBRARY_PATH": str(Path.cwd())}
    run_bay("bay.nc", *DATE_LINE, env=alone)
    assert "needs PROJ and GDAL" in run_bay("none", *CONE, env=alone, status=2).stderr
