"""Reads an answer into claims: each figure and date, with what the words around it make it mean."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from agent.answer_check.reading.dates import Period, WrittenDate
from agent.answer_check.reading.figures import Figure
from agent.answer_check.reading.layout import Setting, settings_of
from agent.answer_check.reading.sentences import Clause, Sentence
from agent.answer_check.reading.subjects import Mention, SubjectFinder
from agent.answer_check.reading.vocabulary import Tag
from market.facts import MARKET, PORTFOLIO

Value = TypeVar("Value", Figure, WrittenDate)
_NOTHING: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Passage:
    """A clause in its place in the answer."""

    text: str
    clause: Clause
    sentence: Sentence
    setting: Setting
    named: frozenset[str]
    """The subjects that its sentence has named for certain, up to the end of this clause."""

    @cached_property
    def statement(self) -> frozenset[str]:
        """The tags of its sentence on its own side of any "but", which ends a disclaimer."""
        clauses = self.sentence.clauses
        turns = [clause.start for clause in clauses if "but" in clause.says]
        side = bisect_right(turns, self.clause.start)
        same_side = (c for c in clauses if bisect_right(turns, c.start) == side)
        return frozenset(name for clause in same_side for name in clause.says)


@dataclass(frozen=True)
class Claim(Generic[Value]):
    """One figure or date in a passage."""

    value: Value
    passage: Passage
    subjects: frozenset[str]
    """What it may be about. Empty if nothing says."""
    is_explicit: bool
    """Whether its own clause, row or column names a subject."""
    labels: frozenset[str]
    """The measures that the words right beside it call it."""
    nearby: frozenset[str]
    """The tags between the figures on either side of it."""
    sign: int
    """Whether it is given as a rise (1) or a fall (-1)."""
    period: str
    is_a_condition: bool
    """It stands in the "if" part of its sentence."""
    brokers: frozenset[str] = _NOTHING
    """Those that its sentence gives it to. Empty if nothing says."""
    quarter: str = ""
    """That its sentence gives it to, as "2082/83 Q3" or "Q3". Empty if nothing says."""

    @property
    def is_supposed(self) -> bool:
        return self.passage.setting.supposes


@dataclass(frozen=True)
class Reading:
    """An answer, read into its passages and the claims that they make."""

    sentences: list[Sentence]
    passages: list[Passage]
    figures: list[Claim[Figure]]
    dates: list[Claim[WrittenDate]]


def read_answer(text: str, finder: SubjectFinder) -> Reading:
    reading = Reading([], [], [], [])
    for sentence, mentions, setting in settings_of(text, finder):
        reading.sentences.append(sentence)
        named, carried, waiting = _NOTHING, setting.subjects, _NOTHING
        for clause, in_clause in zip(sentence.clauses, mentions, strict=True):
            certain = _subjects(mention for mention in in_clause if mention.certain)
            named |= certain
            words = text[clause.start : clause.end].strip(" ,;\n")
            passage = Passage(words, clause, sentence, setting, named)
            reading.passages.append(passage)
            if "pronoun" in clause.says and carried:
                carried |= setting.subjects | named
            # In "Your worst loss is Rs 450, in GCIL", the subject comes after its figure.
            later = _NOTHING if named else _subjects(m for each in mentions for m in each)
            for figure in clause.figures:
                column = setting.columns.get(figure.start, _NOTHING)
                own = column or _naming(figure, clause, in_clause)
                sure = column or own & certain
                carried, waiting = (sure | waiting) or carried, _NOTHING
                explicit = sure or own - {MARKET, PORTFOLIO}
                subjects = carried | own | later if carried or explicit else _NOTHING
                reading.figures.append(_claim(figure, passage, in_clause, subjects, bool(explicit)))
            if not clause.figures:
                waiting |= certain  # as in "NABIL and EBL closed at Rs 545 and Rs 737"
            for day in clause.dates:
                subjects = certain or waiting or carried
                reading.dates.append(_claim(day, passage, in_clause, subjects, bool(certain)))
    return reading


def _subjects(mentions: Iterable[Mention]) -> frozenset[str]:
    return frozenset(subject for mention in mentions for subject in mention.subjects)


def _naming(figure: Figure, clause: Clause, mentions: Sequence[Mention]) -> frozenset[str]:
    """The subjects between it and the figure before, and those after it that no other can claim."""
    first, last = _window(figure, clause)
    before = [mention for mention in mentions if first <= mention.start < figure.start]
    after = [mention for mention in mentions if figure.start < mention.start < last]
    names_follow = bool(mentions) and mentions[0].start > clause.figures[0].start
    in_order = "respectively" in clause.says
    return _subjects(
        mentions if in_order else before + after * (last == clause.end or names_follow)
    )


def _window(value: Figure | WrittenDate, clause: Clause) -> tuple[int, int]:
    """From the end of the one of its kind before it to the start of the one after it."""
    others = clause.figures if isinstance(value, Figure) else clause.dates
    return (
        max((f.end for f in others if f.end <= value.start), default=clause.start),
        min((f.start for f in others if f.start >= value.end), default=clause.end),
    )


def _claim(
    value: Value,
    passage: Passage,
    mentions: Sequence[Mention],
    subjects: frozenset[str],
    is_explicit: bool,
) -> Claim[Value]:
    clause, setting = passage.clause, passage.setting
    first, last = _window(value, clause)
    nearby = frozenset(tag.name for tag in clause.tags if tag.end > first and tag.start < last)
    periods = [period for period in clause.periods if period.name]
    years = [p for each in passage.sentence.clauses for p in each.periods if "/" in p.name]
    if not periods and len(years) == 1 and years[0].start < value.start:
        periods = years if not clause.says & {"another_time", "from"} else []
    if len(periods) > 1:
        periods = [period for period in periods if first <= period.start < value.start][-1:]
    before = _clause_before(passage)
    if before and not periods and not passage.sentence.says & {"change", "today"}:
        periods = [p for p in before.periods if p.name == "52"]  # "52-week high X and low Y"
    # In "It rose this week, by Rs 7.90", the direction is in the clause before.
    moved = before and not before.figures and before.says & {"rose", "fell"} and not mentions
    around = (clause.says, setting.heading, before.says if before and moved else _NOTHING)
    written = value.sign if isinstance(value, Figure) else 0
    labelled = clause.figures[0] if setting.is_a_row and isinstance(value, Figure) else value
    return Claim(
        value,
        passage,
        subjects,
        is_explicit,
        labels=frozenset(_labels(labelled, clause, mentions)),
        nearby=nearby,
        sign=written or _sign(_touching(value, clause), nearby, *around),
        period=periods[0].name if periods else "",
        is_a_condition=_is_a_condition(value.start, passage),
    )


def _clause_before(passage: Passage) -> Clause | None:
    clauses = passage.sentence.clauses
    at = bisect_left(clauses, passage.clause.start, key=lambda clause: clause.start)
    return clauses[at - 1] if at else None


def _touching(value: Figure | WrittenDate, clause: Clause) -> frozenset[str]:
    """The tags of the words on either side of it, and any "not" in its clause."""
    edges = {value.end + 1, value.start - 1}
    touching = (tag for tag in clause.tags if edges & {tag.start, tag.end})
    return frozenset(tag.name for tag in touching) | (clause.says & {"negation"})


def _sign(*nearest_first: frozenset[str]) -> int:
    """Rise or fall, by the nearest words for either. With both, or a "not", it is unknown."""
    for tags in nearest_first:
        if tags & {"rise", "fall"}:
            return 0 if "negation" in tags else ("rise" in tags) - ("fall" in tags)
    return int("earned" in nearest_first[1] and "negation" not in nearest_first[0])


def _labels(
    value: Figure | WrittenDate, clause: Clause, mentions: Sequence[Mention]
) -> Iterator[str]:
    """A label may stand apart from its figure by words such as "is", a subject or a date."""
    fillers = [tag for tag in clause.tags if tag.name == "filler"]
    others: list[Tag | Mention | Period | WrittenDate] = [*fillers, *mentions, *clause.periods]
    skipped = [(each.start, each.end) for each in (*others, *clause.dates) if each != value]
    taken = _labels_after_figures(clause)
    for word in reversed([word for word in clause.words if word.end <= value.start][-12:]):
        found = [tag for tag in _of_side(clause, ":before") if tag.end == word.end]
        yield from (tag.name.removesuffix(":before") for tag in found if tag.start not in taken)
        if found or not any(start <= word.start < end for start, end in skipped):
            break
    for word in [word for word in clause.words if word.start >= value.end][:1]:
        found = [tag for tag in _of_side(clause, ":after") if tag.start == word.start]
        if not _opens_a_breakdown(word.start, clause):
            yield from (tag.name.removesuffix(":after") for tag in found)


def _labels_after_figures(clause: Clause) -> set[int]:
    """Where they start. In "6% bonus 14% cash", the bonus belongs to the figure before it."""
    ends = {figure.end + gap for figure in clause.figures for gap in range(4)}
    starts = {tag.start for tag in _of_side(clause, ":after")} & ends
    return {start for start in starts if not _opens_a_breakdown(start, clause)}


def _opens_a_breakdown(start: int, clause: Clause) -> bool:
    """In "20% (bonus 6%, cash 14%)", the bonus belongs to the figure after it."""
    at = start - clause.start
    if not clause.text.endswith("(", 0, at):
        return False
    closes = clause.text.find(")", at)
    end = clause.end if closes < 0 else clause.start + closes
    return any(start < figure.start < end for figure in clause.figures)


def _of_side(clause: Clause, side: str) -> Iterator[Tag]:
    return (tag for tag in clause.tags if tag.name.endswith(side))


def _is_a_condition(position: int, passage: Passage) -> bool:
    """English opens a condition with "if". Nepali closes one with भने."""
    for clause in passage.sentence.clauses:
        for tag in clause.tags:
            if tag.name == "then" and tag.end > position:
                return True
            joined = clause is passage.clause or "and" in passage.clause.says
            if tag.name == "if" and tag.start < position and joined:
                return True
    return False
