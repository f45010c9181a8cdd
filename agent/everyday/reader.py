"""Decides what a plain message asks for.

A classifier proposes the intent, and that intent's rules may refuse it: the message must have the
concepts that it needs and none that it forbids, few unknown words, and no name or figure left over.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from agent.everyday.classifier import Classifier
from agent.everyday.intents import OPEN, Intent, load_examples, load_intents, load_lexicon
from agent.everyday.lexicon import loose_key
from agent.everyday.name_finder import NameFinder
from agent.everyday.slots import Slots, takes_a_name
from agent.everyday.terms import Term, clauses, read_terms
from market.symbols.names import Names

LONGEST = 200
_LEAST_CHANCE = 0.3
_LEAST_LEAD = 1.5
"""Over the model and the other readings that the rules allow, taken together."""
_MOST_UNKNOWN = 3
_FIGURES = frozenset(["name", "number", "date", "fiscal_year", "odd_number"])
_EMPTY = frozenset(["filler", "comma", "question", "show", "of", "and"])
_MANNERS = ("hello", "thanks")
_ASKING = frozenset(["show", "what", "which", "when", "how_much", "how_to", "tell_me"])


@dataclass(frozen=True)
class Reading:
    """An intent, and the command line that carries it out for this message."""

    intent: Intent
    line: str


class Reader:
    """Reads messages by the words, intents and examples that it was built from."""

    def __init__(self, examples: Iterable[tuple[str, str]]) -> None:
        self.intents = load_intents()
        self._lexicon = load_lexicon()
        read = [(read_terms(text, self._lexicon, None), intent) for text, intent in examples]
        self._seen = {loose_key(term.text) for terms, _ in read for term in terms}
        self._classifier = Classifier([(self._features(terms), intent) for terms, intent in read])
        self._finder: NameFinder | None = None

    def terms(self, text: str, names: Names) -> list[Term]:
        """Empty for a message that is too long or too strange to be an everyday one."""
        if len(text) > LONGEST:
            return []
        if self._finder is None or self._finder.names is not names:
            self._finder = NameFinder(names, self._lexicon, self._seen)
        return read_terms(text, self._lexicon, self._finder)

    def read(self, text: str, terms: Sequence[Term], subject: str = "") -> Reading | None:
        """The reading that is safe to act on. The message may be about `subject` unnamed."""
        whole = self._sure_reading(text, terms, subject)
        return None if whole is None or self._asks_for_more(whole, terms) else whole

    def _asks_for_more(self, whole: Reading, terms: Sequence[Term]) -> bool:
        """Whether a clause is a second request, which the reading of the whole would drop."""
        parts = clauses(terms)
        if not parts[1:]:
            return False
        for part in parts:
            said = frozenset(concept for term in part for concept in term.concepts)
            if whole.intent.is_mentioned(said) or _says_to_record(said):
                continue
            if "wishes" in said and said.isdisjoint(_ASKING):  # it gives the reason for asking
                continue
            if _is_a_quick_question(said) and all(term.concepts for term in part):
                return True
            other = self._sure_reading(" ".join(term.text for term in part), part, "")
            if other and (whole.intent.name, other.intent.name) == ("compare", "history"):
                continue  # the end of "compare NABIL and EBL over 6 months"
            if part[1:] and other and other.intent.name not in (*_MANNERS, whole.intent.name):
                return True
        return False

    def _sure_reading(self, text: str, terms: Sequence[Term], subject: str) -> Reading | None:
        slots = Slots(text, terms, subject)
        allowed = _readings(slots, (i for i in self.intents.values() if i.admits(slots.concepts)))
        if not allowed:
            return None
        carried = [Term(subject, frozenset(["name"]))] if slots.symbols and not slots.named else []
        chances = self._classifier.probabilities(self._features([*carried, *terms]))
        best, *others = sorted(allowed, key=lambda reading: -chances[reading.intent.name])
        rivals = chances[OPEN] + sum(chances[r.intent.name] for r in others if r.line != best.line)
        sure = chances[best.intent.name] >= max(_LEAST_CHANCE, _LEAST_LEAD * rivals)
        return best if sure and self._knows_enough(best.intent, slots) else None

    def nearest(self, text: str, terms: Sequence[Term]) -> list[Reading]:
        """Every command that the message could stand for, likeliest first.

        What forbids an intent is overlooked, unless the intent is strict.
        """
        chances = self._classifier.probabilities(self._features(terms))
        slots = Slots(text, terms)
        offered = (i for i in self.intents.values() if i.admits(slots.concepts) or not i.strict)
        readings = _readings(slots, (intent for intent in offered if intent.run))
        return sorted(readings, key=lambda reading: -chances[reading.intent.name])

    def _knows_enough(self, intent: Intent, slots: Slots) -> bool:
        """Whether few enough of the message's words are unknown to act on this intent.

        If a company is expected and none was found, none may be unknown: any could be its name.
        """
        terms = slots.terms
        if "unknown_words" in intent.ignores:
            return True
        if not slots.named and any(map(takes_a_name, intent.run)):
            return all(term.concepts for term in terms)
        unknown = sum(not t.concepts and loose_key(t.text) not in self._seen for t in terms)
        if not slots.named and "symbol" not in intent.ignores and "{named?}" in "".join(intent.run):
            return not unknown
        return unknown <= (min(_MOST_UNKNOWN, (len(terms) + 1) // 3) if terms[2:] else 0)

    def _features(self, terms: Sequence[Term]) -> list[str]:
        """Its concepts, their neighbouring pairs, its words, and the intents whose rules fit."""
        concepts = [concept for term in terms for concept in sorted(term.concepts)]
        said = frozenset(concepts)
        words = [loose_key(term.text) for term in terms if not term.concepts & _FIGURES]
        telling = ["^", *(concept for concept in concepts if concept not in _EMPTY), "$"]
        fitting = [i for i in self.intents.values() if i.is_mentioned(said) and i.admits(said)]
        features = [
            "always",
            f"names:{min(concepts.count('name'), 2)}",
            f"numbers:{min(concepts.count('number'), 2)}",
            *(f"concept:{concept}" for concept in concepts),
            *(f"pair:{first} {second}" for first, second in pairwise(telling)),
            *(f"word:{word}" for word in words),
            *(f"fits:{intent.name}" for intent in fitting),
        ]
        return list(dict.fromkeys(features))


def _says_to_record(said: frozenset[str]) -> bool:
    """Whether a clause is like "put it in my portfolio", and so belongs to the trade beside it."""
    return bool(said & {"record", "portfolio"}) and said.isdisjoint({*_ASKING, "number"})


def _is_a_quick_question(said: frozenset[str]) -> bool:
    """Whether a clause asks for a price or for the market, which no intent stands for."""
    is_about_prices = said & {"nepse", "market"} or said >= {"name", "rate"}
    asks = is_about_prices and said & _ASKING and "number" not in said
    return bool(asks) or said - _EMPTY == {"rate"}


def _readings(slots: Slots, intents: Iterable[Intent]) -> list[Reading]:
    return [
        Reading(intent, line)
        for intent in intents
        if intent.is_mentioned(slots.concepts) and (line := intent.line(slots)) is not None
    ]


@cache
def reader() -> Reader:
    """Its first call trains the classifier, so make that one off the event loop."""
    return Reader(load_examples())
