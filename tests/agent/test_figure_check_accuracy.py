"""Measures the figure check on answers that are true, and on the same with one figure altered."""

import re
import tomllib
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from random import Random

import pytest

from agent.figures.check import judge
from agent.figures.evidence import facts_of_the, gather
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
        true = Decimal(number.replace(",", ""))
        if value not in (round(true, -n) for n in range(-4, 4)):  # a rounding of it is still true
            return grouped(value, len(number.partition(".")[2])) + space + unit


async def calls_about(session, symbol, quantity):
    wanted = {"p": "get_stock_price", "c": "get_company_profile", "h": "get_price_history"}
    calls = {key: (name, {"symbol": symbol}) for key, name in wanted.items()}
    calls["m"], results = ("get_market_summary", {}), {}
    for key in "pchmt":
        if key == "t":
            purchase = {"side": "buy", "quantity": quantity, "price": results["p"]["price"]}
            calls[key] = ("calculate_trade", purchase)
        results[key] = (await session.call(*calls[key]))[0].payload
    return calls, results


def evidence_of(question, calls, results, keys):
    words = [{"type": "text", "text": text} for text in ("<context>{}</context>", question)]
    messages = [{"role": "user", "content": words}]
    for key in keys:
        use = {"type": "tool_use", "id": key, "name": calls[key][0], "input": calls[key][1]}
        result = {"type": "tool_result", "tool_use_id": key, "content": dumps(results[key])}
        messages += ({"role": "assistant", "content": [use]}, {"role": "user", "content": [result]})
    return gather(messages, TOOLS, facts_of_the(RULES))


def fill(template, texts, price):
    remaining = iter(texts)
    return FIELD.sub(lambda _: next(remaining), template).format(**price)


def answers(results, chance):
    """Each template filled truly, and with one figure altered; and the tools that it draws on."""
    for language, templates in TEMPLATES.items():
        for template in templates:
            fields = FIELD.findall(template)
            needed = "".join(key for key, _, _ in fields).replace("t", "pt")  # a bill needs a price
            texts = [written(results[key][name], how, language) for key, name, how in fields]
            wrong, at = list(texts), chance.randrange(len(texts))
            wrong[at] = altered(wrong[at], chance)
            digits = DEVANAGARI if language == "ne" and chance.random() < 0.7 else {}
            pair = (
                fill(template, [t.translate(digits) for t in ts], results["p"])
                for ts in (texts, wrong)
            )
            yield *pair, [key for key in "pchmt" if key in needed]


@pytest.mark.usefixtures("real_market")
async def test_altered_figures_are_stopped_and_true_answers_are_not(program):
    chance, counts = Random(2083), Counter()
    traded = "SELECT symbol FROM prices WHERE symbol NOT LIKE '^%' GROUP BY 1"
    traded += " HAVING count(*) > 500 AND max(day) = '2026-08-21'"
    async with program.terminal() as session:
        for (symbol,) in chance.sample(program.sql(traded), 40):
            quantity = chance.randrange(11, 900)
            calls, results = await calls_about(session, symbol, quantity)
            for true, false, needed in answers(results, chance):
                counts["answers"] += 1
                for setting, keys in (("", needed), (" among five tools", "pchmt")):
                    evidence = evidence_of(f"{quantity} {symbol}", calls, results, keys)
                    counts["held up" + setting] += bool(judge(true, evidence).unsupported)
                    counts["let through" + setting] += not judge(false, evidence).unsupported

    print(dict(counts))  # noqa: T201
    assert counts["answers"] == 1200
    assert max(counts["held up"], counts["held up among five tools"], counts["let through"]) <= 12
    assert counts["let through among five tools"] <= 36
