"""test_reference.py: checks the manual's tables against the program, and checks its links."""

import os
import re
import subprocess
from collections import defaultdict

import pytest
from manual import PAGES, ROOT, part, prose, quoted, rows
from program import waft

# The sections whose keys are not, or not all, under their own heading in scenario.md.
ELSEWHERE = {
    "agents": [
        ("agents.md", h)
        for h in ("The start", "A step", "Taking and catching", "Births", "Messages")
    ],
    "density": [("agents.md", "`[density")],
    "map": [("scenario.md", "`[map"), ("maps.md", "Keys")],
    "reaction": [("chemistry.md", "`[reaction")],
    "receptors": [("statistics.md", "`[receptors")],
    "series": [("tables.md", "Series")],
    "statistic": [("statistics.md", "`[statistic")],
    "view": [("pictures.md", "`[view")],
}


def list_keys():
    """For each section, the default and the choices of each pattern."""
    sections = defaultdict(dict)
    for line in subprocess.check_output(os.environ["WAFT_LIST_KEYS"], text=True).splitlines():
        section, pattern, default, choices = line.split("\t")
        sections[section][pattern] = default, re.findall(r"\w+", choices)
    return sections


SECTIONS = list_keys()


def pattern_of(key, patterns):
    """The manual writes user-chosen names in capitals, and x for any axis."""
    pattern = re.sub(r"\b[xyz](?=_m|$)", "@", re.sub(r"\b[A-Z]+\b", "*", key))
    return pattern if pattern in patterns else re.sub(r"@$", "*", pattern)


@pytest.mark.parametrize("section", SECTIONS)
def test_the_keys_are_those_of_the_program(section):
    keys = SECTIONS[section]
    if list(keys) == ["*"]:  # the user names them
        assert re.search(rf"^## .*`\[{section}\]`", prose("scenario.md"), re.M)
        return
    places = ELSEWHERE.get(section, [("scenario.md", f"`[{section}")])
    text = "".join(part(*place) for place in places)
    # The kinds of boundary, and the colour maps, are described apart from the keys.
    words = set(re.findall(r"`(\w+)", text + part("scenario.md", "`[grid")))
    words |= set(re.findall(r"`(\w+)", prose("pictures.md"))) if section == "view" else set()
    described = set()
    for row in rows(text, "key"):
        patterns = [pattern_of(key, keys) for key in quoted(row["key"])]
        assert set(patterns) <= set(keys), row
        described |= set(patterns)
        if "boundary" in patterns and "..." in row["key"]:
            described |= {pattern for pattern in keys if pattern.startswith("boundary.")}
        defaults = list(dict.fromkeys(keys[p][0] for p in patterns if keys[p][0]))
        if defaults and "default" in row:
            assert row["default"].replace("`", "") == ", ".join(defaults), row
    assert described == set(keys)
    assert {choice for _, choices in keys.values() for choice in choices} <= words


def test_the_commands_and_options_are_those_of_the_program():
    text, manual = waft("--help").stdout, "".join(map(prose, PAGES))
    commands = {quoted(row["command"])[0] for row in rows(prose("command-line.md"), "command")}
    assert {c.split()[1] for c in commands} == set(re.findall(r"^  waft (\w+)", text, re.M))
    flags = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", text, re.M)
    described = {key.split()[0] for row in rows(manual, "option") for key in quoted(row["option"])}
    assert described <= {name for names in flags for name in names}
    assert [flag for short, flag in flags if not {short, flag} & described] == [
        "--help",
        "--version",
    ]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = PAGES[page].parent / (path or page)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target.name).lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"([\w-]+\.md)\)", prose("README.md"))) == set(PAGES) - {"README.md"}


@pytest.mark.parametrize("page", PAGES)
def test_paths_into_the_source_exist(page):
    paths = re.findall(r"`((?:io|solvers|agents|sim|viz|app|tests)/[a-z0-9_./-]*)[` ]", prose(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []
