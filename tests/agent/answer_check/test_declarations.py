"""Every figure that the model can be given says what it means."""

from decimal import Decimal
from typing import get_args

import pytest

from agent.answer_check.matching import MEASURES
from market.facts import UNDECLARED
from market.symbols.indices import INDICES
from messaging.words import LANGUAGES, Words
from tools.registry import TOOLS
from tools.runtime.result_facts import declarations, result_types, subject_named


def is_numeric(annotation):
    return annotation in (int, Decimal) or any(map(is_numeric, get_args(annotation)))


def fields_of(models):
    for model in models:
        for name, (measure, rows) in declarations((model,)).items():
            yield f"{model.__name__}.{name}", model.model_fields[name].annotation, measure
            yield from fields_of(rows)


@pytest.mark.parametrize("tool", [t for t in TOOLS.values() if t.offered], ids=lambda t: t.name)
def test_each_number_in_a_result_has_a_known_measure(tool):
    fields = list(fields_of(result_types(tool)))

    assert fields or tool.risk.writes
    assert [
        name for name, kind, measure in fields if is_numeric(kind) and measure is UNDECLARED
    ] == []
    assert {measure.name for _, _, measure in fields} <= {"", *MEASURES}


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_index_is_known_by_the_name_that_results_give_it(language):
    assert [subject_named(Words(language)(f"indices.{name}")) for name in INDICES] == [*INDICES]
