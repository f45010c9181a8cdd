"""Reads the model's Markdown into styled text, losing none of what it wrote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from messaging.text.styled import Mark, Style, Styled

_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strikethrough", "a": "link"}
_WORD = re.compile(r"[^\W_]{2,}")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_TIMES = re.compile(r"(?<=[\d)])\*(?=[\d(])")
_RULE = "————————"
_WIDEST_PADDING = 40
"""Or one long cell would make every row of its table as long."""


def _multiplication(state: StateInline, silent: bool) -> bool:
    """The stars in 2*3*4 are not emphasis."""
    if not _TIMES.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.push("text", "", 0).content = "*"
    state.pos += 1
    return True


# In a chat about shares, <SYMBOL> is not HTML and "[1]: note" is not the definition of a link.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["reference", "autolink", "entity"])
_PARSER.inline.ruler.before("emphasis", "multiplication", _multiplication)


def read_markdown(markdown: str) -> Styled:
    if _may_fill_a_huge_table(markdown):
        return Styled(text=markdown.strip())
    tokens = _PARSER.parse(markdown)
    if _loses_words(markdown, tokens):
        return Styled(text=markdown.strip())
    styled = Styled.join("\n", _lines(tokens, markdown))
    text = styled.text
    return styled.slice(len(text) - len(text.lstrip("\n")), len(text.rstrip()))


def _may_fill_a_huge_table(markdown: str) -> bool:
    """The parser adds the cells that a row lacks, so a little text can make very many."""
    cells = columns = 0
    for line in _LINE_BREAK.split(markdown):
        columns = max(columns, line.count("|")) if line.strip(" \t") else 0
        cells += columns
    return cells > len(markdown)


def _loses_words(markdown: str, tokens: Sequence[Token]) -> bool:
    """Odd Markdown loses text, such as a table's spare cells. Raw text is better than a gap."""
    parts = [part for token in tokens for part in (token, *(token.children or ()))]
    kept = " ".join(f"{token.content} {token.info}" for token in tokens)
    has_title = any("title" in part.attrs for part in parts)
    return has_title or not set(_WORD.findall(markdown)) <= set(_WORD.findall(kept))


@dataclass
class _ListItem:
    marker: str
    shown: bool = False


def _lines(tokens: Sequence[Token], markdown: str) -> Iterator[Styled]:
    """Each block, after an empty line wherever the writer left one."""
    source = _LINE_BREAK.split(markdown)
    items: list[_ListItem] = []
    for at, token in enumerate(tokens):
        if token.type == "list_item_open":
            if items and not items[-1].shown:
                yield _indented(Styled(), items)
            items.append(_ListItem(f"{token.info}. " if token.info else "• "))
        elif token.type == "list_item_close":
            if not items[-1].shown:
                yield _indented(Styled(), items)
            items.pop()
        elif (block := _block(tokens, at)) is not None:
            if token.map and token.map[0] and not source[token.map[0] - 1].strip("> \t"):
                yield Styled()
            yield _indented(block, items)


def _indented(block: Styled, items: Sequence[_ListItem]) -> Styled:
    if not items:
        return block
    marker, items[-1].shown = "  " if items[-1].shown else items[-1].marker, True
    return Styled.join("", [Styled(text="  " * (len(items) - 1) + marker), block])


def _block(tokens: Sequence[Token], at: int) -> Styled | None:
    """The block that begins at this token, if one does."""
    match tokens[at].type:
        case "paragraph_open":
            return _inline(tokens[at + 1])
        case "heading_open":
            heading = _inline(tokens[at + 1])
            others = tuple(mark for mark in heading.marks if mark.style != "bold")
            return Styled(
                text=heading.text, marks=Styled.whole(heading.text, "bold").marks + others
            )
        case "fence" | "code_block":
            return Styled.whole(tokens[at].content.rstrip("\n"), "pre")
        case "table_open":
            return _table(tokens, at)
        case "hr":
            return Styled(text=_RULE)
    return None


def _inline(parent: Token) -> Styled:
    pieces: list[str] = []
    marks: list[Mark] = []
    opened: list[Mark] = []
    length = 0
    for token in parent.children or ():
        piece = "\n" if token.type in ("softbreak", "hardbreak") else token.content
        if token.type == "image":
            piece = piece or str(token.attrs["src"])
            marks.append(Mark("link", length, length + len(piece), str(token.attrs["src"])))
        elif token.type == "code_inline":
            marks.append(Mark("code", length, length + len(piece)))
        elif token.nesting > 0:
            opened.append(
                Mark(_STYLES[token.tag], length, length, str(token.attrs.get("href", "")))
            )
        elif token.nesting < 0:
            mark = opened.pop()
            piece = mark.url if mark.start == length else ""  # a link with no words
            marks.append(mark._replace(end=length + len(piece)))
        pieces.append(piece)
        length += len(piece)
    return Styled(text="".join(pieces), marks=_without_repeats(marks))


def _without_repeats(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """Bold inside bold adds nothing. Without it, only a few marks cover any one letter."""
    kept: list[Mark] = []
    covered: dict[Style, int] = {}
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if mark.end > max(mark.start, covered.get(mark.style, 0)):
            covered[mark.style] = mark.end
            kept.append(mark)
    return tuple(kept)


def _table(tokens: Sequence[Token], at: int) -> Styled:
    """In columns of fixed-width text, since no chat app draws a table."""
    rows: list[list[str]] = []
    while (token := tokens[at := at + 1]).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_inline(token).text)
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    heading, *body = (" | ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    rule = "-+-".join("-" * width for width in widths)
    return Styled.whole("\n".join([heading, rule, *body]), "pre")
