"""test_mpirun.py: `mpirun -n N waft run`, end to end. `--simd scalar` avoids compiling kernels."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import WAFT, files, results, sets, waft

np = pytest.importorskip("numpy")
xarray = pytest.importorskip("xarray")

pytestmark = pytest.mark.skipif(
    not shutil.which("mpirun") or not WAFT.with_name("libwaft-mpi.so").exists(),
    reason="this needs mpirun, and a waft that was built with MPI",
)

POND = """\
[run]
dt = 1
steps = 8
[grid]
cells = 5, 40, 3
boundary = noflux
solid = chance(0.1)
[parameters]
swirl = 0.2
[wind]
v = swirl * sin(x) + max(0, t - 4)
[define]
ahead = sample(silt, x, y + 3 * t, z)
[field.silt]
initial = uniform()
advection = linear
boundary = open
budget = yes
[agents.newt]
count = 50
state.age = 0
next.age = age + 1
diffusion = 0.1
spawn.newt = chance(0.2)
[telemetry]
pairs = total(newt, near_count(newt, 2))
[output]
every = 3
fields = silt, ahead
checkpoint_every = 4
"""
RUN = ["run", "pond.ini", "--simd", "scalar", "--quiet"]

# Open MPI leaks memory at exit, and is slow to probe for networks.
ENVIRONMENT = {
    **os.environ,
    "LSAN_OPTIONS": "detect_leaks=0",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


@pytest.fixture(autouse=True)
def pond(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pond.ini").write_text(POND)


def launch(count, *words):
    command = ["mpirun", "-n", count, WAFT, *words]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(list(map(str, command)), env=ENVIRONMENT, encoding="utf-8", **pipes)


def finish(process, status):
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.terminate()
    assert process.returncode == status, err
    return subprocess.CompletedProcess(process.args, status, out, err)


def mpirun(count, *words, status=0):
    return finish(launch(count, *words), status)


def load(path):
    return xarray.load_dataset(path, engine="zarr" if path.endswith(".zarr") else None)


def test_the_output_and_the_checkpoint_are_those_of_one_process():
    one, three = waft(*RUN, "-o", "one.nc"), mpirun(3, *RUN)
    assert (three.stdout, three.stderr) == (one.stdout, one.stderr)
    xarray.testing.assert_identical(load("pond.nc"), load("one.nc"))
    assert Path("pond.nc.ckpt").read_bytes() == Path("one.nc.ckpt").read_bytes()


def test_reports_are_those_of_one_process_while_the_halo_grows_and_the_ranks_change():
    Path("nets.csv").write_text("name,x,y,z\na,1,1,1\nb,2,13.3,1\nc,4,39,2\n")
    Path("pond.ini").write_text(
        POND.replace("chance(0.1)", "chance(0.1) and x > 4.4")
        + "fates = newt\n[output.often]\nevery = 1\nfields = usual\n"
        "[agents.newt]\ndie = chance(0.1)\n[field.silt]\ndeposition = 0.1\n"
        "[statistic.usual]\nof = silt\n[receptors.nets]\nfile = nets.csv\naverage = 2\n"
        "[statistic.high]\nof = ahead\nmethod = percentile\nlevel = 70\nat.y = 20\n"
    )
    waft(*RUN, "-o", "one.nc")
    mpirun(3, *RUN, "--steps", 5)
    mpirun(2, *RUN, "--resume")
    for ending in (".nc", ".often.nc"):
        xarray.testing.assert_equal(load("pond" + ending), load("one" + ending))
    assert load("pond.nc").newt_fate_id.size > 20


def test_gathered_bands_need_not_align_with_the_output_chunks():
    pytest.importorskip("zarr")
    Path("pond.ini").write_text(
        "[run]\ndt = 1\nsteps = 0\n[grid]\ncells = 101, 1001, 3\n[field.c]\n"
        "initial = floor(x) + 101 * floor(y) + 101101 * floor(z)\n"
        "[agents.ant]\ncount = 10000\nstate.twice = 2 * id\n[output]\ncompression = 1\n"
    )
    mpirun(2, *RUN, "-o", "pond.zarr")
    output = load("pond.zarr")
    assert np.array_equal(output.c.values.ravel(), np.arange(303303))
    assert np.array_equal(output.ant_id, np.arange(10000))
    assert np.array_equal(output.ant_twice, 2 * np.arange(10000))


@pytest.mark.parametrize("boundary", ["open", "periodic"])
def test_fingerprints_and_wall_clock_checkpoints_work_on_any_number_of_ranks(boundary):
    def write_rain(last):
        rain = np.arange(4 * 30.0).reshape(4, 30)
        rain[1, -1] = last
        places = {"time": [0, 3, 6, 9.0], "y": np.linspace(0, 40, 30)}
        xarray.Dataset({"rain": (("time", "y"), rain)}, places).to_netcdf("rain.nc")

    write_rain(1)
    keys = "map.rain.file=rain.nc", "field.silt.reaction=rain", "output.checkpoint_minutes=1e-9"
    words = [*RUN, *sets(*keys, f"grid.boundary.y={boundary}", "field.silt.boundary.x=open")]
    Path("pond.ini").write_text(POND.replace("boundary = open\n", ""))
    mpirun(3, *words, "--steps", 5)
    write_rain(2)
    for steps in (5, 8):
        assert (
            "rain.nc: it has changed"
            in mpirun(2, *words, "--steps", steps, "--resume", status=2).stderr
        )
    write_rain(1)
    assert results(waft(*words, "--steps", 5, "--resume"))["backend"] == "none"
    assert mpirun(2, *words, "--resume").stdout == waft(*words, "-o", "one.nc").stdout
    xarray.testing.assert_equal(load("pond.nc"), load("one.nc"))
    assert load("pond.nc").inputs == load("one.nc").inputs


def test_a_run_resumes_on_any_number_of_ranks():
    Path("commands").write_text("at 1 set swirl 0.7\n")
    whole = waft(*RUN, "-o", "one.nc", "--control", "commands")
    waft(*RUN, "--steps", 2, "--control", "commands")
    mpirun(3, *RUN, "--resume", "--steps", 5)
    assert results(mpirun(2, *RUN, "--resume", "--steps", 8)) == results(whole)
    names = ["silt", "ahead", "newt_id", "newt_y", "silt_boundary"]
    xarray.testing.assert_identical(load("pond.nc")[names], load("one.nc")[names])


def test_a_checkpoint_with_pending_commands_is_refused():
    Path("commands").write_text("at 6 set swirl 0.7\n")
    waft(*RUN, "--steps", 2, "--control", "commands")
    before = Path("pond.nc").read_bytes()
    assert mpirun(2, *RUN, "--resume", status=2).stderr.count("resume it in one process") == 1
    assert Path("pond.nc").read_bytes() == before


def test_a_kind_that_exceeds_its_capacity_leaves_a_checkpoint():
    done = mpirun(2, *RUN, *sets("agents.newt.capacity=90"), status=1)
    assert done.stderr.count("past its capacity of 90") == 1
    assert results(waft(*RUN, "--resume")) == results(waft(*RUN, "-o", "none"))


def test_each_rank_reads_its_part_of_a_map():
    values = np.random.default_rng(1).uniform(size=(3, 21, 4))
    values[1, 0, 2] = np.nan
    places = {"time": [0.0, 3, 9], "y": np.linspace(40, 0, 21), "x": np.linspace(0, 5, 4)}
    xarray.Dataset({"v": (("time", "y", "x"), values)}, places).to_netcdf("timed.nc")
    xarray.Dataset({"v": (("row", "column"), values[1])}).to_netcdf("stretched.nc")
    xarray.Dataset({"v": ("x", values[1, 0])}, {"x": places["x"]}).to_netcdf("line.nc")
    Path("pond.ini").write_text(
        "[run]\ndt = 1\nsteps = 8\n[grid]\ncells = 5, 40\nboundary = periodic\n"
        "[map.flow]\nfile = timed.nc\nmissing = y / 40\n[wind]\nv = flow\n"
        "[map.food]\nfile = stretched.nc\nmissing = y\n"
        "[map.bank]\nfile = line.nc\nmissing = y\n[field.c]\nreaction = ddy(food) + bank\n"
    )
    assert results(mpirun(3, *RUN)) == results(waft(*RUN, "-o", "none"))


def test_a_failure_on_one_rank_ends_all_ranks():
    depth = np.ones((3, 40, 5))
    depth[1, 39, 2] = np.nan
    xarray.Dataset({"depth": (("z", "y", "x"), depth)}).to_netcdf("map.nc")
    words = sets("map.depth.file=map.nc", "field.silt.decay=depth", "wind.v=0")
    done = mpirun(3, *RUN, *words, status=2)
    assert done.stderr.count("missing value") == 1
    assert files() == ["map.nc", "pond.ini"]


def test_a_signal_to_one_rank_stops_them_all_with_a_checkpoint():
    calm = sets("wind.v=0", "agents.newt.spawn.newt=0", "output.fields=silt", "output.every=1e9")
    process = launch(2, *RUN, *calm, "--steps", 10**9)
    while not Path("pond.nc.ckpt").exists() and process.poll() is None:
        time.sleep(0.01)
    ranks = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    os.kill(max(map(int, ranks)), signal.SIGUSR1)
    done = finish(process, 3)
    assert done.stderr.count("stopped by SIGUSR1") == 1
    steps = int(results(done)["steps"]) + 1
    resumed = waft(*RUN, *calm, "--steps", steps, "--resume")
    assert results(resumed) == results(waft(*RUN, *calm, "--steps", steps, "-o", "none"))


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ([*RUN, *sets("grid.cells=1,1,1")], "2 ranks are too many"),
        ([*RUN, "--control", "-"], "need one process"),
        ([*RUN, "--view"], "need one process"),
        (["converge", "pond.ini"], "need one process"),
        ([*RUN, "--stpes"], "unknown option"),
    ],
)
def test_a_refusal_is_printed_once(words, reason):
    assert mpirun(2, *words, status=2).stderr.count(reason) == 1
    assert files() == ["pond.ini"]


def test_mail_resumes_on_another_number_of_ranks():
    Path("pond.ini").write_text(
        "[run]\ndt = 1\nsteps = 8\n[grid]\ncells = 12\n[agents.a]\ncount = 9\ndiffusion = 2\n"
        "state.mother = -1\nstate.heard = 0\nspawn.a = chance(0.5)\nspawn.a.mother = id\n"
        "send.a.to = mother\nsend.a.n = 1\nnext.heard = heard + received.n\n"
        "[output]\ncheckpoint_every = 4\n"
    )
    whole = waft(*RUN, "-o", "whole.nc")
    mpirun(3, *RUN, "--steps", 4)
    assert mpirun(2, *RUN, "--resume").stdout == whole.stdout
    output = load("whole.nc")
    assert output.a_heard.where(output.a_id > 2**53).sum() > 0
    assert set(output.a_mother.values) <= {-1, *output.a_id.values}
