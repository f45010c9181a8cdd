"""Fills the slots of an intent's command line, such as {symbol}, from a message's terms."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

import regex

from agent.everyday import screens, technical
from agent.everyday.terms import Term
from config.files import read_toml
from market.companies.disclosure_search import split_off_topics
from tools.guide.search import search_guide

_SLOT = regex.compile(r"\{(\w++)(\??)\}")
_NAME_SLOTS = {"symbol", "symbols", "subject", "subjects", "peers", "watched"}
_IF_NAMED = {"named", "issue"}
"""The slots that hold a company only if the message itself names one."""
_TECHNICAL_SLOTS = {"indicators", "condition", "screen"}
_ACCOUNT = regex.compile(r"\p{L}[\p{L}\p{M}\d]*+")
_ENDING = regex.compile(r"(?<=.)(?:लाई|को)$")
_AROUND_ACCOUNTS = frozenset(read_toml("everyday/accounts.toml")["around_account_names"].split())
_OWN_RESULTS = ({"yearly", "own_return"}, {"profit", "how_much"})
"""With no company named, these ask about the user's money, and not the company spoken of before."""
_OF_PRICES = frozenset(["history", "rate", "profit", "nepse", "market"])
_NOTHING = Term("", frozenset())


def slots_in(line: str) -> dict[str, bool]:
    """The name of each slot, and whether it may be left empty."""
    return {name: bool(optional) for name, optional in _SLOT.findall(line)}


def takes_a_name(line: str) -> bool:
    return not _NAME_SLOTS.isdisjoint(slots_in(line))


class Slots:
    """The values that one message gives. A slot is empty if absent, and None if unclear."""

    def __init__(self, text: str, terms: Sequence[Term], subject: str = "") -> None:
        """`subject` is the company spoken of before, for a message that names none."""
        self.text, self.all_terms = text, terms
        self.terms = [term for term in terms if not term.concepts & {"comma", "question"}]
        self.concepts = frozenset(concept for term in terms for concept in term.concepts)
        self.named = list(dict.fromkeys(self.values("name")))
        is_own = "it" not in self.concepts and any(own <= self.concepts for own in _OWN_RESULTS)
        self.symbols = self.named or ([subject] if subject and not is_own else [])

    def values(self, concept: str) -> list[str]:
        return [term.value for term in self.terms if concept in term.concepts]

    def fill(self, line: str, ignores: frozenset[str] = frozenset()) -> str | None:
        """None if a slot is unfilled, or the line would drop one of the names or figures."""
        slots = slots_in(line)
        if self.named and not (takes_a_name(line) or _IF_NAMED & {*slots} or "symbol" in ignores):
            return None
        if "numbers" not in ignores and not self._uses_every_figure(set(slots)):
            return None
        drops_a_year = "calendar_year" in self.concepts and not {"fiscal_year", "period"} & {*slots}
        if drops_a_year and ignores.isdisjoint({"numbers", "year"}):
            return None
        values = {name: SLOTS[name](self) for name in slots}
        if any(value is None or not (value or slots[name]) for name, value in values.items()):
            return None
        return " ".join(_SLOT.sub(lambda slot: values[slot[1]] or "", line).split())

    def _uses_every_figure(self, slots: set[str]) -> bool:
        if "odd_number" in self.concepts:
            return False
        if "date" in self.concepts and not slots & {"date", "day"}:
            return False
        if "fiscal_year" in self.concepts and not slots & {"fiscal_year", "period"}:
            return False
        if slots & _TECHNICAL_SLOTS:
            return True  # they check the numbers themselves
        if not any(map(_is_an_amount, self.terms)) or slots & {"level", "fiscal_year", "period"}:
            return True  # each of those slots checks the numbers itself
        return bool(self.trade) and slots >= self.trade.keys()

    @cached_property
    def trade(self) -> dict[str, str]:
        """The quantity, price and WACC. Empty unless every number has one plain meaning."""
        padded = [_NOTHING, _NOTHING, *self.terms, _NOTHING, _NOTHING, _NOTHING]
        found: dict[str, str] = {}
        unmarked: list[str] = []
        for at, term in enumerate(padded):
            if not _is_an_amount(term):
                continue
            role = self._role(padded[at - 2 : at], padded[at + 1 : at + 4])
            if role == "unclear" or role in found:
                return {}
            if role:
                found[role] = term.value
            else:
                unmarked.append(term.value)
        free = [role for role in ("quantity", "price") if role not in found]
        return found | dict(zip(free, unmarked, strict=False)) if len(unmarked) <= len(free) else {}

    def _role(self, before: Sequence[Term], after: Sequence[Term]) -> str:
        """What the words around a number say that it is."""
        earlier, previous = (term.concepts for term in before)
        following, second, third = (term.concepts for term in after)
        lead = earlier if previous & {"rupees", "at", "of"} else previous
        if "units" in following:
            return "quantity"
        if "wacc" in lead:
            return "wacc"
        if "name" in following and "rupees" not in previous and "at" not in previous:
            return ""
        if "bought" in self.concepts and self.concepts & {"sell", "sold"}:
            has_a_verb_after = "in" in following and second & {"bought", "sell", "sold"}
            if "bought" in (second if has_a_verb_after else lead):
                return "wacc"
        a_sum = lead & {"for", "total"} or ("rupees" in following and "of" in second)
        if a_sum and "each" not in following | second | third:  # "10 for 5000" may be the total
            return "unclear"
        if previous & {"at", "rupees", "rate"} or following & {"in", "rupees", "each", "rate"}:
            return "price"
        return "price" if "of" in following and second & {"rate", "each"} else ""


def _is_an_amount(term: Term) -> bool:
    return "number" in term.concepts and "calendar_year" not in term.concepts


def _only(values: Sequence[str]) -> str | None:
    return None if len(values) > 1 else "".join(values)


def _subjects(slots: Slots) -> list[str]:
    """The companies, and the NEPSE index if it is named alone or set beside them."""
    if "nepse" in slots.concepts and (not slots.named or "compare" in slots.concepts):
        return [*slots.named, "NEPSE"]
    return slots.symbols


def _compared(slots: Slots) -> str | None:
    """Two or more. An unknown word in their list may be one more, whose name was not found."""
    for pair in pairwise(slots.all_terms):
        if not all(t.concepts for t in pair) and any(t.concepts & {"and", "comma"} for t in pair):
            return None
    return " vs ".join(_subjects(slots)) if _subjects(slots)[1:] else ""


def _peers(slots: Slots) -> str | None:
    """The companies, if the user says "compare" and nothing of prices or of a period."""
    asks_for_ratios = "compare_verb" in slots.concepts and slots.concepts.isdisjoint(_OF_PRICES)
    return _compared(slots) if asks_for_ratios and _period(slots) == "" else ""


def _period(slots: Slots) -> str | None:
    concepts = slots.concepts
    years = slots.values("number")
    if not all(regex.fullmatch(r"20\d\d", year) for year in years):
        return None
    if stated := [*slots.values("period"), *slots.values("fiscal_year"), *years]:
        return None if years and "since" in concepts else _only(stated)
    if "all_time" in concepts or slots.terms[-1].text == "all":
        return "all"
    if "ytd" in concepts or concepts >= {"this", "year"}:
        return "fytd" if any(term.text in ("fy", "fiscal") for term in slots.terms) else "ytd"
    lengths = {"week": "1w", "month": "1m", "year": "1y", "yearly": "1y", "last_year": "1y"}
    if implied := {length for concept, length in lengths.items() if concept in concepts}:
        return _only(list(implied))
    return None if concepts & {"since", "ago", "today"} else ""


def _lookback(slots: Slots) -> str | None:
    """A period for a command whose default is the latest day. Its numbers are not years."""
    terms = [t for t in slots.all_terms if not t.concepts & {"number", "today"}]
    period = _period(Slots(slots.text, terms)) if terms else ""
    return None if period and _date(slots) else period


def _fiscal_year(slots: Slots) -> str | None:
    years = slots.values("number")
    if slots.values("period") not in ([], ["1y"]) or slots.concepts & {"month", "week"}:
        return None
    if stated := [*slots.values("fiscal_year"), *years]:
        return _only(stated) if all(regex.fullmatch(r"20[78]\d", y) for y in years) else None
    return "last year" if slots.concepts & {"last", "last_year"} else ""


def _date(slots: Slots) -> str | None:
    return _only(slots.values("date") + ["yesterday"] * ("yesterday" in slots.concepts))


def _day(slots: Slots) -> str | None:
    """A date, a day counted from today, or a festival."""
    named = {"yesterday": "yesterday", "tomorrow": "tomorrow", "day_after": "parsi"}
    days = [word for concept, word in named.items() if concept in slots.concepts]
    days += [term.text for term in slots.terms if term.concepts & {"festival", "date"}]
    return days[0] if len(days) == 1 else ""


def _direction(slots: Slots) -> str | None:
    said = [way for way in ("above", "below") if way in slots.concepts]
    implied = {"stop_loss": "below", "target": "above"}
    return _only(said or [way for concept, way in implied.items() if concept in slots.concepts])


def _two_accounts(slots: Slots) -> str | None:
    """As "OLD to NEW". They are the only two words that are not part of the request itself."""
    typed = [word.strip(",.?!।'\"“”") for word in slots.text.casefold().split()]
    left = [_ENDING.sub("", word) for word in typed if word and word not in _AROUND_ACCOUNTS]
    asking = {term.text for term in slots.terms if term.concepts & {"rename", "merge", "account"}}
    names = [word for word in left if word not in asking]
    if len(names) != 2 or not all(map(_ACCOUNT.fullmatch, names)):
        return None
    before_second = typed[: max(at for at, word in enumerate(typed) if word.startswith(names[1]))]
    target_is_first = {"ma", "मा", "खातामा", "khatama"}.intersection(before_second) or any(
        word in ("to", "into") and after == names[0] for word, after in pairwise(typed)
    )
    return None if target_is_first else " to ".join(names)


def _relative(slots: Slots) -> str | None:
    """The one other person in the message, as an account's name."""
    people = [term for term in slots.terms if "others" in term.concepts]
    if len(people) != 1 or "relative" not in people[0].concepts:
        return None
    return _ENDING.sub("", people[0].text.split()[0])


def _account(slots: Slots) -> str | None:
    """As "account NAME", or empty for the user's own. Unclear if it may be several people's."""
    for first, second in pairwise(slots.terms):
        is_a_stranger = not first.concepts and second.text in ("ko", "lai")
        if is_a_stranger or ("for" in first.concepts and not second.concepts):
            return None
    if "others" not in slots.concepts and _is_for_someone(slots.terms):
        return None
    if "others" not in slots.concepts:
        return ""
    if "by" in slots.concepts:  # "buwa le": what another person did, perhaps in their own records
        return None
    is_shared = "and" in slots.concepts or any(
        first.concepts & {"i", "my"} and second.concepts & {"also", "comma"}
        for first, second in pairwise(slots.all_terms)
    )
    relative = _relative(slots)
    return f"account {relative}" if relative and not is_shared else None


def _is_for_someone(terms: Sequence[Term]) -> bool:
    """Whether "ko lagi" follows what may be a person's name, even one that sounds like a word."""
    return any(
        term.text in ("lagi", "लागि") and not {"ipo", "my"} & (earlier.concepts | last.concepts)
        for earlier, last, term in zip([_NOTHING, *terms], terms, terms[1:], strict=False)
    )


def _watched(slots: Slots) -> str | None:
    """What an alert is on: one company, the NEPSE index, or any of the user's holdings."""
    said = slots.concepts
    if not slots.named and "my" in said and said & {"portfolio", "units"}:
        is_the_total = "any" not in said and any(t.text == "portfolio" for t in slots.terms)
        return None if is_the_total else "holdings"
    return _only(_subjects(slots))


def _issue(slots: Slots) -> str | None:
    """The IPO whose checklist is asked for. None if the message names one but asks nothing."""
    asks = slots.concepts & {"which", "who", "question", "whether", "yet_to", "checklist"}
    return _only(slots.named) if asks or not slots.named else None


def _benchmark(slots: Slots) -> str | None:
    """Empty, since a return is always compared with NEPSE's. None if another is asked for."""
    has_a_rival = slots.concepts & {"compare", "beat"}
    return None if has_a_rival and not slots.concepts & {"nepse", "market"} else ""


def _article(slots: Slots) -> str:
    found = search_guide(slots.text)
    return found.articles[0] if found.confident else ""


SLOTS: dict[str, Callable[[Slots], str | None]] = {
    "symbol": lambda slots: _only(slots.symbols),
    "named": lambda slots: _only(slots.named),
    "subject": lambda slots: _only(_subjects(slots)),
    "subjects": lambda slots: " vs ".join(_subjects(slots)),
    "symbols": _compared,
    "peers": _peers,
    "quantity": lambda slots: slots.trade.get("quantity", ""),
    "price": lambda slots: slots.trade.get("price", ""),
    "wacc": lambda slots: f"wacc {slots.trade['wacc']}" if "wacc" in slots.trade else "",
    "level": lambda slots: _only(slots.values("number")),
    "direction": _direction,
    "period": _period,
    "lookback": _lookback,
    "fiscal_year": _fiscal_year,
    "date": _date,
    "day": _day,
    "article": _article,
    "watched": _watched,
    "indicators": lambda slots: technical.indicators(slots.terms),
    "condition": lambda slots: technical.alert_condition(slots.terms),
    "screen": lambda slots: screens.screen(slots.all_terms),
    "topic": lambda slots: split_off_topics(slots.text)[0].strip("?"),
    "relative": _relative,
    "account": _account,
    "issue": _issue,
    "benchmark": _benchmark,
    "two_accounts": _two_accounts,
}
