"""What a push says. A lock screen can be read by anyone, so by default it says next to nothing."""

import json
import textwrap

from sqlalchemy import select

from bots.web.chat.transcript import Content
from messaging.words import Words
from store.tables.web_chat import web_messages
from tools.context import Services
from users import people
from users.web.push_subscriptions import DuePush

_MOST_CHARACTERS = 400
"""At four bytes each, this is well under the 3 kB that every push service takes."""


async def payload_of(services: Services, push: DuePush) -> bytes:
    person = await people.find(services.database, push.user)
    words = Words(person.pinned_language or person.language or "en")
    key = "push.one_waiting" if push.notices == 1 else "push.several_waiting"
    body = words(key, count=push.notices)
    if push.subscription.shows_details and (newest := await _newest_notice(services, push.user)):
        more = [words("push.and_more", count=push.notices - 1)] if push.notices > 1 else []
        body = "\n".join([_shortened(newest), *more])
    title = words("push.demo_title" if services.settings.market == "demo" else "push.title")
    payload = {"title": title, "body": body, "tag": "notices", "language": words.language}
    return json.dumps(payload, ensure_ascii=False).encode()


async def _newest_notice(services: Services, user: str) -> str:
    column = web_messages.c
    query = select(column.content).where(column.user_id == user, column.is_notice)
    rows = await services.database.rows(query.order_by(column.number.desc()).limit(1))
    return Content.model_validate(rows[0].content).body.text if rows else ""


def _shortened(text: str) -> str:
    """It is cut between words, since half of a figure is another figure."""
    if len(text) <= _MOST_CHARACTERS:
        return text
    *whole_lines, _ = text[:_MOST_CHARACTERS].split("\n")
    if whole_lines:
        return "\n".join([*whole_lines, "…"])
    return textwrap.shorten(text, _MOST_CHARACTERS, placeholder=" …")
