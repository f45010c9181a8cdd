"""Follows an answer's paragraphs, lists and tables, to tell what each sentence takes from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import regex

from agent.answer_check.reading.sentences import Sentence, sentences_in
from agent.answer_check.reading.subjects import Mention, SubjectFinder

_CELL_BREAK = regex.compile(r"\||  ")


@dataclass(frozen=True)
class Setting:
    """The context that a sentence inherits from earlier ones, and from its list or table."""

    subjects: frozenset[str] = frozenset()
    """What it is about, unless it names something else."""
    mentioned: frozenset[str] = frozenset()
    """Every subject that the answer has named, up to the end of this sentence."""
    heading: frozenset[str] = frozenset()
    """The tags of the line that opens its list, or of its table's header."""
    before: frozenset[str] = frozenset()
    """The tags of the sentence before."""
    supposes: bool = False
    """Whether it belongs to an example, which lasts to the end of its paragraph or list."""
    is_a_row: bool = False
    columns: Mapping[int, frozenset[str]] = field(default_factory=dict)
    """In a table with a subject over each column: the subject, by where each figure starts."""


@dataclass
class _Block:
    """A paragraph, with any list or table that it opens."""

    subjects: frozenset[str] = frozenset()
    heading: frozenset[str] = frozenset()
    supposes: bool = False
    header: list[Mention] | None = None


def settings_of(
    text: str, finder: SubjectFinder
) -> Iterator[tuple[Sentence, list[list[Mention]], Setting]]:
    """Each sentence that has words, the subjects that its clauses name, and its setting."""
    block, setting, in_code, opens_more = _Block(), Setting(), False, False
    for sentence in sentences_in(text):
        written = text[sentence.start : sentence.end].strip()
        if written.startswith("```"):
            in_code, block.header = not in_code, None
            continue
        if not sentence.clauses:
            if not written and sentence.opens_a_line and not opens_more:
                block, setting = _Block(), Setting(mentioned=setting.mentioned)
            continue
        mentions = [finder.mentions_in(text, clause) for clause in sentence.clauses]
        named = [mention for each in mentions for mention in each]
        certain = frozenset(s for mention in named if mention.certain for s in mention.subjects)
        is_a_row = in_code or written.startswith("|")
        listed = is_a_row or sentence.is_an_item
        block.supposes |= "supposing" in sentence.says
        setting = replace(
            setting,
            subjects=setting.subjects | block.subjects,
            mentioned=setting.mentioned.union(*(mention.subjects for mention in named)),
            heading=block.heading if listed else frozenset(),
            supposes=block.supposes,
            is_a_row=is_a_row,
            columns=_columns(text, sentence, block.header or []) if is_a_row else {},
        )
        yield sentence, mentions, setting

        opens_more = written.rstrip("*_").endswith(":") or (
            written.startswith(("**", "#")) and not sentence.figures
        )
        if is_a_row and block.header is None:
            block.header = [] if sentence.figures else [m for m in named if m.certain]
            block.heading |= frozenset() if sentence.figures else sentence.says
        elif not listed:
            block.heading = sentence.says if opens_more else frozenset()
            block.subjects = certain or block.subjects if opens_more else block.subjects or certain
        setting = replace(setting, subjects=certain or setting.subjects, before=sentence.says)


def _columns(text: str, row: Sentence, header: Sequence[Mention]) -> dict[int, frozenset[str]]:
    """A cell may hold several figures, as in "8+4%". With a cell missing, there is no telling."""
    if len(header) < 2:
        return {}
    cells = [[figure.start] for figure in row.figures]
    if len(cells) != len(header):
        cells, last = [], row.start
        for figure in row.figures:
            if not cells or _CELL_BREAK.search(text, last, figure.start):
                cells.append([])
            cells[-1].append(figure.start)
            last = figure.end
    if len(cells) != len(header):
        everyone = frozenset(subject for mention in header for subject in mention.subjects)
        return {figure.start: everyone for figure in row.figures}
    return {at: name.subjects for cell, name in zip(cells, header, strict=True) for at in cell}
