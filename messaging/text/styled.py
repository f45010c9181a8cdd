"""Plain text with styles over ranges of it, which every platform can show without parsing."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple, Self, TypeAlias

from messaging.events import Value

Style: TypeAlias = Literal["bold", "italic", "strikethrough", "code", "pre", "link"]


class Mark(NamedTuple):
    """A style or link over one range of a text."""

    style: Style
    start: int
    end: int
    url: str = ""


class Styled(Value):
    """Plain text and the marks over it."""

    text: str = ""
    marks: tuple[Mark, ...] = ()

    @classmethod
    def whole(cls, text: str, style: Style) -> Self:
        return cls(text=text, marks=(Mark(style, 0, len(text)),) if text else ())

    @classmethod
    def join(cls, separator: str, parts: Iterable["Styled"]) -> Self:
        texts: list[str] = []
        marks: list[Mark] = []
        offset = 0
        for part in parts:
            marks += (m._replace(start=m.start + offset, end=m.end + offset) for m in part.marks)
            texts.append(part.text)
            offset += len(part.text) + len(separator)
        return cls(text=separator.join(texts), marks=tuple(marks))

    def slice(self, start: int, end: int) -> "Styled":
        marks = tuple(
            mark._replace(start=max(mark.start, start) - start, end=min(mark.end, end) - start)
            for mark in self.marks
            if max(mark.start, start) < min(mark.end, end)
        )
        return Styled(text=self.text[start:end], marks=marks)

    def with_characters(self, replacements: dict[int, str]) -> "Styled":
        """Replaces the characters at some positions, keeping each style over the same words."""
        if not replacements:
            return self
        pieces = [replacements.get(index, character) for index, character in enumerate(self.text)]
        moved = [0]
        for piece in pieces:
            moved.append(moved[-1] + len(piece))
        marks = tuple(
            mark._replace(start=moved[mark.start], end=moved[mark.end])
            for mark in self.marks
            if moved[mark.start] < moved[mark.end]
        )
        return Styled(text="".join(pieces), marks=marks)

    def runs(self) -> Iterator[tuple[str, list[Mark]]]:
        """The text in pieces, each with the marks that cover all of it."""
        edges = {0, len(self.text), *(edge for m in self.marks for edge in (m.start, m.end))}
        for start, end in pairwise(sorted(edges)):
            yield self.text[start:end], [m for m in self.marks if m.start <= start < m.end]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
