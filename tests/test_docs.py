"""Every example in the docstrings and the manual runs, and prints what it shows."""

import doctest
import re

import numpy as np
import pytest

import fastrand as fr
from tests.support.process import ROOT

SOURCES = [path for path in sorted((ROOT / "fastrand").rglob("*.py")) if ">>> " in path.read_text("utf-8")]
PAGES = [
    path
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```pycon" in path.read_text("utf-8")
]


def check(text, name, names):
    test = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
    report = []
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(
        test, out=report.append
    )
    assert tried and not failed, "".join(report)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_docstrings(path):
    for docstring in re.findall(r'"""(.*?)"""', path.read_text("utf-8"), re.S):
        if ">>> " in docstring:
            check(docstring, path.name, {"__name__": "example", "np": np, "fr": fr})


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_pages(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(
        "\n".join(re.findall(r"```pycon\n(.*?)```", path.read_text("utf-8"), re.S)), path.name, {"__name__": "example"}
    )
