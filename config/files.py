"""Reads the data files that are installed beside this module."""

import tomllib
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any


def read_text(name: str) -> str:
    return files("config").joinpath(name).read_text(encoding="utf-8")


def names_in(folder: str) -> list[str]:
    return sorted(f"{folder}/{file.name}" for file in files("config").joinpath(folder).iterdir())


@cache
def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(read_text(name), parse_float=Decimal)
