"""Measures the figure check on answers that are true, and on the same with one figure altered."""

import re
import tomllib
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from random import Random

import pytest

from agent.figures.check import judge
from agent.figures.evidence import facts_in, gather
from messaging.words import grouped
from tests.portfolio.books import RULES
from tools.registry import TOOLS
from tools.results import dumps

TEMPLATES = tomllib.loads(Path(__file__).with_name("answers.toml").read_text(encoding="utf-8"))
FIELD = re.compile(r"\{(\w)\.(\w+):(\w)\}")
SCALES = {"en": ("thousand", "lakh", "crore", "arba"), "ne": ("हजार", "लाख", "करोड", "अर्ब")}
SCALES["ne-Latn"] = ("hajar", "lakh", "karod", "arba")
DEVANAGARI = str.maketrans("0123456789", "०१२३४५६७८९")


def written(value, how, language):
    value, unit = abs(Decimal(str(value))), ""
    for power, name in zip((3, 5, 7, 9), SCALES[language], strict=True):
        if how == "L" and value >= 10**power:
            scaled, unit = value.scaleb(-power), f" {name}"
    places = {"r": 0, "1": 1, "L": 2}.get(how)
    if places is not None:
        value = (scaled if unit else value).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    return grouped(value, 0) + unit


def altered(text, chance):
    """One digit changed, two swapped, or the point moved, as a model gets a figure wrong."""
    number, space, unit = text.partition(" ")
    while True:
        letters = list(number)
        digits = [n for n, letter in enumerate(letters) if letter.isdigit()]
        at, how = chance.randrange(len(digits)), chance.choice(["digit", "digit", "swap", "point"])
        if how == "digit":
            letters[digits[at]] = str(chance.randrange(10))
        elif how == "swap":
            letters[digits[at]], letters[digits[at - 1]] = (
                letters[digits[at - 1]],
                letters[digits[at]],
            )
        value = Decimal("".join(letters).replace(",", "")) * (
            chance.choice([10, Decimal("0.1")]) if how == "point" else 1
        )
        if value != Decimal(number.replace(",", "")):
            return grouped(value, len(number.partition(".")[2])) + space + unit


async def conversation_about(session, symbol, quantity):
    """Five tools' results at once, so that a wrong figure has many right ones to be taken for."""
    wanted = {"p": "get_stock_price", "c": "get_company_profile", "h": "get_price_history"}
    calls = {key: (name, {"symbol": symbol}) for key, name in wanted.items()}
    calls["m"] = ("get_market_summary", {})
    words = [
        {"type": "text", "text": text} for text in ("<context>{}</context>", f"{quantity} {symbol}")
    ]
    messages, results = [{"role": "user", "content": words}], {}
    for key in "pchmt":
        name, arguments = calls.get(key) or (
            "calculate_trade",
            {"side": "buy", "quantity": quantity, "price": results["p"]["price"]},
        )
        results[key] = (await session.call(name, arguments))[0].payload
        use = {"type": "tool_use", "id": key, "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": key, "content": dumps(results[key])}
        messages += ({"role": "assistant", "content": [use]}, {"role": "user", "content": [result]})
    return results, gather(messages, TOOLS, facts_in(RULES.model_dump()))


def fill(template, texts, price):
    remaining = iter(texts)
    return FIELD.sub(lambda _: next(remaining), template).format(**price)


@pytest.mark.usefixtures("real_market")
async def test_altered_figures_are_stopped_and_true_answers_are_not(program):
    chance, held_up, let_through, total = Random(6), [], [], 0
    old_enough = "SELECT symbol FROM prices WHERE symbol NOT LIKE '^%' GROUP BY 1"
    old_enough += " HAVING count(*) > 500 AND max(day) = '2026-08-21'"
    async with program.terminal() as session:
        for (symbol,) in chance.sample(program.sql(old_enough), 40):
            results, evidence = await conversation_about(session, symbol, chance.randrange(11, 900))
            for language, templates in TEMPLATES.items():
                for template in templates:
                    texts = [
                        written(results[k][name], how, language)
                        for k, name, how in FIELD.findall(template)
                    ]
                    wrong, at = list(texts), chance.randrange(len(texts))
                    wrong[at] = altered(wrong[at], chance)
                    digits = DEVANAGARI if language == "ne" and chance.random() < 0.7 else {}
                    true, false = (
                        fill(template, [t.translate(digits) for t in ts], results["p"])
                        for ts in (texts, wrong)
                    )
                    total += 1
                    held_up += [true] * bool(judge(true, evidence).unsupported)
                    let_through += [(texts[at], wrong[at], false)] * (
                        not judge(false, evidence).unsupported
                    )

    print(f"{total} answers: {len(held_up)} held up, {len(let_through)} let through")  # noqa: T201
    assert total == 1200
    assert len(held_up) <= total / 100, held_up
    assert len(let_through) <= total / 100, let_through
