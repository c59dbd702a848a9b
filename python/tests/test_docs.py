"""The examples in the manual and in the package's docstring run."""

import doctest
import re
from pathlib import Path

import commute_time
import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", [ROOT / "docs/python.md", *ROOT.glob("README.md")], ids=lambda page: page.name
)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    monkeypatch.chdir(tmp_path)
    examples, names = (
        re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S),
        {"__name__": "__main__"},
    )
    assert examples
    for example in examples:
        exec(compile(example, page.name, "exec"), names)


def test_the_docstring():
    assert doctest.testmod(commute_time) == (0, 3)
