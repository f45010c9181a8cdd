"""Every file, folder and Python name that the manual mentions exists."""

import pkgutil
import re

import pytest

from tests.manual import ROOT

PAGES = sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))
LAYERS = "agent|bots|config|market|messaging|portfolio|store|tools|users"
FOLDERS = rf"{LAYERS}|benchmarks|compatibility|deploy|docs|tests|\.ci"
PATH = re.compile(rf"(?<![\w/.-])(?:{FOLDERS})/[\w./*-]*(?<!\.)")
PYTHON_NAME = re.compile(rf"`((?:{LAYERS})(?:\.\w+)+)`")
NOT_PYTHON = (".toml", ".json", ".md")


def missing_from(text):
    paths = [path for path in PATH.findall(text) if not any(ROOT.glob(path.rstrip("/")))]
    names = [name for name in PYTHON_NAME.findall(text) if not name.endswith(NOT_PYTHON)]
    return [*paths, *(name for name in names if not can_be_imported(name))]


def can_be_imported(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_names_exists(page):
    assert missing_from(page.read_text(encoding="utf-8")) == []


def test_every_public_name_can_be_imported():
    page = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    table = page.partition("## The public Python surface")[2]
    rows = [re.findall("`(.*?)`", row) for row in re.findall(r"^\| `.*", table, re.MULTILINE)]
    names = [f"{module}.{name}" for module, *names in rows for name in names]

    assert "tools.definition.tool" in names
    assert [name for name in names if not can_be_imported(name)] == []


def test_a_wrong_path_or_name_would_be_caught():
    text = "See `store/database.py`, `store/gone.py`, `market.facts.money` and `market.facts.gone`."

    assert missing_from(text) == ["store/gone.py", "market.facts.gone"]
