"""test_formats.py: figures as SVG and PDF, and films as MP4 and GIF."""

import base64
import io
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from figures import HIGHEST, LOWEST, MIDDLE, SVG, Figure, run, view
from PIL import Image
from program import files, finished, launched, waft

RAMP = (
    "[run]\ndt = 1\nsteps = 2\n[grid]\ncells = 4, 4\n[field.c]\nreaction = 1\n[output]\nevery = 1\n"
)
TITLE = "</text><script>&amp; µ \"'"


@pytest.fixture(autouse=True)
def ramp(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    run(RAMP)


def tool(*words: str) -> bytes:
    if not shutil.which(words[0]):
        pytest.skip(f"no {words[0]}")
    return subprocess.run(words, capture_output=True, check=True).stdout


def test_an_svg_keeps_text_as_text_and_the_field_as_an_image() -> None:
    figure = Figure(*view(f"title={TITLE} end", "range=0,4"))
    assert f"{TITLE} end" in figure.texts
    link = next(figure.root.iter(SVG + "image")).attrib["{http://www.w3.org/1999/xlink}href"]
    image = Image.open(io.BytesIO(base64.b64decode(link.split(",")[1], validate=True)))
    assert set(image.getdata()) == {MIDDLE}
    Figure(
        *view("title=" + "µ" * 500), "--size", "8000x400"
    )  # cut within a character, and still XML


def test_text_in_letters_of_several_bytes_is_whole() -> None:
    title, name = (
        "Средняя концентрация аммиака у земли за зимние месяцы, по данным модели",
        "ж" * 30,
    )
    texts = Figure(*view(f"title={title}", f"classes=a,b,{name}")).texts
    assert title in texts and not any("\ufffd" in text for text in texts)


@pytest.mark.parametrize("title, words", [("\U0010fffd", "no character U+10FFFD"), ("א", "U+05D0")])
def test_text_that_cannot_be_drawn_gets_a_warning(title: str, words: str) -> None:
    assert words in waft("render", "s.nc", "-o", "p.png", *view(f"title={title}")).stderr
    assert not Figure(*view(f"title={title}")).stderr
    assert not waft("render", "s.nc", "-q", *view("title=Αθήνα, Москва")).stderr


def test_a_pdf_has_text_that_can_be_searched() -> None:
    waft("render", "s.nc", "-o", "p.pdf", *view("title=Odour at 5 µm", "range=0,4"))
    assert "Odour at 5 µm" in tool("pdftotext", "p.pdf", "-").decode()
    page = Image.open(io.BytesIO(tool("pdftoppm", "-r", "96", "-png", "p.pdf")))
    assert page.size == (1280, 800) and page.getpixel((600, 400)) == MIDDLE


@pytest.mark.parametrize("name, side", [("-a b:$(c).mp4", 102), ("film.gif", 101)])
def test_a_film_has_every_frame(name: str, side: int) -> None:
    tool("ffmpeg", "-version")
    waft("render", "s.nc", "-o", f"./{name}", "--size", "101x101", "--fps", 2)
    assert files() == sorted([name, "s.ini", "s.nc"])
    raw = tool(
        "ffmpeg", "-i", f"file:{name}", "-r", "2", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"
    )
    assert len(raw) == 3 * side * side * 3
    for frame, colour in enumerate([LOWEST, MIDDLE, HIGHEST]):
        middle = 3 * ((frame * side + 50) * side + 50)
        assert tuple(raw[middle : middle + 3]) == pytest.approx(colour, abs=5)  # MP4 is lossy


def with_ffmpeg(script: str) -> dict[str, str]:
    Path("bin").mkdir(exist_ok=True)
    Path("bin/ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
    Path("bin/ffmpeg").chmod(0o755)
    return {**os.environ, "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}


def test_a_film_that_fails_leaves_nothing_and_destroys_nothing() -> None:
    Path("film.mp4").write_text("mine")
    words = ("render", "s.nc", "-o", "film.mp4")
    assert "--force" in waft(*words, status=2).stderr
    absent = waft(*words, "--force", status=2, env={**os.environ, "PATH": "absent"})
    assert "needs the program ffmpeg" in absent.stderr
    for start in ("", "cat >/dev/null;"):
        env = with_ffmpeg(start + "echo half; echo no encoder >&2; exit 1")
        assert "no encoder" in waft(*words, "--force", status=1, env=env).stderr

    env = with_ffmpeg("touch bin/started; until [ -e bin/go ]; do sleep 0.02; done; cat >/dev/null")
    with launched(*words, "--force", env=env) as process:
        while not Path("bin/started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        Path("bin/go").touch()
        assert finished(process).returncode == -signal.SIGTERM
    assert files() == ["bin", "film.mp4", "s.ini", "s.nc"]
    assert Path("film.mp4").read_text() == "mine"


def test_a_name_must_suit_its_frames() -> None:
    assert "one frame" in waft("render", "s.nc", "-o", "p.pdf", "--frame", "all", status=2).stderr
    assert "one file" in waft("render", "s.nc", "-o", "p%d.mp4", status=2).stderr
    waft("render", "s.nc", "-o", "p%d.svg")
    assert files() == ["p0.svg", "p1.svg", "p2.svg", "s.ini", "s.nc"]
