"""test_layers.py: contours, base maps, classes, tracks, radii, volumes and recomputed winds."""

import math
import shutil
from pathlib import Path

import pytest
from figures import HIGHEST, LOWEST, MIDDLE, RED, SOLID, WHITE, Bare, Figure, run, view
from PIL import Image
from program import sets, waft

SQUARE = "[run]\ndt = 1\nsteps = 4\n[output]\nevery = 1\n[grid]\ncells = 20, 20\nsize = 10, 10\n"
CUBE = "[run]\ndt = 1\nsteps = 1\n[grid]\ncells = 10, 10, 10\n"
CONE = SQUARE + "[field.r]\ninitial = hypot(x - 5, y - 5)\n[map.east]\nvalue = x\n"
EAST = SQUARE + "[field.c]\ninitial = 2 * (x > 5)\n"
GREEN, BLUE = (0, 255, 0), (0, 0, 255)


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def test_the_contours_of_a_cone_are_labelled_circles() -> None:
    run(CONE + "[view]\ncontours = 1.75, 3.25\ncontours.color = ff0000\n")
    figure = Figure()
    for radius, line in zip((1.75, 3.25), figure.lines("#ff0000"), strict=True):
        assert line[0] == line[-1] and str(radius) in figure.texts
        # Linear interpolation over 0.5 errs by up to 0.5² / (8 radius).
        assert all(abs(math.dist(point, (5, 5)) - radius) < 0.02 for point in line)
    assert Figure("--field", "east", *view("field=east")).lines("#ff0000")  # no field was named
    run(CONE + "[view]\nfield = r\ncontours = 2\ncontours.color = ff0000\n")
    assert not Figure("--field", "east").lines("#ff0000")


def test_contours_are_labelled_alike_and_where_they_lie_apart() -> None:
    # The contour of a level L is y = 5 + L (x / 10)^8 / 5e4, so the lines fan out at the right.
    run(SQUARE + "[field.c]\ninitial = 5e4 * (y - 5) / (x / 10)^8\n", *sets("grid.cells=100,400"))
    figure = Figure(*view("contours=5e4,1e5,1.5e5", "range=0,1"))
    for label in ("5×10⁴", "10⁵", "1.5×10⁵"):
        assert figure.place(label)[0] > 7


def test_a_map_that_the_output_omits_is_contoured_at_round_levels() -> None:
    run(CONE)
    figure = Figure(*view("contours.field=east", "contours.color=ff0000"))
    lines = figure.lines("#ff0000")
    assert [round(line[0][0], 2) for line in lines] == [2, 4, 6, 8] and "east" in figure.texts
    assert all(abs(line[0][1] - line[-1][1]) == pytest.approx(10) for line in lines)


def test_a_base_map_shows_where_the_field_is_below_its_range() -> None:
    run(EAST + "[map.north]\nvalue = y > 5\n[view]\nbasemap = north\nbasemap.colormap = viridis\n")
    picture = Bare(*view("range=1,3", "opacity=1"))
    assert [picture.at(*p) for p in ((2, 2), (2, 8), (8, 8))] == [LOWEST, HIGHEST, MIDDLE]
    assert Bare(*view("range=1.9,1000", "opacity=1")).at(8, 8) == LOWEST  # just inside the range
    half = [(a + b) / 2 for a, b in zip(LOWEST, MIDDLE, strict=True)]
    assert Bare(*view("range=1,3", "opacity=0.5")).at(8, 2) == pytest.approx(half, abs=1.5)


def save_quarters(name: str) -> None:
    image = Image.new("RGB", (40, 40), BLUE)
    image.paste(RED, (0, 0, 20, 20))
    image.paste(GREEN, (20, 20, 40, 40))
    image.save(name)


def test_an_image_is_stretched_or_placed_and_never_overwritten() -> None:
    Path("in").mkdir()
    save_quarters("in/town.png")
    Path("in/s.ini").write_text(EAST + "[view]\nbasemap = town.png\nopacity = 1\n")
    waft("run", "in/s.ini", "--backend", "cpu", "--simd", "scalar")
    picture = Bare()
    assert [picture.at(*p) for p in ((2, 8), (2, 2), (8, 2))] == [RED, BLUE, HIGHEST]
    picture = Bare(*view("basemap.extent=0,4,0,8"))
    assert [picture.at(*p) for p in ((1, 6), (3, 2), (1, 9))] == [RED, GREEN, WHITE]
    save_quarters("s.png")
    for words in (("-o", "in/town.png"), view("basemap=s.png")):
        assert "the input" in waft("render", "s.nc", "--force", *words, status=2).stderr
    Path("in/town.png").unlink()
    assert "no such file" in waft("render", "s.nc", "-o", "q.png", status=2).stderr


def test_a_tiff_is_drawn_in_the_colours_of_its_table() -> None:
    image = Image.new("P", (40, 40), 2)
    image.putpalette([*RED, 10, 120, 30, *BLUE])
    image.paste(0, (0, 0, 20, 20))
    image.paste(1, (20, 20, 40, 40))
    image.save("town.tif")
    run(EAST)
    picture = Bare(*view("field=none", "basemap=town.tif"))
    for place, colour in ((2, 8), RED), ((2, 2), BLUE), ((8, 2), (10, 120, 30)):
        # Pillow stores a level times 256, and GDAL may divide by 257.
        assert picture.at(*place) == pytest.approx(colour, abs=1)
    assert "save this one as PNG" in waft("render", "s.nc", *view("basemap=a.jpg"), status=2).stderr


def test_a_tiff_in_degrees_is_placed_on_the_grid() -> None:
    # At the equator a degree is about 111 km, so the image covers the grid's lower left 8 km.
    save_quarters("town.tif")
    step = 8 / 111 / 40
    Path("town.tfw").write_text(f"{step}\n0\n0\n{-step}\n{30 + step / 2}\n{39.5 * step}\n")
    run(EAST, *sets("grid.size=1e4,1e4", "grid.origin=0,0", "grid.lonlat=30,0"))
    picture = Bare(*view("field=none", "basemap=town.tif"))
    assert [picture.at(*p) for p in ((3.6, 4.4), (4.4, 3.6), (9, 9))] == [RED, GREEN, WHITE]


def test_classes_are_named_and_never_averaged() -> None:
    stripes = "[map.cover]\nvalue = if(y > 5, 20, 10 + 20 * (floor(x / dx) % 2))\n"
    keys = "field = cover\nclasses = 10: open water, 20: <forest>, 30: town\n"
    colours = "color.open_water = 0000ff\ncolor.town = ff0000\n"
    run(EAST + stripes + "[view]\n" + keys + colours, *sets("grid.cells=200,20"))
    assert {"open water", "<forest>", "town"} <= set(Figure().texts)
    picture = Bare()
    assert picture.at(5, 2) in (RED, BLUE) and picture.at(5, 8) not in (RED, BLUE, WHITE)
    assert "town" not in Figure("--field", "c").texts


ANTS = """[agents.ant]\ncount = 3\nposition.x = 1\nposition.y = 2 + 3 * id\nvelocity.x = 1.5
die = id == 0 and x > 5\n[view]\ntracks = ant\ncolor.ant = ff0000\n"""


def test_tracks_follow_each_agent_through_the_frames() -> None:
    def spans(*words: object) -> list[tuple[float, ...]]:
        lines = Figure(*words).lines("#ff0000")
        return [tuple(round(v, 2) for v in (*line[0], line[-1][0])) for line in lines]

    run(EAST + ANTS)
    assert spans() == [(1, 2, 5.5), (1, 5, 7), (1, 8, 7)]
    assert spans("--frame", 1, *view("tracks.count=2", "agents=none")) == [(1, 2, 2.5), (1, 5, 2.5)]
    assert spans(*view("tracks.duration=2")) == [(4, 2, 5.5), (4, 5, 7), (4, 8, 7)]


def test_a_track_runs_to_a_periodic_edge_and_on_from_the_other() -> None:
    keys = ("count=1", "die=0", "velocity.x=3.5", "velocity.y=-0.75")
    run(EAST + ANTS, *sets("grid.boundary=periodic", *(f"agents.ant.{key}" for key in keys)))
    # From (1, 2), it meets x = 10 at t = 18 / 7 and y = 0 at t = 8 / 3, within one step.
    expected = [(1, 2, 10, 1 / 14), (0, 1 / 14, 1 / 3, 0), (1 / 3, 10, 5, 9)]
    ends = [(*line[0], *line[-1]) for line in Figure().lines("#ff0000")]
    assert ends == [pytest.approx(line, abs=0.01) for line in expected]


def test_no_kind_has_tracks_in_the_colour_of_the_page() -> None:
    kinds = "".join(f"[agents.k{i}]\ncount = 1\ndiffusion = 1\n" for i in range(8))
    run(SQUARE + kinds + "[view]\ntracks = yes\n")
    strokes = {line.get("stroke") for line in Figure().root.iterfind(".//{*}polyline")}
    assert len(strokes) == 8 and "#ffffff" not in strokes


def test_a_slice_cuts_a_sphere_at_its_true_radius() -> None:
    ball = "[agents.ball]\ncount = 1\nposition.x = 5\nposition.y = 5\nposition.z = 2.5\n"
    run(CUBE + ball + "state.width = 10\n[view]\nradius.ball = 0.5 * width\ncolor.ball = ff0000\n")
    picture = Bare(*view("slice=z,5.5"))  # 3 from the centre of a sphere of radius 5
    assert [picture.at(x, 5) for x in (0.8, 1.2, 8.7, 9.2)] == [WHITE, RED, RED, WHITE]
    picture = Bare(*view("slice=z,5.5", "limits.x=7,10", "limits.y=3.5,6.5"))
    assert (picture.at(6, 5), picture.at(7.3, 5)) == (RED, WHITE)  # its centre is out of view
    assert Bare(*view("slice=z,8.5")).at(5, 5) == WHITE


@pytest.mark.parametrize("radius", ["none", "1"])
def test_a_volume_hides_agents_behind_others_and_behind_solids(radius: str) -> None:
    agent = (
        "[agents.{}]\ncount = 2\nposition.x = 2.55 + 5 * id\nposition.y = {}\nposition.z = 4.95\n"
    )
    keys = f"radius.a = {radius}\nradius.b = {radius}\ncolor.a = ff0000\ncolor.b = 0000ff\n"
    run(CUBE + "solid = x > 5 and y < 2\n" + agent.format("a", 4) + agent.format("b", 8)
        + "[view]\nmode = volume\n" + keys)  # fmt: skip
    front, back = Bare(*view("angles=0,0")), Bare(*view("angles=180,0"))
    assert front.at(2.55, 4.95) == RED and front.at(7.55, 4.95) not in (RED, BLUE, WHITE)
    assert back.at(2.45, 4.95) == back.at(7.45, 4.95) == BLUE


def test_the_faces_of_a_solid_differ_and_a_thin_wall_stays() -> None:
    run(CUBE + "solid = max(abs(x - 5), abs(y - 5), abs(z - 5)) < 4\n[view]\nmode = volume\n")
    picture = Bare(*view("angles=45,30"))
    top, left, right = (sum(picture.at(*p)) for p in ((5, 7.5), (3.5, 4), (6.5, 4)))
    assert 765 > top > left + 30 > right + 60
    run(CUBE + "solid = floor(x) == 200\n[view]\nmode = volume\n", *sets("grid.cells=400,4,4"))
    assert Bare(*view("angles=90,0")).at(5, 5) != WHITE


def test_a_volume_is_transparent_at_the_values_that_surround_it() -> None:
    run(CUBE + "[field.oxygen]\ninitial = hypot(x - 5, y - 5, z - 5) > 3\n[view]\nmode = volume\n")
    picture = Bare(*view("angles=0,0"))
    red, green, blue = picture.at(5, 5)
    assert picture.at(1, 1) == WHITE and blue > max(red, green)
    red, _, blue = Bare(*view("angles=0,0", "transparent=low")).at(1, 1)
    assert red > 2 * blue


COLUMNS = "".join(
    f"[series.{name}]\nfile = met.csv\ncolumn = {name}\n" for name in ("speed", "direction", "rain")
)
WINDY = f"""{SQUARE}boundary = open\n{COLUMNS}[parameters]\ngust = 2\n[field.c]\nreaction = rain
[define]\nstrength = gust * speed + lull\nsmoke = 2 * c\n[wind]\nspeed = strength\nfrom = direction
[global]\nstate.lull = 0\nnext.lull = lull - 0.25\n"""
WEATHER = "t,speed,direction,rain\n" + "".join(
    f"{t},{1 if t < 3 else 3},{270 if t < 3 else 0},1\n" for t in range(5)
)


def test_a_wind_from_a_series_is_drawn_while_its_file_is_as_it_was() -> None:
    def heading(figure: Figure) -> tuple[int, int]:
        (x0, y0), (x1, y1) = figure.lines("#202020")[0]
        return round((x1 - x0) / 0.4), round((y1 - y0) / 0.4)

    Path("met.csv").write_text(WEATHER)
    run(WINDY + "[view]\nfield = none\n")
    first, last = Figure("--frame", 0), Figure()
    assert "wind, up to 2" in first.texts and heading(first) == (1, 0)
    assert "wind, up to 5" in last.texts and heading(last) == (0, -1)
    Path("moved").mkdir()
    for name in ("s.nc", "met.csv"):
        shutil.move(name, "moved")
    assert "wind, up to 5" in Figure(output="moved/s.nc").texts
    Path("moved/met.csv").write_text(WEATHER.replace("3,0", "4,0"))
    assert "it has changed" in waft("render", "moved/s.nc").stderr


def test_a_wind_from_a_map_with_gaps_in_solids_is_drawn() -> None:
    grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 5\nNODATA_value -9\n3 -9\n3 3\n"
    Path("u.asc").write_text(grid)
    run(SQUARE + "solid = x > 5 and y > 5\n[map.east]\nfile = u.asc\n[wind]\nu = east\n")
    assert "wind, up to 3" in Figure().texts
    assert Bare(*view("field=east", "arrows=no")).at(8, 8) == SOLID


def test_a_plot_has_dates_and_its_present_value_has_the_multiplier() -> None:
    clock = sets("run.start=2024-02-27", "run.dt=86400", "output.every=1e9")
    run(EAST + "[telemetry]\nsmall = 1.25e-4 * t / (4 * 86400)\n", *clock)
    texts = Figure(*view("aspect=fill")).texts
    assert {"28 Feb", "29 Feb", "1 Mar", "from 27 Feb 2024 (UTC)"} <= set(texts)
    assert {"small (×10⁻⁶)", "125×10⁻⁶"} <= set(texts)


# The field stays x + 10 z. A house stands in the lowest three layers.
STUDY = """[run]\ndt = 1\nsteps = 2\n[grid]\ncells = 10, 10, 10\nsolid = x < 2 and y > 8 and z < 3
[field.c]\ninitial = x + 10 * z\n[wind]\nu = 0\n[receptors.homes]\nfile = homes.csv\nfields = c
[statistic.low]\nof = c\nat.z = 2\n[statistic.high]\nof = c\nat.z = 7
[statistic.mast]\nof = c\nat.x = 5\nat.y = 5\n[field.dust]\ninitial = x > 5\ndeposition = 0.01
[view]\nunits.length = m\ncontours.color = ff0000\n"""


@pytest.mark.parametrize("ending", ["nc", "zarr"])
def test_a_statistic_is_drawn_as_its_plane_with_named_receptors(ending: str) -> None:
    Path("homes.csv").write_text("name,x,y,z\nMühle <1>,3,4,1\nFarm,7,6,9\n")
    run(STUDY, "-o", output := f"s.{ending}")
    figure = Figure("--field", "high", *view("contours=76", "mode=volume"), output=output)
    assert {"z = 7 m,  t = 2", "Mühle <1>", "Farm", "76"} <= set(figure.texts)
    assert not any(text.startswith("wind") for text in figure.texts)
    assert all(x == pytest.approx(6, abs=0.01) for x, _ in figure.lines("#ff0000")[0])
    assert figure.discs("#141414") == [pytest.approx(p, abs=0.01) for p in ((3, 4), (7, 6))]
    assert "Farm" not in Figure(*view("receptors=no"), output=output).texts


def test_planes_have_their_own_solids_and_start_empty() -> None:
    Path("homes.csv").write_text("name,x,y,z\nFarm,7,6,9\n")
    run(STUDY)
    assert Bare("--field", "low").at(1, 9) == SOLID
    assert Bare("--field", "high", *view("range=70.5,80")).at(0.5, 9) == LOWEST
    assert Bare("--field", "high", "--frame", 0).at(5, 2) == WHITE
    deposit = Bare("--field", "dust_deposited")
    assert [deposit.at(x, 9) for x in (1, 3, 8)] == [LOWEST, LOWEST, HIGHEST]
    assert len(Figure("--field", "dust_deposited").lines("#8c867e")) == 4  # the house's open sides
    assert {"x = 5 m,  y = 5 m,  t = 2", "z (m)"} <= set(Figure("--field", "mast").texts)


def test_receptors_on_the_edges_are_drawn_and_named() -> None:
    places = {f"at {x} {y}": (x, y) for x in (0, 5, 10) for y in (0, 5, 10)}
    rows = "".join(f"{name},{x},{y}\n" for name, (x, y) in places.items())
    Path("homes.csv").write_text("name,x,y\n" + rows)
    run(EAST + "[receptors.homes]\nfile = homes.csv\n")
    assert set(places) <= set(Figure().texts)


def test_a_long_legend_keeps_its_numbers() -> None:
    kinds = "".join(f"[agents.species_{i}]\ncount = 100\n" for i in range(7))
    run(EAST + kinds + "[wind]\nu = 0.125\n", *sets("grid.boundary=periodic"))
    assert {"species_0 (100)", "species_6 (100)", "wind, up to 0.125"} <= set(Figure().texts)
