"""test_export.py: what `waft export` refuses, and what it leaves on the disk. The formats are
tested in tests/viz/export."""

import csv
import resource
import signal
import time
from pathlib import Path

import pytest
from program import WAFT, files, finished, launched, run, sets, waft

SCALAR = "--simd", "scalar"
NAMES = ["a.csv", "a.vtkhdf"] + ["a.tif"] * WAFT.with_name("libwaft-geo.so").exists()


def export(name, *words, output="meadow.nc", **options):
    return waft("export", output, "-o", name, *words, **options).stderr


def wait_until(condition):
    deadline = time.monotonic() + 120  # only keeps a broken program from hanging the suite
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_mistakes_are_refused():
    run(*SCALAR)
    before = files()
    for words, message in {
        "export": "export needs an output",
        "export meadow.nc": "needs -o FILE, which ends in .csv",
        "export meadow.nc -o a.xlsx": "cannot write 'a.xlsx': end it in .csv",
        "export meadow.ini -o a.csv": "first: waft run meadow.ini",
        "export absent.nc -o a.csv": "absent.nc: cannot read",
        "export meadow.nc -o absent/a.csv": "does not exist",
        "export meadow.nc -o a.csv --field grass": "--field has no use in an export to .csv",
        "export meadow.nc -o a.tif --table sheep": "--table has no use in an export to .tif",
        "export meadow.nc -o a.vtkhdf --frame 2": "has frames 0 to 1, not '2'",
        "export meadow.nc -o a.csv --seeds 2": "--seeds goes with sweep",
        "run meadow.ini --table sheep": "--table goes with sweep or export",
    }.items():
        assert message in waft(*words.split(), status=2).stderr
    assert files() == before


@pytest.mark.parametrize("name", NAMES)
def test_a_file_is_replaced_only_by_force_and_only_by_a_whole_one(name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    run(*SCALAR)
    Path(name).write_text("mine")
    assert "give --force" in export(name, status=2)
    assert f"{name}: cannot write it: File too large" in export(
        name, "--force", status=1, preexec_fn=limit
    )
    assert Path(name).read_text() == "mine"
    assert export(name, "--force", "--quiet") == ""
    assert Path(name).stat().st_size > 40
    assert files() == [name, "meadow.ini", "meadow.nc"]


def test_the_output_and_the_inputs_are_never_replaced():
    Path("rain.csv").write_text("t,rain\n0,1\n9,2\n")
    run(*SCALAR, *sets("series.rain.file=rain.csv", "field.dew.reaction=rain"))
    Path("link.vtkhdf").symlink_to("meadow.nc")
    before = [Path(name).read_bytes() for name in files()]
    for name in ("rain.csv", "link.vtkhdf"):
        assert "waft would replace it" in export(name, "--force", status=2)
    assert [Path(name).read_bytes() for name in files()] == before


def test_a_signal_leaves_no_draft():
    crowd = "agents.sheep.count=200000", "agents.sheep.position.x=uniform()"
    run(*SCALAR, "--steps", 0, *sets(*crowd))
    with launched("export", "meadow.nc", "--table", "sheep", "-o", "a.csv") as process:
        wait_until(lambda: any(path.stat().st_size for path in Path().glob(".waft-draft*")))
        process.terminate()
        assert finished(process).returncode == -signal.SIGTERM
    assert files() == ["meadow.ini", "meadow.nc"]


@pytest.mark.parametrize("output", ["live.nc", "live.zarr"])
def test_an_output_that_grows_or_was_killed_gives_whole_frames(output):
    def check():
        export("a.csv", "--table", "sheep", "--force", output=output)
        rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
        expected = [(frame, i) for frame in range(len(rows) // 3) for i in range(3)]
        assert [(float(row["time"]) / 25, int(row["id"])) for row in rows] == expected != []
        for name in NAMES:
            export(name, "--force", output=output)

    keys = "run.duration=1e8", "output.every=25", "agents.sheep.die=0", "field.grass.reaction=0"
    with launched("run", "meadow.ini", "-o", output, *SCALAR, *sets(*keys)) as process:
        wait_until(lambda: has_a_frame(output))
        check()
        assert process.poll() is None
    check()


def has_a_frame(output):
    with launched("export", output, "-o", "a.vtkhdf") as process:
        return finished(process).returncode == 0
