"""conftest.py: runs each test in an empty folder."""

import pytest

pytest.register_assert_rewrite("exporting", "program")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
