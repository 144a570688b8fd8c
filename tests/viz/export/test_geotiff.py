"""test_geotiff.py: GDAL finds each pixel in its place, and so does waft."""

import math
from pathlib import Path

import pytest
from exporting import ORCHARD, export, orchard_c, run, table, unpack
from program import WAFT

np = pytest.importorskip("numpy")
gdal = pytest.importorskip("osgeo.gdal")
osr = pytest.importorskip("osgeo.osr")
gdal.UseExceptions()
pytestmark = pytest.mark.skipif(
    not WAFT.with_name("libwaft-geo.so").exists(), reason="this needs PROJ and GDAL"
)

RADIUS = 6371e3
HEATH = """\
[run]
dt = 1
steps = 0
precision = double
[grid]
cells = 4, 3
size = 8000, 3000
[field.c]
initial = x / 1000 + y / 100
"""


def bands(*words, **options):
    export("s.tif", *words, **options)
    tiff = gdal.Open("s.tif")
    return np.array([tiff.GetRasterBand(i + 1).ReadAsArray() for i in range(tiff.RasterCount)])


def corners():
    """The longitudes and latitudes of the top left and the bottom right."""
    tiff, wgs84 = gdal.Open("s.tif"), osr.SpatialReference()
    wgs84.ImportFromEPSG(4326)
    wgs84.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    to_degrees = osr.CoordinateTransformation(tiff.GetSpatialRef(), wgs84)
    pixels = (0, 0), (tiff.RasterXSize, tiff.RasterYSize)
    points = [gdal.ApplyGeoTransform(tiff.GetGeoTransform(), *pixel) for pixel in pixels]
    return [to_degrees.TransformPoint(*point)[:2] for point in points]


def from_local(x, y, lon=5, lat=60):
    east = x / (RADIUS * math.cos(math.radians(lat)))
    return lon + math.degrees(east), lat + math.degrees(y / RADIUS)


def from_web_mercator(x, y):
    return math.degrees(x / 6378137), math.degrees(math.atan(math.sinh(y / 6378137)))


def from_polar(x, y):
    """Stereographic, on a sphere, with the meridian of 10 E pointing down."""
    colatitude = 2 * math.atan(math.hypot(x, y) / (2 * RADIUS))
    return 10 + math.degrees(math.atan2(x, -y)), 90 - math.degrees(colatitude)


def north_up(time, z):
    return orchard_c(time, z)[::-1]


@pytest.mark.parametrize("output", ["s.nc", "s.h5", "s.zarr"])
def test_a_plain_grid_keeps_its_coordinates(output):
    run(ORCHARD, "run.start=2020-03-01", output=output)
    assert bands(output=output).tolist() == [north_up(2, 1.25)]
    tiff = gdal.Open("s.tif")
    band = tiff.GetRasterBand(1)
    assert (tiff.GetGeoTransform(), tiff.GetSpatialRef()) == ((-4, 2, 0, 13, 0, -1), None)
    assert (band.GetDescription(), band.GetUnitType()) == ("c", "µg m-3")
    assert band.GetMetadata() == {"time": "2", "z": "1.25", "date": "2020-03-01 00:00:02"}
    assert band.DataType == gdal.GDT_Float32 and tiff.GetFileList() == ["s.tif"]


@pytest.mark.parametrize(
    "key, west, south, inverse",
    [
        ("lonlat=5, 60", -20000, 30000, from_local),
        ("crs=EPSG:3857", 1e6, 5e5, from_web_mercator),
        ("crs=+proj=stere +lat_0=90 +lon_0=10 +R=6371000", 3e5, -7e5, from_polar),
    ],
)
def test_a_grid_on_earth_is_placed_and_read_back(key, west, south, inverse):
    place = f"grid.{key}", f"grid.origin={west}, {south}"
    run(HEATH, *place)
    x, y = np.meshgrid(west + np.arange(1000, 8000, 2000), south + np.arange(2500, 0, -1000))
    np.testing.assert_array_equal(bands(), [x / 1000 + y / 100])
    expected = inverse(west, south + 3000), inverse(west + 8000, south)
    np.testing.assert_allclose(corners(), expected, rtol=0, atol=1e-9)
    # A smaller grid, so that a map that was only stretched over it would not fit.
    again = "grid.cells=2, 2", "grid.size=4000, 2000", f"grid.origin={west + 2000}, {south}"
    run(HEATH + "[map.m]\nfile = s.tif\n[telemetry]\noff = highest(abs(m - c))", place[0], *again)
    assert float(table()[1][1]) < 1e-3  # the change over 10 cm along y


def test_a_code_is_kept_whatever_the_order_of_its_axes():
    run(HEATH, "grid.crs=EPSG:3035", "grid.origin=4321000, 3207000")  # northing first
    export("s.tif")
    assert gdal.Open("s.tif").GetSpatialRef().GetAuthorityCode(None) == "3035"
    np.testing.assert_allclose(corners()[0], (10, 52), rtol=0, atol=1e-9)  # its false origin


def test_a_projection_is_not_lost_in_silence():
    run(HEATH, "grid.crs=+proj=healpix +R=6371000")
    warned = "cannot state the grid's projection" in export("s.tif")
    assert warned == (gdal.Open("s.tif").GetSpatialRef() is None)
    run(HEATH, "grid.crs=EPSG:32632")
    assert "warning" not in export("s.tif")


def test_frames_and_levels():
    run(ORCHARD)
    assert bands("--frame", 0, "--level", 1.5).tolist() == [north_up(0, 1.75)]
    assert bands("--level", "all").tolist() == [north_up(2, z) for z in (1.25, 1.75)]
    both = bands("--frame", "all", "--level", "all")
    assert both.tolist() == [north_up(t, z) for t in range(3) for z in (1.25, 1.75)]
    tiff = gdal.Open("s.tif")
    assert tiff.GetRasterBand(4).GetDescription() == "c time=1 z=1.75"
    assert export("s.tif", "--level", 2) == "wrote frame 2 of c at z = 1.75 to s.tif\n"
    for level in ("0", "2.01", "top", "nan", "1,5"):
        assert "from 1 to 2, or all" in export("s.tif", "--level", level, status=2)


def test_the_view_gives_the_defaults():
    run(ORCHARD, "field.d.initial=z", "view.field=d", "view.slice=z, 1.9")
    assert (bands() == 1.75).all()
    run(ORCHARD, "field.d.initial=z", "view.field=none", "view.slice=y, 12")
    assert bands().tolist() == [north_up(2, 1.25)]
    assert "no field 'e'; --field takes c, d\n" in export("s.tif", "--field", "e", status=2)


def test_solids_are_nodata():
    run(ORCHARD, "grid.solid=x > 2 and y > 12 and z < 1.5")
    expected = np.array([north_up(2, z) for z in (1.25, 1.75)])
    expected[0, 0, 3] = np.nan
    np.testing.assert_array_equal(bands("--level", "all"), expected)
    tiff = gdal.Open("s.tif")
    assert (tiff.GetRasterBand(1).GetMaskBand().ReadAsArray() == 0).sum() == 1


def test_statistics_and_deposits():
    run(
        ORCHARD + "[statistic.low]\nof = c\nat.z = 1.25\n[statistic.wall]\nof = c\nat.y = 11\n"
        "[field.d]\ninitial = 1\ndeposition = 0.01\n[view]\nfield = low",
        "grid.solid=x > 2 and y > 12 and z < 1.5",
    )
    expected = np.array([north_up(1.5, 1.25)])
    expected[0, 0, 3] = np.nan
    np.testing.assert_array_equal(bands(), expected)
    assert np.isnan(bands("--frame", 0)).all()
    assert "every pixel is nodata" in export("s.tif", "--frame", 0)
    # Also on the solid's top. The layer above the ground loses 4%.
    np.testing.assert_allclose(bands("--field", "d_deposited"), 0.02, rtol=0.03)
    assert "wall lacks one" in export("s.tif", "--field", "wall", status=2)
    assert "low has no z" in export("s.tif", "--level", 1.25, status=2)


def test_a_line_is_no_map():
    run(HEATH, "grid.cells=4", "grid.size=4", "field.c.initial=1")
    assert "this grid has only x" in export("s.tif", status=2)
    assert not Path("s.tif").exists()


def test_older_outputs():
    unpack("format1/outputs.tar.xz")
    assert (bands("--frame", 0, output="ditch.zarr") == 1).all()
    unpack("format2/on_earth.tar.xz")
    export("s.tif", output="bight.nc")
    expected = from_local(0, 3000, lat=52), from_local(4000, 0, lat=52)
    np.testing.assert_allclose(corners(), expected, rtol=0, atol=1e-9)
