"""Splits a message into terms: names, numbers, periods, and words with their concepts."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby

import regex

from agent.everyday.lexicon import Concepts, Lexicon, split_postposition
from agent.everyday.name_finder import LONGEST_NAME, NameFinder
from agent.parsing.command_values import LATIN_DIGITS, read_number
from config.files import read_toml

_UNSPOKEN = regex.compile(r"['’]s\b|['’\u200c\u200d\ufe0f]|/-", regex.IGNORECASE)
_VERSUS = regex.compile(r"\bv/s\b", regex.IGNORECASE)
_TOKEN = regex.compile(
    r"""\{name\} | \d{1,4} (?:[-/]\d{1,4}){1,2} | \d [\d,.]{0,20}
      | (?i:rs|npr) (?=\d) | [A-Za-z] [A-Za-z\d]*+ | [\p{L}\p{M}]++
      | [@%&+<>,/?$₹€£] | (?<!\S)-(?=\d)
    """,
    regex.VERBOSE,
)
_DATE = regex.compile(r"\d{4}[-/]\d\d?[-/]\d\d?")
_FISCAL_YEAR = regex.compile(r"(?:20|0)?[78]\d[-/](?:20|0)?[78]\d")
_POSSESSIVE = ("ko", "को")
_NEVER_AN_OWNER = frozenset(
    "name number date fiscal_year odd_number others my i you filler today now yesterday tomorrow "  # noqa: SIM905
    "week month year last_year total account".split()
)
_PERIOD_UNITS = {"day": "d", "week": "w", "month": "m", "year": "y"}
_OF = regex.compile(r"(?<=..)(?:ko|को)$")
_YEAR = regex.compile(r"199\d|20[0-35-8]\d")
"""A year of the exchange's lifetime, in either calendar."""
_IN = regex.compile(r"(?<=..)मा$")
_IPO_EVENTS = frozenset(["did_apply", "was_allotted", "not_allotted"])
_PLACES = frozenset(read_toml("everyday/ipo_checklist.toml")["places_to_apply"].split())
_MARKS = {",": "comma", "/": "comma", "?": "question", "-": "odd_number", "{name}": "name"}


@dataclass(frozen=True)
class Term:
    """A word, phrase, name or figure of a message. An unknown word has no concepts."""

    text: str
    concepts: Concepts
    value: str = ""
    """A name's symbol, a number's digits or a period such as 6m, as a command takes it."""


def _term(text: str, concept: str, value: str = "") -> Term:
    return Term(text, frozenset([concept]), value)


def read_terms(text: str, lexicon: Lexicon, finder: NameFinder | None) -> list[Term]:
    """An example needs no finder, since its names are already marked."""
    plain = unicodedata.normalize("NFC", text).translate(LATIN_DIGITS)
    typed = _TOKEN.findall(_VERSUS.sub("vs", _UNSPOKEN.sub("", plain)))
    if len(typed) > 2 and plain.isupper():  # capitals then mark no symbol
        typed = [token.casefold() for token in typed]
    if finder and finder.is_too_strange(typed):
        return []
    terms: list[Term] = []
    words: list[str] = []
    at = 0
    while at < len(typed):
        if finder and (found := finder.at_start(typed[at : at + LONGEST_NAME])):
            length, value, ending = found
            name = _term(" ".join(typed[at : at + length]), "name", value)
            terms += [*_words(words, lexicon), name]
            words, at = [ending] if ending else [], at + length
        else:
            words += lexicon.parts(typed[at].casefold())
            at += 1
    terms += _words(words, lexicon)
    terms = _with_owner(terms, lexicon)
    return _with_issuer(_with_people(_with_periods(_with_years(_with_whole_numbers(terms)))))


def clauses(terms: Sequence[Term]) -> list[list[Term]]:
    """The runs of terms between commas, question marks and words for "and"."""
    runs = groupby(terms, key=lambda term: bool(term.concepts & {"and", "comma", "question"}))
    return [list(run) for is_a_joint, run in runs if not is_a_joint]


def _words(words: Sequence[str], lexicon: Lexicon) -> Iterator[Term]:
    at = 0
    while at < len(words):
        word = words[at]
        length, concepts = lexicon.phrase([w for w in words[at : at + 5] if w != "/"])
        if length and word != "/":
            length += words[at : at + length].count("/")  # P/E
            yield Term(" ".join(words[at : at + length]), concepts)
        elif word == "?" and at + 1 < len(words) and "and" in lexicon.concepts(words[at + 1]):
            yield _term(word, "also")  # a second question follows
        elif word in _MARKS:
            yield _term(word, _MARKS[word])
        elif word[0].isdigit():
            yield _figure(word.rstrip(".,"))
        else:
            concepts = lexicon.concepts(word) or lexicon.guess(word)
            number = next(filter(str.isdigit, concepts), None)
            yield _term(word, "number", number) if number else Term(word, concepts)
        at += length if length and word != "/" else 1


def _figure(text: str) -> Term:
    if (number := read_number(text)) is not None:
        return _term(text, "number", str(number))
    if _DATE.fullmatch(text):
        return _term(text, "date", text)
    return _term(text, "fiscal_year" if _FISCAL_YEAR.fullmatch(text) else "odd_number", text)


def _with_whole_numbers(terms: Sequence[Term]) -> list[Term]:
    """Joins "5 saya". Any other run of number words, such as "twenty five", is left unread."""
    joined: list[Term] = []
    for term in terms:
        if not (joined and "number" in term.concepts & joined[-1].concepts):
            joined.append(term)
        elif term.text.isalpha() or not term.text.isascii():
            first = joined.pop()
            value = str(Decimal(first.value) * Decimal(term.value))
            is_scale = Decimal(term.value) >= 100 > Decimal(first.value)
            joined.append(_term(term.text, "number" if is_scale else "odd_number", value))
        elif joined[-1].text[0].isdigit():
            joined.append(term)
        else:
            joined[-1] = _term(term.text, "odd_number")
    return joined


def _with_years(terms: Sequence[Term]) -> list[Term]:
    """Marks a number as a calendar year where the words around it rule out a price or a count."""
    marked: list[Term] = []
    for at, term in enumerate(terms):
        if "year" in term.concepts and marked and "calendar_year" in marked[-1].concepts:
            marked[-1] = replace(marked[-1], concepts=marked[-1].concepts | term.concepts)
        elif "number" in term.concepts and _YEAR.fullmatch(term.text) and _is_a_year(terms, at):
            marked.append(replace(term, concepts=term.concepts | {"calendar_year"}))
        else:
            marked.append(term)
    return marked


def _is_a_year(terms: Sequence[Term], at: int) -> bool:
    """As in "2072 sal", "in 2019" and "2019 ma kineko NICA". "2019 ma kine" gives a price."""
    before = terms[at - 1] if at else _term("", "filler")
    after = [term.concepts for term in terms[at + 1 : at + 4]] + [frozenset[str]()] * 3
    if before.concepts & {"rupees", "at", "rate", "wacc"} or after[0] & {"units", "rupees", "name"}:
        return False
    if "year" in after[0] or before.text == "in":
        return True
    is_a_participle = "bought" in after[1] and terms[at + 2].text.endswith(_POSSESSIVE)
    describes_shares = is_a_participle and "name" in after[2]
    has_no_price = any("cost_unknown" in term.concepts for term in terms)
    return "in" in after[0] and (describes_shares or has_no_price)


def _with_periods(terms: Sequence[Term]) -> list[Term]:
    joined: list[Term] = []
    for term in terms:
        unit = next((_PERIOD_UNITS[c] for c in term.concepts if c in _PERIOD_UNITS), None)
        before = joined[-1] if joined and "calendar_year" not in term.concepts else None
        if unit and before and ("number" in before.concepts or before.text in ("one", "छ", "cha")):
            count = before.value or ("1" if before.text == "one" else "6")  # छ is also "is"
            joined[-1] = Term(term.text, term.concepts | {"period"}, count + unit)
        else:
            joined.append(term)
    return joined


def _with_people(terms: Sequence[Term]) -> list[Term]:
    """An unknown word that does something, as in "Hari le" and "Hari bought", is someone else."""
    marked = list(terms)
    for at, term in enumerate(terms):
        after = terms[at + 1].concepts if at + 1 < len(terms) else frozenset()
        acts = "by" in after or term.text.endswith("ले") or (at == 0 and after & {"bought", "sold"})
        if acts and not term.concepts:
            marked[at] = _term(term.text, "others")
    return marked


def _with_owner(terms: Sequence[Term], lexicon: Lexicon) -> list[Term]:
    """In "Sita ko portfolio", a word that is not listed is a person, whatever it sounds like."""
    marked = list(terms)
    for at in (at for at, term in enumerate(terms) if at and "portfolio" in term.concepts):
        apart = at > 1 and terms[at - 1].text in _POSSESSIVE
        owner = terms[at - 1 - apart]
        name, ending = (owner.text, "ko") if apart else split_postposition(owner.text)
        is_a_word = lexicon.is_listed(owner.text) or owner.concepts & _NEVER_AN_OWNER
        if ending in _POSSESSIVE and not is_a_word:
            marked[at - 1 - apart] = Term(name, frozenset(["others", "relative"]))
    return marked


def _with_issuer(terms: list[Term]) -> list[Term]:
    """In "I applied for Snow Rivers IPO", the words before "IPO" are a name, though not listed.

    With no "IPO", so are those before "ma" in "Snow Rivers ma 10 kitta apply gare".
    """
    said = {concept for term in terms for concept in term.concepts}
    if "question" in said or said.isdisjoint(_IPO_EVENTS):
        return terms
    if "ipo" in said:
        end = next(at for at, term in enumerate(terms) if "ipo" in term.concepts)
    elif "name" not in said and said & {"did_apply", "fell_to", "not_allotted"}:
        end = _end_of_place(terms)
    else:
        return terms
    if not end:
        return terms
    start = end = end - ("of" in terms[end - 1].concepts)
    while start and _may_be_in_a_name(terms[start - 1]):
        start -= 1
    words = terms[start:end]
    if all("sector" in word.concepts for word in words) or words[0].text == "{name}":
        return terms
    name = _OF.sub("", " ".join(word.text for word in words))
    name = name if "ipo" in said else _IN.sub("", name)
    if name in _PLACES:
        return terms
    return [*terms[:start], _term(name, "name", name), *terms[end:]]


def _end_of_place(terms: Sequence[Term]) -> int:
    """Where the first words that are followed by "ma", or end in "मा", stop. 0 if none do."""
    for at, term in enumerate(terms):
        if not term.concepts and _IN.search(term.text):
            return at + 1
        if at and "in" in term.concepts and _may_be_in_a_name(terms[at - 1]):
            return at
    return 0


def _may_be_in_a_name(term: Term) -> bool:
    in_names = term.text in ("limited", "ltd", "company", "power", "लिमिटेड")
    return in_names or not term.concepts or bool(term.concepts & {"name", "sector"})
