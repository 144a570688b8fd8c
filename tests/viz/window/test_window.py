"""test_window.py: drives the real window with xdotool, and reads its state from its title."""

import itertools
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from desktop import TIMEOUT, Window, environment, start_server, wait_for
from program import WAFT

xarray = pytest.importorskip("xarray")

POND = """\
[run]
dt = 1
steps = 1000000000
[grid]
cells = side, side
[parameters]
side = 16
feed = 2
[field.dye]
advection = none
[field.algae]
advection = none
reaction = feed
[agents.frog]
count = 3
diffusion = 0.1
[telemetry]
ink = total(dye)
green = mean(algae)
frogs = count(frog)
"""
INTERPRETED = ["--simd", "scalar"]
PAUSED = [*INTERPRETED, "--control", "paused"]

# In a window of 1280 x 800. The first slider is feed's: `side` sets a size, so it has none.
PLOT = (400, 300)
FEED_SLIDER_MAX = (1268, 244)
STEP_BUTTON = (90, 762)
TIME_MIDDLE = (700, 762)


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("this needs Xvfb and xdotool")
    server, name = start_server()
    yield name
    server.terminate()
    server.wait()


@pytest.fixture(autouse=True)
def pond(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pond.ini").write_text(POND)
    Path("paused").write_text("pause\n")


@pytest.fixture
def show(display):
    windows = []

    def show(*args):
        windows.append(Window(display, args))
        return windows[-1].find()

    yield show
    for window in windows:
        window.process.kill()
        window.process.communicate()


def waft(*args, status=0, **variables):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": TIMEOUT}
    done = subprocess.run([WAFT, *args], env=environment(**variables), **options)
    assert done.returncode == status, done.stderr
    return done


def files():
    return sorted(path.name for path in Path().iterdir() if path.name not in ("paused", "pond.ini"))


def save_picture(window, name):
    window.keys("s")
    wait_for(Path(name).exists)
    return Path(name).read_bytes()


def test_pause_stops_stepping_and_closing_leaves_a_complete_output(show):
    window = show("run", "pond.ini", "--view", *INTERPRETED)
    step = window.pause()
    first = save_picture(window, f"pond-step{step}.png")
    window.click(*STEP_BUTTON)
    window.keys("period")
    window.until(f"paused at step {step + 2} ")
    assert save_picture(window, f"pond-step{step + 2}.png") != first
    results = window.close(status=3)
    assert results["steps"] == str(step + 2)
    with xarray.open_dataset("pond.nc") as output:
        assert (output.status, output.digest) == ("stopped", results["digest"])
        assert "closing the window" in output.reason
        assert output.time[-1] == step + 2
        assert (output.algae[-1] == 2 * (step + 2)).all()
    resumed = waft("run", "pond.ini", "--resume", "--steps", str(step + 3), *INTERPRETED)
    assert f"after step {step + 2}" in resumed.stderr


def test_sliders_and_brushes_change_the_model_and_can_be_replayed(show):
    window = show("view", "pond.ini", "-o", "played.nc", *PAUSED)
    window.until("paused at step 0 ")
    window.keys("period")
    window.click(*FEED_SLIDER_MAX)
    window.keys("period", "2")  # a brush smaller than a cell, whose default value is 1
    window.do("mousemove", *PLOT, "click", "--repeat", 2, "--delay", 0, 1)
    window.keys("4")
    window.click(*PLOT)
    window.keys("period")
    window.until("paused at step 3 ")
    results = window.close()
    assert [results[name] for name in ("green", "ink", "frogs")] == ["22", "2", "8"]
    with xarray.open_dataset("played.nc") as output:
        painted = output.dye[-1].where(output.dye[-1] > 0, drop=True)
        assert painted.shape == (1, 1)
        assert painted.y > 8 and 6 < painted.x < 10
    replay = waft("run", "pond.ini", "--replay", "played.nc", *INTERPRETED, status=3)
    assert f"digest {results['digest']}" in replay.stdout


def test_an_error_in_a_saved_scenario_leaves_the_old_model(show):
    window = show("view", "pond.ini", *PAUSED)
    window.until("paused at step 0 ")
    Path("pond.ini").write_text(POND.replace("reaction = feed", "reaction = fede"))
    window.until("with an error")
    window.keys("period")
    window.until("paused at step 1, with an error")
    Path("pond.ini").write_text(POND.replace("feed = 2", "feed = 7"))
    window.until("paused at step 0 - ")
    window.keys("period")
    window.until("paused at step 1 ")
    assert window.close()["green"] == "7"
    assert re.search("pond.ini:13: .*fede", window.messages)
    assert files() == []


def test_a_restart_keeps_the_sliders_and_overwrites_nothing(show):
    Path("out-2.nc").write_text("mine")
    Path("pond-step1.png").write_text("mine")
    window = show("view", "pond.ini", "-o", "out.nc", "--force", *PAUSED)
    window.until("paused at step 0 ")
    window.keys("period", "period")
    window.click(*FEED_SLIDER_MAX)
    window.until("paused at step 2 ")
    window.keys("r")
    window.until("paused at step 0 ")
    window.keys("period")
    window.until("paused at step 1 ")
    assert save_picture(window, "pond-step1-2.png").startswith(b"\x89PNG")
    assert window.close()["green"] == "10"
    assert Path("out-2.nc").read_text() == Path("pond-step1.png").read_text() == "mine"
    with xarray.open_dataset("out.nc") as first, xarray.open_dataset("out-3.nc") as second:
        assert (first.time[-1], first.parameter_feed) == (2, 2)
        assert (second.time[-1], second.parameter_feed) == (1, 10)


def test_an_output_is_followed_as_it_grows_and_has_a_time_slider(show):
    args = ["run", "pond.ini", "--steps=8", "--set=output.every=1", "--control=-", *INTERPRETED]
    reader, writer = os.pipe()
    os.write(writer, b"step 2\ncheckpoint\nprobe feed\n")
    run = subprocess.Popen([WAFT, *args], stdin=reader, stdout=subprocess.PIPE, text=True)
    os.close(reader)
    with run, open(writer, "w") as commands:
        assert "@2" in run.stdout.readline()
        window = show("view", "pond.nc", "--set=view.field=algae")
        window.keys("End")
        window.until("paused at frame 2 ")
        window.keys("space")
        print("go", file=commands, flush=True)
        window.until("paused at frame 8 ")
    last = save_picture(window, "pond-frame8.png")
    window.click(*TIME_MIDDLE)
    window.until("paused at frame 4 ")
    assert save_picture(window, "pond-frame4.png") != last
    window.close()


def test_a_run_that_has_ended_can_still_be_viewed(show):
    window = show("view", "pond.ini", "--steps=3", *INTERPRETED)
    window.until("ended at step 3 ")
    first = save_picture(window, "pond-step3.png")
    window.keys("f")
    names = (f"pond-step3-{number}.png" for number in itertools.count(2))
    wait_for(lambda: save_picture(window, next(names)) != first)
    assert window.close()["green"] == "6"


def test_a_run_with_no_output_pauses_at_its_end_and_can_go_further(show):
    window = show("view", "pond.ini", "--set=run.steps=2", *INTERPRETED)
    window.until("paused at step 2 ")
    window.click(*FEED_SLIDER_MAX)
    window.keys("period")
    window.until("paused at step 3 ")
    assert window.close()["green"] == "14"


def test_a_failed_run_shows_its_error_and_keeps_its_window(show):
    window = show("view", "pond.ini", "--set=field.dye.reaction=1 / (2 - step)", *INTERPRETED)
    window.until("ended at step 2, with an error")
    window.close(status=1)
    assert "'dye' is no longer finite" in window.messages


def test_a_signal_ends_a_watched_run_as_any_other(show):
    window = show("run", "pond.ini", "--view", *PAUSED)
    window.process.send_signal(signal.SIGTERM)
    assert "stopped by SIGTERM" in window.process.communicate(timeout=TIMEOUT)[1]
    assert window.process.returncode == 3
    assert files() == ["pond.nc", "pond.nc.ckpt"]


@pytest.mark.usefixtures("display")
def test_losing_the_display_leaves_a_checkpoint():
    server, name = start_server()
    window = Window(name, ["run", "pond.ini", "--view", *PAUSED])
    try:
        window.find()
        server.terminate()
        assert "the display has gone" in window.process.communicate(timeout=TIMEOUT)[1]
    finally:
        for process in (window.process, server):
            process.kill()
            process.wait()
    assert files() == ["pond.nc", "pond.nc.ckpt"]


def test_watching_offscreen_changes_nothing_in_the_output():
    args = ["run", "pond.ini", "--steps=3000", "--set=output.every=500", *INTERPRETED]
    watched = waft(*args, "--view", "-o", "watched.nc", SDL_VIDEODRIVER="offscreen")
    assert "pictures" in watched.stderr
    assert waft(*args).stdout == watched.stdout
    with xarray.open_dataset("pond.nc") as plain, xarray.open_dataset("watched.nc") as seen:
        assert plain.identical(seen)


@pytest.mark.parametrize("args", [["view", "pond.ini"], ["run", "pond.ini", "--view"]])
def test_without_a_display_nothing_is_written(args):
    assert re.search("no display.*render", waft(*args, status=2).stderr)
    assert files() == []


def test_a_scenario_that_is_wrong_from_the_start_is_refused():
    done = waft("view", "pond.ini", "--set=run.dt=0", status=2, SDL_VIDEODRIVER="offscreen")
    assert "run.dt=0" in done.stderr


def test_a_node_without_sdl_can_load_the_program():
    libraries = subprocess.run(["ldd", WAFT], capture_output=True, text=True).stdout
    assert "libwaft" in libraries and "SDL" not in libraries


def test_contours_tracks_and_a_base_map_are_shown(show) -> None:
    image = pytest.importorskip("PIL.Image")
    image.new("RGB", (8, 8), (0, 0, 255)).save("pond.png")
    keys = ["view.basemap=pond.png", "view.contours.color=ff0000", "view.color.frog=00ff00"]
    keys += ["field.dye.initial=max(0, x - 8)", "agents.frog.position.x=1"]
    keys += ["agents.frog.diffusion=0", "agents.frog.velocity.x=5"]
    window = show("view", "pond.ini", *PAUSED, *(word for key in keys for word in ("--set", key)))

    def count_colours(step: int) -> list[int]:
        window.until(f"paused at step {step}")
        window.keys("s")
        path = Path(f"pond-step{step}.png")
        wait_for(path.exists)
        pixels = list(image.open(path).getdata())
        return [sum(p[k] > 40 + max(p[k - 1], p[k - 2]) for p in pixels) for k in range(3)]

    no_contours, dots, base = count_colours(0)
    window.keys("o", "j", "period")
    window.until("paused at step 1")
    window.keys("period")
    contours, tracks, _ = count_colours(2)
    assert base > 1e5 and contours > no_contours + 500 and tracks > dots + 100
    window.close()
