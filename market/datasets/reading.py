"""Opens a data set's files, and keeps count of what had to be dropped or mended."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError
from pydantic_core import from_json

from config.problems import describe

Row = TypeVar("Row", bound=BaseModel)
Shape = TypeVar("Shape")


class BadShape(Exception):
    """The file is not what it should be. That must never be read as "there is nothing"."""


@dataclass
class Tally:
    """Counts the rows that an import read, changed, dropped and mended."""

    read: int = 0
    changed: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    mended: Counter[str] = field(default_factory=Counter)

    def count(self, read: int, kept: int) -> None:
        self.read += read
        self.dropped += Counter(duplicate=read - kept)

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.changed += other.changed
        self.dropped += other.dropped
        self.mended += other.mended


def _decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadShape("it is not UTF-8 text") from error


def csv_rows(content: bytes, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its line number, by the names in `columns`."""
    for line, cells in csv_cells(content, columns):
        yield line, dict(zip(columns, cells, strict=True))


def csv_cells(content: bytes, columns: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """As `csv_rows`, but with the cells in the order of `columns`, which is quicker."""
    reader = csv.reader(io.StringIO(_decode(content), newline=""), skipinitialspace=True)
    try:
        lines = (cells for cells in reader if "".join(cells).strip())
        header = [name.strip().casefold() for name in next(lines, [])]
        if missing := [name for name in columns if name.casefold() not in header]:
            raise BadShape(
                f"its first line lacks these comma-separated columns: {', '.join(missing)}"
            )
        positions = [header.index(name.casefold()) for name in columns]
        needed, width = max(positions) + 1, len(header)
        for cells in lines:
            if len(cells) != width and (len(cells) < needed or any(cells[width:])):
                raise BadShape(f"line {reader.line_num} has {len(cells)} cells, not {width}")
            yield reader.line_num, [cells[at].strip() for at in positions]
    except csv.Error as error:
        raise BadShape(f"line {reader.line_num}: {error}") from error


def json_value(content: bytes) -> JsonValue:
    try:
        return cast(JsonValue, from_json(_decode(content)))
    except ValueError as error:
        raise BadShape(f"it is not JSON: {error}") from error


def shaped(value: object, shape: type[Shape]) -> Shape:
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        raise BadShape(describe(error)) from error


def json_rows(content: bytes, shape: type[Row]) -> list[Row]:
    try:
        return TypeAdapter(list[shape]).validate_json(_decode(content))  # type: ignore[valid-type]
    except ValidationError as error:
        raise BadShape(describe(error)) from error
