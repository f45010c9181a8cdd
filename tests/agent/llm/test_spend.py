import pytest

from agent.llm.model import Usage
from agent.llm.spend import microdollars
from config.files import read_toml

KINDS = ("input", "output", "cache_write", "cache_read")


@pytest.mark.parametrize(
    ("model", "microdollars_a_thousand"),
    [
        ("claude-sonnet-5-6", [2000, 10_000, 2500, 100]),
        ("claude-sonnet-5-5", [2000, 10_000, 2500, 100]),
        ("claude-opus-5-5", [4000, 20_000, 5000, 200]),
        ("claude-opus-5", [5000, 25_000, 6250, 500]),
        ("claude-fable-5-1", [10_000, 50_000, 12_500, 250]),
        ("claude-haiku-5-5", [100, 500, 125, 10]),
    ],
)
def test_each_kind_of_token_has_its_models_own_price(model, microdollars_a_thousand):
    costs = [microdollars(model, Usage(**{kind: 1000})) for kind in KINDS]

    assert costs == microdollars_a_thousand
    assert microdollars(model, Usage(1000, 1000, 1000, 1000)) == sum(costs)


def test_a_long_prompt_costs_more_where_the_model_has_such_a_rate():
    short, long = (Usage(input=n, cache_read=99_000, output=1000) for n in (1000, 2000))

    assert microdollars("claude-haiku-5-5", short) == 100 + 990 + 500
    assert microdollars("claude-haiku-5-5", long) == 1000 + 4950 + 2500


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_with_no_listed_price_is_charged_at_the_dearest(kind):
    usage = Usage(**{kind: 1000})
    dearest = max(microdollars(model, usage) for model in read_toml("models.toml")["models"])

    assert microdollars("claude-unheard-of", usage) == dearest
    assert dearest >= {"input": 10_000, "output": 50_000}.get(kind, 1000)
