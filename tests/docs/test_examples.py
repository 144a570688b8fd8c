"""test_examples.py: follows each page of the manual in an empty folder, as a reader would.

Runs are cut to one step of the reference, and the canopy and pictures are coarse. To run in full:

    WAFT_EXAMPLES=full ctest --test-dir build -R '^docs' --verbose

On a slow machine, that needs a build with a larger WAFT_TEST_TIMEOUT.
"""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
import recipe_files
from manual import PAGES, ROOT, blocks
from program import WAFT

FULL = os.environ.get("WAFT_EXAMPLES") == "full"

# An example that matches one of these has only its syntax checked. Each value gives the reason, or
# the test that covers it.
NOT_RUN = {
    r"quickstart|ctest|pytest|-check\b": "they run the tests",
    r"cmake|pkg-config": "tests/install",
    r"pip ": "tests/app/python/check-package",
    r"waft view|--replay play\.nc": "tests/viz/window",
    r"\.mp4": "tests/viz/test_formats.py",
    r"sbatch|srun|mpirun": "the tests of ranks and jobs, as far as they can without Slurm",
    r"prairie_grass_scores": "verification/prairie_grass_scores; the measurements are not shipped",
    r"tests/bench/\w+\.py": "they are benchmarks",
}

# The file of a page's scenario. Each `ini` example adds to it, and one with [run] starts it anew.
SAVED_AS = {
    "README.md": "moths.ini",
    "recipes.md": "mine.ini",
    "steering.md": "pond.ini",
    "tutorial.md": "mine.ini",
}

# The scenario text and the files that a page's examples assume.
CLOCK = "[run]\ndt = 1\nsteps = 5\n"
FLAT = CLOCK + "[grid]\ncells = 8, 8\n"
CONTEXTS = {
    "agents.md": FLAT + "[field.grass]\ninitial = 1\n",
    "networks.md": FLAT + "[field.scent]\ninitial = x\n",
    "pictures.md": CLOCK + "[grid]\ncells = 4, 4, 4\n[field.scent]\n[field.leaf]\n"
    "[agents.beetle]\ncount = 1\nstate.energy = 1\n",
    "statistics.md": CLOCK + "[grid]\ncells = 4, 4, 4\n[field.odour]\n",
    "output.md": FLAT + "[field.c]\n",
    "scenario.md": FLAT + "[field.c]\ninitial = appetite(1) * (profile < 0)\n",
}
PREPARATIONS = {
    "export.md": "waft new canopy; waft run canopy.ini",
    "output.md": "waft new canopy; waft run canopy.ini",
    "pictures.md": "waft new canopy; waft run canopy.ini",
}

# A wrapper for the program. Its options come last, so they override the example's.
SHORTENED = """#!/bin/sh
case "$1 $2" in # a whole hour, so that the homes have a mean
"run odour/odour.ini")
  exec "$WAFT" "$@" --steps 24 --simd scalar --threads 1 --set grid.cells=8,8,3 ;;
esac
case $1 in
bench | check | run | sweep) exec "$WAFT" "$@" --steps 1 --simd scalar --threads 1 $COARSER ;;
render) exec "$WAFT" "$@" --size 160x100 ;;
esac
exec "$WAFT" "$@"
"""
CANOPY_PAGES = {"export.md", "output.md", "pictures.md", "tutorial.md"}
UNCOMPILED = '#!/bin/sh\nexec "$WAFT" "$@" --simd scalar --threads 1\n'
WHOLE = '#!/bin/sh\nexec "$WAFT" "$@"\n'


def write_brain():
    """Stands in for the network that the page saves from PyTorch."""
    with pytest.importorskip("h5py").File("brain.h5", "w") as file:
        file["weight0"], file["bias0"] = [[1.0, 0, 0], [0, 1, 0]], [0.0, 0]


def write_homes():
    Path("homes.csv").write_text("name,x,y,z\nSchool,1,2,1.5\n")


INPUTS = {
    "inputs.md": recipe_files.write_all,
    "networks.md": write_brain,
    "statistics.md": write_homes,
}


def shell(text, *options):
    words = ["bash", "-e", *options, "-c", text + "\nwait"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, text=True, start_new_session=True, **pipes) as process:
        try:  # the limit only keeps a broken example from hanging the suite
            printed, errors = process.communicate(timeout=None if FULL else 120)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 0, text + errors
    return printed


class Reader:
    """Runs a page's examples, with a method for each language of code block."""

    def __init__(self, page, capsys):
        self.page, self.capsys, self.printed = page, capsys, ""
        self.scenario = Path(SAVED_AS.get(page, "example.ini"))
        self.scenario.write_text(CONTEXTS.get(page, ""))

    def ini(self, text):
        with self.scenario.open("w" if "[run]" in text else "a") as file:
            file.write(text)
        if self.page != "tutorial.md":  # which runs it itself
            shell(f"waft run {self.scenario} -o none")

    def sh(self, text):
        shell(text, "-n")
        if not any(re.search(pattern, text) for pattern in NOT_RUN):
            self.printed = shell(text)

    def python(self, text):
        try:
            exec(text, {})
        except ModuleNotFoundError as error:
            if error.name != "torch" or os.environ.get("WAFT_REQUIRE_TOOLS"):
                raise  # outside CI, PyTorch is optional
        self.printed = self.capsys.readouterr().out

    def text(self, text):
        assert self.printed.strip() == text.strip()

    def conf(self, text):
        Path("waft").mkdir()
        Path("waft/waft.ini").write_text(text)
        shell("XDG_CONFIG_HOME=$PWD USER=reader waft devices")

    def csv(self, text):
        Path("sets.csv").write_text(text)
        shell("waft sweep scenarios/moths.ini --table sets.csv -o sets")

    def c(self, text):
        headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "string", "waft"))
        Path("example.c").write_text(f"{headers}void example(Waft *waft) {{\n{text}}}\n")
        shell(f"${{CC:-cc}} -fsyntax-only -Wall -Werror -I '{ROOT}/sim' example.c")


def shorten_python(monkeypatch):
    """Two steps, so that one is left after the example's first call."""
    package = pytest.importorskip("waft")
    load, step = package.load, package.Model.step
    short = {"steps": 2, "simd": "scalar", "threads": 1}
    monkeypatch.setattr(package, "load", lambda *words, **options: load(*words, **options | short))
    monkeypatch.setattr(package.Model, "step", lambda model, n=1: step(model))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WAFT", str(WAFT))
    monkeypatch.setenv("COARSER", "--set grid.cells=24,12,4" if page in CANOPY_PAGES else "")
    monkeypatch.setenv("PATH", str(tmp_path / "build"), prepend=":")
    Path("scenarios").symlink_to(ROOT / "scenarios")
    Path("build").mkdir()
    # The pond is small, and its commands count steps.
    cheap = UNCOMPILED if page == "steering.md" else SHORTENED
    Path("build/waft").write_text(WHOLE if FULL else cheap)
    Path("build/waft").chmod(0o755)
    if any(language == "python" for language, _ in blocks(page)):
        pytest.importorskip("xarray")
        if not FULL:
            shorten_python(monkeypatch)
    if page in INPUTS:
        INPUTS[page]()
    shell(PREPARATIONS.get(page, ""))

    reader = Reader(page, capsys)
    for language, text in blocks(page):
        if language:  # else it is a diagram or a formula
            getattr(reader, language)(text)


def keys_of(scenario):
    keys = {}
    for line in re.sub(r"(^| );.*", "", scenario, flags=re.M).splitlines():
        if line.startswith("["):
            section = line.strip()
        elif line.strip():
            key, value = line.split("=", 1)
            keys[section, key.strip()] = value.strip()
    return keys


def test_the_tutorial_ends_with_the_canopy():
    steps = [text for language, text in blocks("tutorial.md") if language == "ini"]
    assert len(steps) == 5
    assert keys_of("".join(steps)) == keys_of((ROOT / "scenarios/canopy.ini").read_text())
