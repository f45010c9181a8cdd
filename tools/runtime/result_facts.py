"""Reads the facts out of a result's JSON, by what the fields of its type declare.

A row's `symbol` (or `index`) is the subject of its figures and of the rows inside it. A type with
no such field may name its subject in a class variable, `subject`. In a dictionary, a key that names
an index is the subject of its value, and one that is a fiscal year is its period.
A `fiscal_year` is the period of its row's figures. A type
whose figures are general knowledge sets the class variable `general`. A row's `broker`, or its
`buyer` and `seller`, are the brokers that its figures belong to. Its `report` is where
its profit, EPS and book value were filed, and its `trade_day` measure dates its other figures.
"""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple, get_args

from pydantic import BaseModel

from market.facts import UNDECLARED, Fact, Measure
from market.symbols.indices import index_named
from tools.definition import Tool
from tools.results import Json

Models = tuple[type[BaseModel], ...]

_FILED = ("company_profit", "eps", "book_value")
_FISCAL_YEAR = re.compile(r"\d{4}[/-]\d{2,4}")
_REPORT = re.compile(r"(\d{4})/\d\d( Q[1-4])?")


class Text(NamedTuple):
    """Words in a result, such as a warning or a headline. They may have figures in them."""

    words: str
    about: Fact
    """What any figure in them is about."""


class Declared(NamedTuple):
    """What a type says of one of its fields."""

    measure: Measure
    rows: Models


_NOT_DECLARED = Declared(UNDECLARED, ())


def facts_in(result: Json, tool: Tool | None, source: str) -> Iterator[Fact | Text]:
    """The figures of an undeclared field, or of an unknown tool, have no measure."""
    about = Fact(Decimal(0), source=source)
    return _of_row(result, result_types(tool) if tool else (), about)


def result_types(tool: Tool) -> Models:
    return _models_in(inspect.get_annotations(tool.function).get("return"))


@cache
def declarations(models: Models) -> dict[str, Declared]:
    """By the name of the field, for all the types that a row may have."""
    return {
        name: Declared(
            next((mark for mark in field.metadata if isinstance(mark, Measure)), UNDECLARED),
            _models_in(field.annotation),
        )
        for model in models
        for name, field in model.model_fields.items()
        if not field.exclude
    }


@cache
def _class_variables(models: Models) -> tuple[str, bool]:
    """Their `subject` and `general`. Pydantic is slow to say that a class has neither."""
    subject = next((getattr(model, "subject", "") for model in models), "")
    return subject, any(getattr(model, "general", False) for model in models)


def subject_named(name: str) -> str:
    """Results name an index in the user's language, or by its code."""
    could_be_index = not name.isupper() or name == "NEPSE" or name.startswith("^")
    index = index_named(name) if could_be_index else None
    return index.name if index else name.upper()


def _models_in(annotation: object) -> Models:
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return (annotation,)
    return tuple(model for part in get_args(annotation) for model in _models_in(part))


def _of_row(row: Json, models: Models, outer: Fact) -> Iterator[Fact | Text]:
    named = next((row[key] for key in ("symbol", "index") if isinstance(row.get(key), str)), "")
    of_the_type, is_general = _class_variables(models)
    declared = declarations(models)
    days = (row.get(name) for name, field in declared.items() if field.measure.name == "trade_day")
    about = outer._replace(
        subject=subject_named(named) if named else of_the_type or outer.subject,
        period=_year_in(str(row.get("fiscal_year") or "")) or outer.period,
        day=_date_in(row.get("date")) if "stale" in row or "price" in row else outer.day,
        stale=row.get("stale", outer.stale) is True,
        general=outer.general or is_general,
        brokers=_brokers_of(row) or outer.brokers,
        traded_on=_date_in(next(days, None)),
    )
    for name, value in row.items():
        if _date_in(name):
            yield from _of_value(name, (), about)
        if value is None or isinstance(value, bool):
            continue
        measure, rows = declared.get(name, _NOT_DECLARED)
        field = about._replace(measure=measure, period=measure.period or about.period)
        if measure.name in _FILED:
            field = field._replace(report=_report_of(row, name))
        yield from _of_value(value, rows, field)


def _year_in(text: str) -> str:
    return f"{text[:4]}/{text[-2:]}" if _FISCAL_YEAR.fullmatch(text) else ""


def _report_of(row: Json, field: str) -> str:
    found = _REPORT.fullmatch(str(row.get("report")))
    if not found:
        return ""
    year = int(found[1]) - field.endswith("_year_before")
    return f"{year}/{(year + 1) % 100:02}{found[2] or ''}"


def _brokers_of(row: Json) -> frozenset[str]:
    numbers = [str(row[k]) for k in ("broker", "buyer", "seller") if isinstance(row.get(k), int)]
    name = str(row.get("broker_name") or row.get("name") or "") if numbers else ""
    return frozenset(filter(None, (*numbers, " ".join(name.casefold().split()[:2]))))


def _of_value(value: object, rows: Models, about: Fact) -> Iterator[Fact | Text]:
    match value:
        case bool() | None:
            pass
        case int() | float():
            measure = about.measure
            if value < 0 and measure.if_negative:
                measure = replace(measure, name=measure.if_negative)
            yield about._replace(value=Decimal(str(value)), measure=measure)
        case str():
            day = _date_in(value)
            yield about._replace(value=day) if day else Text(value, about)
        case list():
            for item in value:
                yield from _of_value(item, rows, about)
        case dict() if rows or about.measure is UNDECLARED:
            yield from _of_row(value, rows, about)
        case dict():
            for key, item in value.items():
                index = index_named(key)
                subject = index.name if index else about.subject
                period = _year_in(key) or about.period
                yield from _of_value(item, (), about._replace(subject=subject, period=period))


def _date_in(value: object) -> date | None:
    """A Bikram Sambat date looks the same, but is decades ahead, and is left as text."""
    if isinstance(value, str) and len(value) == len("2026-08-21") and value < "2050":
        with suppress(ValueError):
            return date.fromisoformat(value)
    return None
