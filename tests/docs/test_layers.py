"""test_layers.py: includes point one way, as the architecture's table says."""

import re

from manual import ROOT, prose, quoted, rows

TABLE = list(rows(prose("architecture.md"), "folder"))
LAYERS = [quoted(row["folder"])[0] for row in TABLE]


def layer_of(path):
    return max((layer for layer in LAYERS if path.startswith(layer)), key=len)


def may_include(layer, header):
    rank = LAYERS.index(layer)
    rule = TABLE[rank]["may include"]
    allowed = LAYERS[: rank + 1] if "the above" in rule else [layer]
    return layer_of(header) in allowed or header.startswith(tuple(quoted(rule)))


def test_each_file_includes_only_what_its_folder_may():
    sources = {path for layer in LAYERS for path in (ROOT / layer).rglob("*.[ch]")}
    includes = [
        (str(path.relative_to(ROOT)), header)
        for path in sorted(sources)
        for header in re.findall(r'^#include "(.+)"', path.read_text(), re.M)
    ]
    assert includes
    assert [pair for pair in includes if not may_include(layer_of(pair[0]), pair[1])] == []
