"""The intents, words and examples in config/everyday/."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from agent.everyday.lexicon import Concepts, Lexicon
from agent.everyday.slots import Slots
from config.files import names_in, read_text, read_toml

OPEN = "open"
"""The label of the examples that need the model."""


@dataclass(frozen=True)
class Intent:
    """One thing that a message may ask for, and the conditions on reading a message as that."""

    name: str
    """A variant, which is a further set of rules for an intent, has that intent's name."""
    run: tuple[str, ...]
    """Command lines with slots. The first that can be filled is run."""
    say: str
    """The key of a sentence, for an intent that runs nothing."""
    needs: tuple[Concepts, ...]
    """A message must have every concept of one of these."""
    forbidden: Concepts
    ignores: frozenset[str]
    strict: bool
    """Whether what forbids it also keeps it from being offered as a button."""
    label: str
    """Its button's text is `readings.<label>`."""

    @classmethod
    def of(cls, name: str, table: Mapping[str, Any], guarded: Concepts) -> Self:
        def listed(key: str) -> frozenset[str]:
            return frozenset(table.get(key, "").split())

        needs = tuple(frozenset(concepts.split()) for concepts in table["needs"])
        forbidden = guarded.difference(listed("allows"), *needs) | listed("never")
        run, say = tuple(table.get("run", ())), table.get("say", "")
        strict = table.get("strict", "variant_of" in table)
        name = table.get("variant_of", name)
        label = table.get("label", name)
        return cls(name, run, say, needs, forbidden, listed("ignores"), strict, label)

    def is_mentioned(self, said: Concepts) -> bool:
        return any(concepts <= said for concepts in self.needs)

    def admits(self, said: Concepts) -> bool:
        return self.forbidden.isdisjoint(said)

    def line(self, slots: Slots) -> str | None:
        """Its command line, which is empty if it runs nothing. None if the message does not fit."""
        lines = (slots.fill(line, self.ignores) for line in self.run or ("",))
        return next((line for line in lines if line is not None), None)


def tables() -> list[dict[str, Any]]:
    return [read_toml(name) for name in names_in("everyday") if name.endswith(".toml")]


def listed_under(key: str) -> frozenset[str]:
    """The words that any file has under this top-level key."""
    return frozenset(word for table in tables() for word in table.get(key, "").split())


def load_lexicon() -> Lexicon:
    sections = ("words", "numbers", "companies")
    return Lexicon([table.get(section, {}) for table in tables() for section in sections])


def load_intents() -> dict[str, Intent]:
    guarded = listed_under("guarded")
    return {
        name: Intent.of(name, intent, guarded)
        for table in tables()
        for name, intent in table.get("intents", {}).items()
    }


def load_examples() -> Iterator[tuple[str, str]]:
    """Each example's text and intent."""
    for name in names_in("everyday/examples"):
        intent = name.rpartition("/")[2].partition(".")[0]
        lines = read_text(name).splitlines()
        yield from ((line, intent) for line in lines if line and not line.startswith("#"))
