"""Real data that is kept beside the checkout, because it may not be redistributed."""

import json
import os
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"


def require(present, what):
    """Skips without it, except where every test has been asked for."""
    if not present:
        (pytest.fail if os.environ.get("MITRA_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")


def shared(name):
    require((DATA / name).exists(), f"../shared/data/{name}")
    return DATA / name


def shared_json(name):
    return json.loads(shared(name).read_text(encoding="utf-8"))
