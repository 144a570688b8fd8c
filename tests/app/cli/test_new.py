"""test_new.py: `waft new`."""

import os
import resource
import signal
from pathlib import Path

import pytest
from program import files, waft

SCENARIOS = Path(__file__).parents[3] / "scenarios"


def test_new_lists_each_scenario_with_its_first_line():
    lines = dict(line.split(None, 1) for line in waft("new").stdout.splitlines())
    folders = {"odour", "trained", "weather"}
    assert set(lines) == {path.stem for path in SCENARIOS.glob("*.ini")} | folders
    assert lines["canopy"] == "Beetles follow a scent that drifts from the plants they chew."
    assert all(line.endswith(".") for line in lines.values())
    assert files() == ["meadow.ini"]


@pytest.mark.parametrize(
    ("words", "copy"),
    [(["canopy"], "canopy.ini"), (["Canopy.ini", "-o", "Käfer 1.ini"], "Käfer 1.ini")],
)
def test_new_copies_a_scenario(words, copy):
    assert waft("new", *words).stderr == f"wrote {copy}\n"
    assert Path(copy).read_bytes() == (SCENARIOS / "canopy.ini").read_bytes()


def test_input_files_are_copied_into_a_folder():
    assert waft("new", "trained").stderr == "wrote trained/moths.ini\n"
    assert waft("new", "weather", "-o", "day/", "--quiet").stderr == ""
    for name, copy in ("trained", "trained"), ("weather", "day"):
        expected = {p.name: p.read_bytes() for p in (SCENARIOS / name).iterdir() if p.is_file()}
        assert {p.name: p.read_bytes() for p in Path(copy).iterdir()} == expected
    assert os.access("trained/train.py", os.X_OK)


def test_new_replaces_nothing():
    Path("weather").mkdir()
    Path("weather/plume.ini").write_text("a week of work")
    Path("flock.ini").symlink_to("nowhere")
    meadow = Path("meadow.ini").read_bytes()
    for words in ["weather"], ["flock"], ["canopy", "-o", "meadow.ini"]:
        assert "it exists; give another name" in waft("new", *words, status=2).stderr
    assert "--force" in waft("new", "canopy", "-o", "meadow.ini", "--force", status=2).stderr
    assert Path("meadow.ini").read_bytes() == meadow
    assert [path.read_text() for path in Path("weather").iterdir()] == ["a week of work"]
    assert files() == ["flock.ini", "meadow.ini", "weather"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("canpoy", "did you mean 'canopy'"),
        ("mine.ini", "-o names your copy"),
        ("canopy mine.ini", "one word too many"),
        ("-o mine.ini", "needs the name"),
        ("canopy -o mine", "ends in .ini"),
        ("weather -o mine.ini", "name a folder"),
        ("canopy -o absent/mine.ini", "absent/mine.ini: No such file"),
        ("canopy --set run.dt=1", "--set has no use"),
        ("canopy --steps 3", "--steps has no use"),
    ],
)
def test_a_mistake_is_named(words, cause):
    assert cause in waft("new", *words.split(), status=2).stderr
    assert files() == ["meadow.ini"]


@pytest.mark.parametrize("name", ["ecosystem", "weather"])
def test_a_copy_that_does_not_fit_is_removed(name):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert "too large" in waft("new", name, status=2, preexec_fn=limit).stderr
    assert files() == ["meadow.ini"]
