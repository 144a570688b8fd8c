"""test_render.py: `waft render`, as a user calls it."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image, ImageChops
from program import WAFT, files, sets, waft

# Matplotlib's viridis at 0, 0.5 and 1.
LOWEST, MIDDLE, HIGHEST = (68, 1, 84), (33, 145, 140), (253, 231, 37)
RED, SOLID = (255, 0, 0), (140, 134, 126)

# Fog thickens in the upper left quarter. An ant walks east, and another appears in each step.
YARD = """\
[run]
dt = 1
steps = 2
[grid]
cells = 4, 4
size = 8, 8
origin = -4, 10
solid = x > 2 and y > 16
[field.dew]
initial = 5
advection = none
[field.fog]
reaction = x < 0 and y > 14
advection = none
[agents.ant]
count = 1
arrive = 1
position.x = -3
position.y = 11
velocity.x = 2
state.age = 0
next.age = age + 1
[telemetry]
ants = count(ant)
[output]
every = 1
[view]
field = fog
range = 0, 2
color.ant = ff0000
"""
RUN = ("run", "yard.ini", "--backend", "cpu", "--simd", "scalar")
BARE = ("--size", "100x100")  # too small for axes, so the grid fills it


@pytest.fixture(autouse=True)
def yard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("yard.ini").write_text(YARD)


def render(*args, output="yard.nc"):
    waft("render", output, "-o", "p.png", "--force", *BARE, *args)
    return Image.open("p.png").convert("RGB")


def at(picture, x, y):
    return picture.getpixel((int((x + 4) * 12.5), int((18 - y) * 12.5)))


@pytest.mark.parametrize(
    "ending, precision", [("nc", "single"), ("h5", "double"), ("zarr", "single")]
)
def test_each_format_shows_the_frame_that_is_asked_for(ending, precision):
    output = f"yard.{ending}"
    waft(*RUN, "-o", output, *sets(f"run.precision={precision}"))
    last = render(output=output)
    assert [at(last, x, 17) for x in (-1, 1, 3)] == [HIGHEST, LOWEST, SOLID]
    assert [at(last, x, 11) for x in (-3, -1, 1, 3)] == [RED, RED, RED, LOWEST]
    second = render(
        "--frame", 1, *sets("view.agents=ant.age", "view.agents.colormap=viridis"), output=output
    )
    assert at(second, -1, 17) == MIDDLE
    assert [at(second, x, 11) for x in (-1, 1)] == [HIGHEST, LOWEST]


def test_another_field_has_its_own_range_unless_set_gives_one():
    waft(*RUN)
    assert at(render("--field", "dew"), 1, 13) == MIDDLE
    assert at(render("--field", "dew", *sets("view.Range=5,6")), 1, 13) == LOWEST
    assert at(render(*sets("view.limits.x=-4,0", "view.limits.y=14,18")), 3, 13) == HIGHEST


def test_an_output_is_drawn_without_what_it_left_out():
    waft(*RUN, *sets("output.fields=dew", "output.agents=none", "view.agents=ant"))
    assert at(render(), -3, 11) == MIDDLE


def test_all_frames_share_one_range_as_files_and_as_an_animation():
    waft(*RUN)
    args = ("render", "yard.nc", *BARE, *sets("view.range=auto"))
    waft(*args, "-o", "f%02d.png")
    waft(*args, "--frame", "all", "--fps", 4)
    assert files() == ["f00.png", "f01.png", "f02.png", "yard.ini", "yard.nc", "yard.png"]
    animation = Image.open("yard.png")
    assert (animation.n_frames, animation.info["duration"]) == (3, 250)
    for frame, colour in enumerate([LOWEST, MIDDLE, HIGHEST]):
        animation.seek(frame)
        assert at(animation, -1, 17) == colour
        assert animation.tobytes() == Image.open(f"f{frame:02}.png").tobytes()


def test_the_wind_is_evaluated_from_the_scenario_when_possible():
    wind = (
        "parameters.gust=2",
        "map.lee.value=y>14",
        "define.calm=x<0",
        "wind.u=gust*t*lee*(not calm)",
    )
    args = (*RUN, "--force", *sets(*wind))
    waft(*args, *sets("output.fields=fog,lee"))
    plain = render(*sets("view.arrows=no"))
    arrows = ImageChops.difference(render(), plain)
    # Of 3 x 3 arrows, the left column and the lowest row are calm.
    left, _, _, bottom = arrows.getbbox()
    assert left > 35 and bottom < 60
    left, top, right, bottom = arrows.crop((33, 33, 66, 66)).getbbox()
    assert right - left > 2 * (bottom - top)
    assert render("--frame", 0) == render("--frame", 0, *sets("view.arrows=no"))

    for line, is_drawn in {
        "set gust 3": False,
        "at 1 SET gust 3": False,
        "probe fog; set\tgust=3": False,
        "set fog 1; probe gust": True,
    }.items():
        Path("commands").write_text(line)
        waft(*args, "--control", "commands", *sets("output.fields=fog,lee"))
        stderr = waft("render", "yard.nc", "--force", *BARE).stderr
        assert ("the wind is not drawn" not in stderr) == is_drawn, line


def test_a_trailing_slash_does_not_change_the_title_of_a_zarr_store():
    waft(*RUN, "-o", "yard.zarr")
    waft("render", "yard.zarr/")
    waft("render", "yard.zarr", "-o", "titled.png", *sets("view.title=yard"))
    assert Image.open("yard.png").tobytes() == Image.open("titled.png").tobytes()


def test_an_output_that_is_still_growing_is_drawn():
    args = [WAFT, *RUN, "--steps", "1e12", *sets("output.every=1e11", "agents.ant.arrive=0")]
    with subprocess.Popen(args) as running:
        try:
            deadline = time.monotonic() + 60
            while subprocess.run(
                [WAFT, "render", "yard.nc", *BARE], capture_output=True
            ).returncode:
                assert running.poll() is None and time.monotonic() < deadline
        finally:
            running.kill()
    assert at(Image.open("yard.png"), -3, 11) == RED


def test_a_column_sum_of_one_layer_uses_its_thickness():
    waft(*RUN, *sets("grid.cells=4,4,1", "grid.size=8,8,0.5", "grid.origin=-4,10,0"))
    assert at(render(*sets("view.mode=sum")), -1, 17) == MIDDLE


def test_without_a_font_all_but_the_text_is_drawn():
    waft(*RUN)
    done = waft("render", "yard.nc", env={**os.environ, "WAFT_FONT": "yard.ini"})
    assert "pictures have no text" in done.stderr
    picture = Image.open("yard.png")
    assert picture.size == (1280, 800) and HIGHEST in picture.getdata()
    assert picture.crop((0, 0, 1280, 40)).getcolors() == [(1280 * 40, (255, 255, 255))]


def test_a_mistake_is_explained_and_writes_nothing():
    waft(*RUN)
    Path("f2.png").write_text("mine")
    for args, message in {
        "render": "needs an output",
        "render yard.ini": "first: waft run yard.ini",
        "render absent.nc": "No such file",
        "render yard.nc -o f2.png": "--force",
        "render yard.nc -o f%d.png": "f2.png: it exists",
        "render yard.nc -o absent/p.png": "cannot write",
        "render yard.nc -o p.jpg": "ends in .png",
        "render yard.nc --field fogg": "did you mean 'fog'?",
        "render yard.nc --frame 3": "frames 0 to 2",
        "render yard.nc --size 640": "WIDTHxHEIGHT",
        "render yard.nc --fps 0": "0.1 to 100",
        "render yard.nc --set run.dt=1": "only keys of [view]",
        "render yard.nc --set view.rang=0,1": "did you mean 'range'?",
        "render yard.nc --steps 3": "--steps has no use in render",
        "run yard.ini --frame 1": "goes with render",
    }.items():
        assert message in waft(*args.split(), status=2).stderr
    assert files() == ["f2.png", "yard.ini", "yard.nc"]
    assert Path("f2.png").read_text() == "mine"


def test_a_run_resumes_with_another_view():
    waft(*RUN, *sets("output.checkpoint_every=1"))
    waft(*RUN, "--resume", "--steps", 3, *sets("view.range=0,6"))
    assert at(render(), -1, 17) == MIDDLE


def test_a_key_may_read_parameters():
    keys = sets("parameters.top=2 * half", "parameters.half=2", "view.range=0, top")
    assert waft(*RUN, "-q", *keys).stderr == ""  # neither is unused
    assert at(render(), -3, 17) == pytest.approx(MIDDLE, abs=4)
