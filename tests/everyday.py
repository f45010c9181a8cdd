"""Scores the reading of everyday messages: `python -m tests.everyday FILE`.

Each line of the file is a JSON object with `text`, `lang`, `intent` and `symbols`, and with `side`,
`quantity`, `price` or `value` where they apply. Messages are read on the real list of companies,
in the router's order. A question about which company was meant counts as passed on.
With `--methods` after the file, it scores the rules and the classifier each alone.
"""

import json
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

from agent.everyday.intents import OPEN, load_examples
from agent.everyday.reader import Reader, Reading, reader
from agent.everyday.slots import Slots
from agent.parsing.quick_questions import read_question
from tests.market.listed import real_names

RIGHT, PASSED_ON, MISREAD = "right", "passed on", "misread"
_LABELS = {
    "cost_to_buy": ("cost", "buy"),
    "cost_to_sell": ("cost", "sell"),
    "record_buy": ("record", "buy"),
    "record_sale": ("record", "sell"),
    "fundamentals": ("compare", None),
    "guide": ("howto", None),
    **dict.fromkeys(("hello", "help", "thanks"), ("greeting", None)),
}


def load(path):
    return [
        json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines() if line
    ]


def judge(message, using=None):
    """The verdict, and what code would have run."""
    text, names, using = message["text"], real_names(), using or reader()
    if quick := read_question(text, names):
        tool = quick.calls[0][0]  # the market's card says whether it is open
        fits = (message["intent"], tool) == ("calendar", "get_market_summary")
        return RIGHT if fits else MISREAD, tool
    terms = using.terms(text, names)
    reading = using.read(text, terms)
    if reading is None:
        return PASSED_ON, ""
    shown, slots = reading.line or reading.intent.name, Slots(text, terms)
    intent, side = _LABELS.get(reading.intent.name, (reading.intent.name, None))
    if intent != message["intent"] or side != message.get("side", side):
        return MISREAD, shown
    if not all(map(names.symbol, slots.named)):
        return PASSED_ON, shown
    figures = slots.trade if side else {}
    if intent == "alert":
        figures = {"value": reading.line.split()[-1]}
    same_figures = all(
        _number(figures.get(key)) == _number(message[key])
        for key in ("quantity", "price", "value")
        if key in message
    )
    invented = "quantity" in message and "price" in figures and "price" not in message
    takes_names = intent not in ("portfolio", "howto", "ipo", "watchlist", "deadlines")
    named = {name.upper() for name in slots.named}  # an issuer stays as it was typed
    same_names = not takes_names or named == {*message["symbols"]} - {"NEPSE"}
    return RIGHT if same_figures and same_names and not invented else MISREAD, shown


def _number(value):
    return None if value is None else Decimal(str(value))


def shares(messages, verdicts):
    """The share of everyday messages that were right, and of all messages that were misread."""
    everyday = sum(message["intent"] != "open" for message in messages)
    return verdicts.count(RIGHT) / max(everyday, 1), verdicts.count(MISREAD) / len(messages)


def report(messages, using=None):
    judged = [(message, *judge(message, using)) for message in messages]
    lines = [
        f"{verdict:9} {m['intent']:10} {m['text']}{f'  ->  {shown}' if shown else ''}"
        for m, verdict, shown in sorted(judged, key=lambda row: (row[1], row[0]["intent"]))
        if verdict == MISREAD or (verdict == PASSED_ON and m["intent"] != "open")
    ]
    for language in (*sorted({message["lang"] for message in messages}), "all"):
        rows = [(m, verdict) for m, verdict, _ in judged if language in (m["lang"], "all")]
        count = Counter(verdict for _, verdict in rows)
        right, misread = shares(*zip(*rows, strict=True))
        is_open = sum(m["intent"] == "open" and verdict == PASSED_ON for m, verdict in rows)
        lines.append(
            f"{language:8} right {count[RIGHT]} ({right:.1%} of everyday ones), "
            f"passed on {count[PASSED_ON]} ({is_open} of them open), "
            f"misread {count[MISREAD]} ({misread:.1%} of {len(rows)})"
        )
    return "\n".join(lines)


class _RulesAlone(Reader):
    """Acts when the rules allow exactly one reading."""

    def _sure_reading(self, text, terms, subject):
        slots = Slots(text, terms, subject)
        allowed = [
            Reading(intent, line)
            for intent in self.intents.values()
            if intent.is_mentioned(slots.concepts) and intent.admits(slots.concepts)
            if (line := intent.line(slots)) is not None
        ]
        is_sure = len(allowed) == 1 and self._knows_enough(allowed[0].intent, slots)
        return allowed[0] if is_sure else None


def _classifier_alone(message):
    """It fills no command line, so only the intent is judged."""
    terms = reader().terms(message["text"], real_names())
    chances = reader()._classifier.probabilities(reader()._features(terms))
    likeliest = max(chances, key=chances.get)
    if likeliest == OPEN or not terms:
        return PASSED_ON
    return RIGHT if _LABELS.get(likeliest, [likeliest])[0] == message["intent"] else MISREAD


def methods(messages):
    rules = _RulesAlone(load_examples())
    verdicts = {
        "both": [judge(message)[0] for message in messages],
        "rules": [judge(message, rules)[0] for message in messages],
        "classifier": [_classifier_alone(message) for message in messages],
    }
    return "\n".join(
        "{:10} right {:.1%}, misread {:.1%}".format(method, *shares(messages, each))
        for method, each in verdicts.items()
    )


if __name__ == "__main__":
    score = methods if "--methods" in sys.argv[2:] else report
    sys.stdout.write(score(load(sys.argv[1])) + "\n")
