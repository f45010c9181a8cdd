"""Lays a reply out as a post, and cuts a long post into ones that every platform accepts."""

from collections.abc import Iterator, Sequence

import regex

from messaging.replies import MAX_ACTION_BYTES, Post, Prose, Reply
from messaging.text.inert import LONGEST_ADDRESS, make_inert
from messaging.text.styled import Styled, utf16_length

MAX_LENGTH = 3000
"""In UTF-16 units. Telegram takes 4,096, and Slack 3,000 in a block and 4,000 in an edit."""
MAX_CAPTION = 1024
MAX_MARKS = 50
"""Telegram takes 100 entities, counting those that it finds by itself, such as commands."""

_WORD = regex.compile(r"\S+|\s+")
_GRAPHEME = regex.compile(r"\X")


def compose(reply: Reply, link_hosts: Sequence[str]) -> Post:
    footer = Styled.whole("\n".join(reply.footer), "italic")
    buttons = tuple(b for b in reply.buttons if len(b.action.encode()) <= MAX_ACTION_BYTES)
    if isinstance(reply, Prose):
        from messaging.text.markdown import read_markdown  # a card has no use for its parser

        body = _paragraphs([read_markdown(reply.markdown), footer], link_hosts)
        return Post(body=body, buttons=buttons)
    title = [Styled.whole(_one_line(reply.title), "bold")] if reply.title else []
    lines = Styled.join("\n", [*title, *(Styled(text=_one_line(line)) for line in reply.lines)])
    body = _paragraphs([lines, footer], link_hosts)
    return Post(body=body, buttons=buttons, file=reply.file)


def _one_line(text: str) -> str:
    """A line break in a name must not let it pose as another line of the card."""
    return " ".join(text.splitlines())


def _paragraphs(parts: list[Styled], link_hosts: Sequence[str]) -> Styled:
    return make_inert(Styled.join("\n\n", (part for part in parts if part.text)), link_hosts)


def split(post: Post) -> list[Post]:
    """The buttons and the file go with the last part."""
    *earlier, last = list(_parts(post.body)) or [Styled(text="…")]
    if post.file and utf16_length(last.text) > MAX_CAPTION:
        earlier, last = [*earlier, last], Styled(text=post.file.name)
    return [*(Post(body=body) for body in earlier), post.model_copy(update={"body": last})]


def _parts(body: Styled) -> Iterator[Styled]:
    while body.text.strip():
        cut = _cut(body)
        if body.text[:cut].strip():
            part = body.slice(0, len(body.text[:cut].rstrip()))
            yield Styled(text=part.text, marks=part.marks[:MAX_MARKS])
        body = body.slice(cut, len(body.text))


def _cut(body: Styled) -> int:
    """Where the first part ends: at a paragraph, line or word, and never inside a letter."""
    end = min(len(body.text), MAX_LENGTH)
    while (excess := utf16_length(body.text[:end]) - MAX_LENGTH) > 0:
        end -= (excess + 1) // 2
    if len(body.marks) > MAX_MARKS:
        end = min(end, max(1, sorted(mark.start for mark in body.marks)[MAX_MARKS]))
    if end == len(body.text):
        return end
    for separator in ("\n\n", "\n", " "):
        if (found := body.text.rfind(separator, end // 2, end)) > 0:
            return found + len(separator)
    around = next(word for word in _WORD.finditer(body.text) if word.end() > end)
    if around.start() > 0:
        return min(end, around.start())
    if around.end() <= LONGEST_ADDRESS:
        return around.end()
    starts = (letter.start() for letter in _GRAPHEME.finditer(body.text, 0, end + 1))
    return max(starts) or end
