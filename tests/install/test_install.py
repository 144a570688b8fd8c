"""test_install.py: installs the build that $WAFT_BUILD names, and uses it as others would."""

import math
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("WAFT_BUILD", ROOT / "build")).resolve()
CMAKE, CC = os.environ.get("CMAKE", "cmake"), os.environ.get("CC", "cc")
LDFLAGS = shlex.split(os.environ.get("LDFLAGS", ""))
VERSION = re.search(r"project\(waft VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def call(*words, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(words, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An install that was then moved. Naming the component keeps the build's manifest intact."""
    folder = tmp_path_factory.mktemp("install")
    words = ["--install", BUILD, "--prefix", "/first", "--component", "Unspecified"]
    call(CMAKE, *words, DESTDIR=folder)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def find(prefix, name):
    (path,) = prefix.rglob(name)
    return path


def pkg_config(prefix, *words):
    folder = find(prefix, "waft.pc").parent
    return shlex.split(call("pkg-config", *words, "waft", PKG_CONFIG_PATH=folder))


def build(prefix, *words):
    rpath = f"-Wl,-rpath,{pkg_config(prefix, '--variable=libdir')[0]}"
    flags = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors", "-o", "program"]
    call(*words, *flags, *pkg_config(prefix, "--cflags", "--libs"), rpath, *LDFLAGS)
    return "./program"


def test_the_program_runs_with_the_library_beside_it(prefix):
    program = prefix / "bin/waft"
    loaded = re.search(r"libwaft\.so\.\d+ => (\S+)", call("ldd", program))[1]
    assert Path(loaded).resolve() == find(prefix, f"libwaft.so.{VERSION}").resolve()
    Path("a.ini").write_text("[run]\ndt = 2\nsteps = 3\n[grid]\ncells = 4\n[field.c]\nreaction = 1")
    assert "\nmass 24\n" in call(program, "run", "a.ini", "--set", "telemetry.mass=total(c)")


def test_the_program_finds_the_geo_module_beside_the_library(prefix):
    if not (BUILD / "libwaft-geo.so").exists():
        pytest.skip("this needs PROJ and GDAL")
    Path("a.ini").write_text("[run]\ndt = 1\nsteps = 0\n[grid]\ncells = 2, 2\n[field.c]")
    call(prefix / "bin/waft", "run", "a.ini", "--simd", "scalar")
    call(prefix / "bin/waft", "export", "a.nc", "-o", "a.tif")
    assert Path("a.tif").stat().st_size


def test_the_scenarios_and_the_manual_are_there(prefix):
    call(prefix / "bin/waft", "new", "weather")
    for path in Path("weather").iterdir():
        assert path.read_bytes() == (prefix / "share/waft/scenarios" / path).read_bytes()
    assert (prefix / "share/waft/scenarios/canopy.ini").exists()
    assert (prefix / "share/waft/docs/tutorial.md").exists()


def test_the_man_page_has_each_row_of_the_help(prefix):
    page = find(prefix, "waft.1").read_text().replace("\\-", "-")
    entries = re.findall(r"^\.TP\n\\fB(.*)\\fI(.*)\\fR\n\\&(.*)", page, re.M)
    rows = re.findall(r"^  .*", call(prefix / "bin/waft", "--help"), re.M)
    assert [" ".join(entry).split() for entry in entries] == [row.split() for row in rows]
    assert len(rows) > 30
    assert ".B 3\nstopped early" in page


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("r", "run render"),
        ("con", "converge"),
        ("converge ", "a.ini folder"),
        ("new eco", "ecosystem ecosystem3d"),
        ("-q run ", "a.ini folder"),
        ("run a.ini --f", "--force"),
        ("render a.nc --f", "--force --field --frame --fps"),
        ("run --backend c", "cuda cpu"),
        ("run --simd s", "scalar sse4.2"),
        ("run --mode = p", "persistent"),
        ("run -o ", ""),  # so bash offers any file
    ],
)
def test_bash_completes(prefix, line, offered):
    Path("folder").mkdir()
    Path("a.ini").touch()
    Path("a.nc").touch()
    script = """source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                _waft "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/waft"
    words = [prefix / "bin/waft", *line.split(" ")]
    assert call("bash", "-c", script, completion, *words).strip() == offered


def test_the_library_exports_what_the_header_declares_and_no_more(prefix):
    """A few headers that are not installed declare exports for the program's own use."""
    for_the_program = [*ROOT.glob("sim/*/**/*.h"), *ROOT.glob("viz/**/*.h")]
    headers = "".join(path.read_text() for path in [find(prefix, "*.h"), *for_the_program])
    declared = re.findall(r"^WAFT_API\b[^(]*\b(waft_\w+)\(", headers, re.M)
    listing = call("nm", "-D", "--defined-only", find(prefix, "libwaft.so"))
    assert sorted(line.split()[-1] for line in listing.splitlines()) == sorted(declared)
    assert "waft_create" in declared


@pytest.mark.parametrize(
    ("compiler", "standard", "source"), [(CC, "c99", "a.c"), ("c++", "c++11", "a.cpp")]
)
def test_the_header_stands_alone(prefix, compiler, standard, source):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    Path(source).write_text(
        "#include <waft.h>\n#include <stdio.h>\nint main(void) { puts(waft_version()); }\n"
    )
    program = build(prefix, compiler, f"-std={standard}", source)
    assert call(program).split() == pkg_config(prefix, "--modversion") == [VERSION]


def corridor():
    """The example's rows, by the formula for a step in docs/numerics.md."""
    dt, diffusion, decay = 0.25, 1.5, 0.02
    survival = math.exp(-decay * dt)
    air, radiator = [0.0] * 10, 0.0
    for minute in range(120):
        yield minute, radiator, air[-1]
        heating = max(0.25 * (radiator - air[0]), 0)
        radiator += 10 * (air[-1] < 18) - heating
        for _ in range(4):
            beside = zip([air[0], *air[:-1]], air, [*air[1:], air[-1]], strict=True)
            air = [
                survival * (c + dt * diffusion * (left - 2 * c + right))
                for left, c, right in beside
            ]
            air[0] += (1 - survival) / decay * heating


def assert_heats_the_corridor(program):
    heading, *lines = call(program).splitlines()
    wanted = list(corridor())
    assert heading == "minute,radiator,thermostat"
    assert len({thermostat < 18 for _, _, thermostat in wanted[60:]}) == 2  # it does switch
    for line, row in zip(lines, wanted, strict=True):
        assert tuple(map(float, line.split(","))) == pytest.approx(row, abs=1e-9)  # as printed


def test_the_example_builds_through_pkg_config(prefix):
    assert_heats_the_corridor(build(prefix, CC, "-std=c99", ROOT / "examples/coupled.c"))


def test_the_example_builds_through_find_package(prefix):
    call(CMAKE, "-S", ROOT / "examples", "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"waft_DIR:PATH={prefix}/" in Path("CMakeCache.txt").read_text()
    call(CMAKE, "--build", ".")
    assert_heats_the_corridor("./coupled")
