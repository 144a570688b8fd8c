"""test_gpu.py: the program on a GPU. Skipped where there is none."""

from pathlib import Path

import pytest
from pasture import PASTURE_COMMANDS, assert_same, each_format, run_pasture, write_pasture
from program import filled_pipe, results, run, sets, waft
from reports import write_reports


@pytest.fixture(scope="module", autouse=True)
def gpu():
    if "cuda 0:" not in waft("devices").stdout:
        pytest.exit("there is no GPU", returncode=77)


def contents(path):
    with pytest.importorskip("h5py").File(path) as file:
        return {name: data[...].tobytes() for name, data in file.items() if data.size}


@pytest.mark.parametrize(("reaction", "status"), [("normal()", 0), ("1 / (t < 1.25)", 1)])
def test_the_output_has_the_bits_of_the_cpu(reaction, status):
    keys = sets(f"field.dew.reaction={reaction}", "output.every=0.5")
    cuda = run(*keys, "-q", "--backend", "cuda", "-o", "cuda.nc", status=status)
    cpu = run(*keys, "-q", "--backend", "cpu", "-o", "cpu.nc", status=status)
    assert cuda.stdout == cpu.stdout.replace("backend cpu", "backend cuda")
    assert cuda.stderr == cpu.stderr
    assert contents("cuda.nc") == contents("cpu.nc")


@each_format
@pytest.mark.filterwarnings("ignore:.*fails while guessing")
def test_many_frames_and_rows_have_the_bits_of_the_cpu(name):
    write_pasture()
    # More rows than the output buffers, and more frames than the writer queues.
    words = ["--steps", 1200, *sets("output.every=3 * dt", "output.telemetry_every=dt")]
    for backend in ("cuda", "cpu"):
        run_pasture(f"{backend}-{name}", *words, "--backend", backend)
    assert_same(f"cuda-{name}", f"cpu-{name}")


def test_reports_have_the_bits_of_the_cpu_across_a_resume():
    write_reports()
    keys = sets("output.checkpoint_every=50")
    run_pasture("a.nc", *keys, "--backend", "cuda", "--steps", 47)
    run_pasture("a.nc", *keys, "--backend", "cuda", "--steps", 300, "--resume")
    run_pasture("whole.nc", *keys, "--backend", "cpu", "--steps", 300)
    assert contents("a.nc") == contents("whole.nc")
    assert contents("a.tracks.nc") == contents("whole.tracks.nc")


@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_resumes_on_the_other_back_end(first, second):
    write_pasture()
    keys = sets("output.checkpoint_every=5")
    run_pasture("a.nc", *keys, "--backend", first, "--steps", 47)
    resumed = run_pasture("a.nc", *keys, "--backend", second, "--steps", 120, "--resume")
    uninterrupted = run_pasture("whole.nc", *keys, "--backend", first, "--steps", 120)
    assert "resuming after step 47" in resumed.stderr
    assert results(resumed) == results(uninterrupted) | {"backend": second}
    assert_same("a.nc", "whole.nc")


@pytest.mark.parametrize("mode", ["launches", "graph", "persistent"])
def test_a_steered_run_replays_on_the_other_back_end(mode):
    write_pasture()
    cuda, cpu = ["--backend", "cuda", "--mode", mode], ["--backend", "cpu"]
    Path("commands").write_text(PASTURE_COMMANDS)
    # With no step of their own, these pass through the ring.
    live = "add scent 1 x=5 y=5; add scent 2 x=6 y=5; set grass 0 x=5 y=5\nset growth 0.5\n"
    lines = f"step 2\n{live}{PASTURE_COMMANDS.partition('at 4 set growth 0.05')[2]}go\n"
    digests = set()
    for first, second, control in ((cuda, cpu, "-"), (cpu, cuda, "commands")):
        with filled_pipe(lines) as pipe:
            steered = run_pasture("a.nc", "-q", "--force", *first, "--control", control, stdin=pipe)
        replayed = run_pasture("none", "-q", *second, "--replay", "a.nc")
        assert steered.stderr == replayed.stderr == ""
        assert results(replayed)["digest"] == results(steered)["digest"]
        digests.add(results(steered)["digest"])
    assert len(digests) == 2


def test_auto_chooses_the_gpu_for_a_large_run_and_says_so():
    done = run("-o", "none", "--steps", 100, *sets("grid.cells=256, 256, 64"))
    assert results(done)["backend"] == "cuda"
    assert "using cuda" in done.stderr


def test_bench_times_steps_on_the_device():
    summary = results(waft("bench", "meadow.ini", "--device", 0, "--steps", 500))
    assert summary["backend"] == "cuda"
    assert 0 < float(summary["ms_per_step"]) <= float(summary["p99_ms"])


@pytest.mark.parametrize("mode", ["launches", "graph", "persistent"])
def test_concurrent_members_have_the_bits_of_the_cpu(mode):
    write_pasture()
    words = ["sweep", "pasture.ini", "--vary", "run.precision=single,double", "--seeds", 12]
    waft(*words, "--steps", 200, "-o", "cuda", "--backend", "cuda", "--mode", mode, "--jobs", 4)
    waft(*words, "--steps", 200, "-o", "cpu", "--backend", "cpu")
    assert Path("cuda/summary.csv").read_text() == Path("cpu/summary.csv").read_text()
