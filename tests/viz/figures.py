"""figures.py: draws an output as SVG or PNG, and reads it back in the grid's coordinates."""

import xml.etree.ElementTree as ET
from pathlib import Path

from PIL import Image
from program import sets, waft

SVG = "{http://www.w3.org/2000/svg}"
Point = tuple[float, float]
Rgb = tuple[int, int, int]
# Matplotlib's viridis at 0, 0.5 and 1.
LOWEST, MIDDLE, HIGHEST = (68, 1, 84), (33, 145, 140), (253, 231, 37)
RED, SOLID, WHITE = (255, 0, 0), (140, 134, 126), (255, 255, 255)


def run(text: str, *words: object) -> None:
    Path("s.ini").write_text(text)
    waft("run", "s.ini", "--backend", "cpu", "--simd", "scalar", "--force", *words)


def view(*keys: str) -> list[str]:
    return sets(*(f"view.{key}" for key in keys))


class Bare:
    """A PNG that is too small for axes, so that a square grid from 0 to 10 fills it."""

    def __init__(self, *words: object) -> None:
        waft("render", "s.nc", "-o", "p.png", "--force", "--size", "100x100", *words)
        self.image = Image.open("p.png").convert("RGB")

    def at(self, x: float, y: float) -> Rgb:
        return self.image.getpixel((int(10 * x), int(100 - 10 * y)))


class Figure:
    """An SVG. Its first image is the plot, whose axes go from 0 to 10."""

    def __init__(self, *words: object, output: str = "s.nc") -> None:
        self.stderr = waft("render", output, "-o", "p.svg", "--force", "-q", *words).stderr
        self.root = ET.parse("p.svg").getroot()
        self.texts = [text.text for text in self.root.iter(SVG + "text")]

    def locate(self, column: str, row: str) -> Point:
        plot = next(self.root.iter(SVG + "image")).attrib
        x, y, width, height = (float(plot[key]) for key in ("x", "y", "width", "height"))
        return 10 * (float(column) - x) / width, 10 * (y + height - float(row)) / height

    def place(self, text: str) -> Point:
        found = next(element for element in self.root.iter(SVG + "text") if element.text == text)
        return self.locate(*found.attrib["transform"].removeprefix("translate(")[:-1].split())

    def lines(self, colour: str) -> list[list[Point]]:
        """Those that start inside the plot, which leaves out the legend's."""
        lines = [
            [self.locate(*pair.split(",")) for pair in line.attrib["points"].split()]
            for line in self.root.iter(SVG + "polyline")
            if line.get("stroke") == colour
        ]
        return [line for line in lines if all(-0.01 < value < 10.01 for value in line[0])]

    def discs(self, colour: str) -> list[Point]:
        centres = [
            self.locate(disc.attrib["cx"], disc.attrib["cy"])
            for disc in self.root.iter(SVG + "ellipse")
            if disc.get("fill") == colour
        ]
        return [centre for centre in centres if centre[1] > 0]
