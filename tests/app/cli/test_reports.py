"""test_reports.py: statistics, receptors, fates and further outputs, in files and checkpoints."""

from pathlib import Path

import pytest
from pasture import each_format, read, run_pasture
from program import files, sets, waft
from reports import assert_same_reports, tracks_of, write_reports

numpy = pytest.importorskip("numpy")
pytestmark = pytest.mark.filterwarnings("ignore:.*fails while guessing")
CHECKPOINTS = sets("output.checkpoint_every=5")


@pytest.fixture(autouse=True)
def reports(meadow):
    Path("meadow.ini").unlink()
    write_reports()


@each_format
def test_they_agree_with_the_frames(name):
    run_pasture(name, *sets("output.every=dt"))
    data, attributes = read(name)
    scent = data["scent"][1:].astype(float)
    assert numpy.allclose(data["usual"][52], scent[30:52].mean(0), rtol=1e-6)
    line = scent[:, 15:17].mean(1).reshape(20, 3, 48).mean(1)
    assert numpy.allclose(data["p90"][-1], numpy.sort(line, 0)[17], rtol=1e-6)
    assert data["scent_deposited"].shape == (61, 48)
    assert list(data["homes_time"]) == list(range(2, 31, 2))
    assert list(data["homes_name"]) == ["Mühle", "=barn"]
    points = numpy.column_stack([scent[:, 2, 3], scent[:, 30, 39:41].mean(1)])
    assert numpy.allclose(data["homes_scent"], points.reshape(15, 4, 2).mean(1), rtol=1e-6)
    assert numpy.allclose(data["homes_wind_u"], 0.2)
    assert (attributes["receptors"], attributes["fates"]) == ("homes", "sheep")

    last_seen = dict(zip(data["sheep_id"], data["sheep_time"], strict=True))
    gone = sorted((time + 0.5, sheep) for sheep, time in last_seen.items() if time < 30)
    assert list(zip(data["sheep_fate_time"], data["sheep_fate_id"], strict=True)) == gone


def test_a_further_output_has_its_own_frames_and_contents():
    run_pasture("a.nc")
    first, tracks = read("a.nc")[0], read("a.tracks.nc")[0]
    assert (len(first["time"]), len(tracks["time"])) == (21, 61)
    assert not {"grass", "usual", "homes_scent"} & tracks.keys()
    assert list(tracks["sheep_count"][::3]) == list(first["sheep_count"])
    assert list(tracks["sheep_fate_id"]) == list(first["sheep_fate_id"])


@each_format
def test_a_resumed_run_has_the_bits_of_an_unbroken_one(name):
    run_pasture(f"whole-{name}", *CHECKPOINTS, "--steps", 90)
    for steps in (7, 31, 90):
        run_pasture(name, *CHECKPOINTS, "--steps", steps, "--resume")
    assert_same_reports(name, f"whole-{name}")


def test_rows_after_the_checkpoint_are_dropped():
    run_pasture("whole.nc", *CHECKPOINTS)
    run_pasture("a.nc", *CHECKPOINTS, "--steps", 21)
    early = Path("a.nc.ckpt").read_bytes()
    Path("stop").write_text("at 50 stop\n")
    run_pasture("a.nc", *CHECKPOINTS, "--resume", "--control", "stop", status=3)
    Path("a.nc.ckpt").write_bytes(early)
    run_pasture("a.nc", *CHECKPOINTS, "--resume")
    assert_same_reports("a.nc", "whole.nc")


def test_a_percentile_that_has_dropped_samples_limits_the_run():
    keys = [*CHECKPOINTS, *sets("statistic.p90.average=dt", "statistic.p90.level=50")]
    run_pasture("a.nc", *keys, "--steps", 100)
    refusal = run_pasture("a.nc", *keys, "--steps", 400, "--resume", status=2)
    assert "'p90' has kept 64 samples at each point, and would need 201" in refusal.stderr
    run_pasture("a.nc", *keys, "--steps", 126, "--resume")
    run_pasture("whole.nc", *keys, "--steps", 126)
    assert_same_reports("a.nc", "whole.nc")


def test_a_moved_receptor_is_not_resumed():
    run_pasture("a.nc", *CHECKPOINTS, "--steps", 10)
    Path("homes.csv").write_text("name,x,y\nMühle,4.5,2.5\n=barn,40,30.5\n", encoding="utf-8")
    assert "homes.csv" in run_pasture("a.nc", *CHECKPOINTS, "--resume", status=2).stderr


def test_agents_that_a_command_removes_have_died():
    Path("cull").write_text("at 0 remove sheep\n")
    run_pasture("a.nc", "--control", "cull", "--steps", 1)
    data = read("a.nc")[0]
    assert list(data["sheep_fate_id"]) == list(range(100))
    assert not data["sheep_fate_cause"].any()
    assert not data["sheep_fate_time"].any()


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("output.tracks.file=a.nc", "two outputs"),
        ("output.tracks.file=./a.nc", "two outputs"),
        ("output.my tracks.every=1", "cannot be a name"),
        ("receptors.my homes.file=homes.csv", "cannot be a name"),
        ("receptors.a/b.file=homes.csv", "cannot be a name"),
        ("output.tracks.file=old.nc", "exists"),
        ("output.tracks.file=missing/b.nc", "missing"),
        ("output.tracks.checkpoint_every=1", "move it to [output]"),
    ],
)
def test_a_further_output_that_cannot_be_written_leaves_no_file(assignment, message):
    Path("old.nc").write_text("precious")
    assert message in run_pasture("a.nc", *sets(assignment), status=2).stderr
    assert files() == ["homes.csv", "old.nc", "pasture.ini"]
    assert Path("old.nc").read_text() == "precious"


def test_a_lost_further_output_is_not_resumed():
    run_pasture("a.nc", *CHECKPOINTS, "--steps", 10)
    tracks_of("a.nc").unlink()
    assert "a.tracks.nc" in run_pasture("a.nc", *CHECKPOINTS, "--resume", status=2).stderr


def test_a_further_output_that_was_turned_off_stays_off():
    run_pasture("a.nc", *CHECKPOINTS, "--steps", 10)
    run_pasture("a.nc", *CHECKPOINTS, "--steps", 20, "--resume", *sets("output.tracks.file=none"))
    assert "file = none again" in run_pasture("a.nc", *CHECKPOINTS, "--resume", status=2).stderr


def test_each_member_of_a_sweep_has_its_own_further_output():
    words = ["sweep", "pasture.ini", "-o", "out", *sets("output.tracks.file=tracks.nc")]
    waft(*words, "--seeds", 3)
    waft(*words, "--seeds", 2, "--force", *sets("run.seed=5"))
    outputs = sorted(path.name for path in Path("out").glob("*.nc"))
    assert outputs == ["0.nc", "0.tracks.nc", "1.nc", "1.tracks.nc"]
    assert read("out/1.tracks.nc")[1]["seed"] == 6


def test_receptors_and_fates_on_earth_have_degrees():
    run_pasture("a.nc", *sets("grid.lonlat=10, 0"))
    data = read("a.nc")[0]
    metres_per_degree = numpy.radians(6371000)  # of the sphere, on its equator
    for table in ("homes", "sheep_fate"):
        east = (data[f"{table}_lon"] - 10) * metres_per_degree
        assert numpy.allclose(east, data[f"{table}_x"], atol=1e-3)
        assert numpy.allclose(
            data[f"{table}_lat"] * metres_per_degree, data[f"{table}_y"], atol=1e-3
        )


@pytest.mark.parametrize(("units", "per_area"), [("ug m-3", "ug m-2"), ("g/cm3", None)])
def test_a_deposit_is_per_square_metre_if_its_field_is_per_cubic_metre(units, per_area):
    run_pasture("a.nc", "--steps", 0, "--simd", "scalar", *sets(f"field.scent.units={units}"))
    with pytest.importorskip("xarray").open_dataset("a.nc") as data:
        assert data.scent_deposited.attrs.get("units") == per_area


def test_a_convergence_study_goes_on_if_its_finer_solids_cover_a_receptor():
    Path("homes.csv").write_text("name,x,y\nfacade,3.9,2.5\n", encoding="utf-8")
    keys = sets("grid.solid=abs(x - 4.5) < 0.9 and y < 4", "wind.u=0")
    done = waft("converge", "pasture.ini", "--steps", 2, "--simd", "scalar", *keys)
    assert "failed" not in done.stderr


def test_check_lists_every_output_and_counts_planes_and_receptors():
    keys = sets("output.fields=p90", "output.agents=none", "output.tracks.fields=usual, spread")
    keys += sets("output.tracks.agents=none", "output.tracks.file=far.h5")
    report = waft("check", "pasture.ini", *keys).stdout
    # 21 frames of two lines of 48 floats, and 15 rows of a time and 2 x 2 doubles.
    assert "output pasture.nc: 21 frames, about 8.66 kB" in report
    # 61 frames of two grids of 48 x 32 floats.
    assert "output far.h5: 61 frames, about 750 kB" in report


def test_a_percentile_that_outgrows_the_memory_is_named():
    refusal = run_pasture("a.nc", "--steps", "1e13", status=2).stderr
    assert "the percentile 'p90' keeps 64 TB of samples" in refusal  # 48 x 1e13 / 3 / 10 floats
