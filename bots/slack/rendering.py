"""Posts as Slack's blocks. Rich text is literal, so none of it can become a mention or a link."""

import html
import re
from typing import Any

from messaging.replies import OPEN_DIRECT_CHAT, Button, Post
from messaging.text.compose import split
from messaging.text.styled import Mark, Styled

_FALLBACK_BYTES = 4000
"""An edit with more is refused. The reference says characters, but users report bytes."""
_LABEL_LENGTH = 75
_BLOCKS_IN_A_VIEW = 100
_TEXT_STYLES = {"bold": "bold", "italic": "italic", "strikethrough": "strike", "code": "code"}
_BUTTON_STYLES = {"plain": {}, "positive": {"style": "primary"}, "negative": {"style": "danger"}}
_MARKDOWN = re.compile(r"[\\`*_\[\]#~|]")
"""Not the stops and signs in figures, which must read well however Slack shows an escape."""


def fallback_text(text: str) -> str:
    """For notifications. Unlike rich text, this is read as markup."""
    return html.escape(text, quote=False).encode()[:_FALLBACK_BYTES].decode(errors="ignore")


def literal_markdown(text: str) -> str:
    """Streams take only Markdown. This goes letter by letter, so chunks cannot join into markup."""
    return html.escape(_MARKDOWN.sub(r"\\\g<0>", text), quote=False)


def blocks(post: Post) -> list[dict[str, Any]]:
    rendered = [{"type": "rich_text", "elements": _sections(post.body)}]
    if buttons := [_button(b) for b in post.buttons if b.action != OPEN_DIRECT_CHAT]:
        rendered.append({"type": "actions", "elements": buttons})
    return rendered


def home_view(post: Post) -> dict[str, Any]:
    shown = [block for part in split(post) for block in blocks(part)]
    return {"type": "home", "blocks": shown[:_BLOCKS_IN_A_VIEW]}


def _sections(body: Styled) -> list[dict[str, Any]]:
    sections: list[dict[str, Any]] = []
    for text, marks in body.runs():
        preformatted = any(mark.style == "pre" for mark in marks)
        kind = "rich_text_preformatted" if preformatted else "rich_text_section"
        if not sections or sections[-1]["type"] != kind:
            sections.append({"type": kind, "elements": []})
        sections[-1]["elements"].append(_run(text, marks))
    return sections


def _run(text: str, marks: list[Mark]) -> dict[str, Any]:
    run: dict[str, Any] = {"type": "text", "text": text}
    for mark in marks:
        if mark.style == "link":
            run |= {"type": "link", "url": mark.url}
        elif mark.style in _TEXT_STYLES:
            run.setdefault("style", {})[_TEXT_STYLES[mark.style]] = True
    return run


def _button(button: Button) -> dict[str, Any]:
    return {
        "type": "button",
        "text": {"type": "plain_text", "text": button.label[:_LABEL_LENGTH]},
        "action_id": button.action,
        "value": button.action,
        **_BUTTON_STYLES[button.style],
    }
