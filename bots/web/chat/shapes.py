"""The JSON that the page reads."""

import json
from datetime import UTC

from bots.web.chat.transcript import StoredMessage
from messaging.replies import File
from messaging.text.styled import Styled
from tools.results import Json
from users.people import Person

ROOT = "/api/chat"


def encoded(value: object) -> str:
    """On one line, and with Devanagari at three bytes a letter rather than six."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def runs(body: Styled) -> list[Json]:
    """Pieces rather than ranges, since JavaScript counts a text's positions in other units."""
    return [
        {
            "text": text,
            "styles": [mark.style for mark in marks],
            "url": next((mark.url for mark in marks if mark.url), None),
        }
        for text, marks in body.runs()
    ]


def message(stored: StoredMessage) -> Json:
    content = stored.content
    return {
        "id": stored.number,
        "sequence": stored.sequence,
        "author": "user" if stored.author == "user" else "bot",
        "key": stored.key if stored.author == "user" else None,
        "at": stored.at.astimezone(UTC).isoformat(timespec="seconds"),
        "notice": stored.is_notice,
        "body": runs(content.body),
        "buttons": [button.model_dump() for button in content.buttons],
        "file": _file(stored),
        "attachments": [attachment.model_dump() for attachment in content.attachments],
        "rewritten": content.rewritten,
        "section": stored.key if stored.author == "home" else None,
    }


def _file(stored: StoredMessage) -> Json | None:
    if stored.file_size is None:
        return None
    name = stored.content.file_name
    return {
        "name": name,
        "size": stored.file_size,
        "url": f"{ROOT}/files/{stored.number}",
        "picture": File(name=name, content=b"").is_picture,
    }


def language(person: Person) -> Json:
    return {
        "language": person.pinned_language or person.language,
        "language_pinned": person.pinned_language is not None,
    }
