"""Sends the file that is attached to a disclosure."""

import datetime as dt
from typing import Annotated

import structlog
from pydantic import Field

from market import facts
from market.companies import announcements
from market.feeds.attachments import TooLarge, extension_of
from market.feeds.protocol import FeedError
from messaging.replies import Button, Card, File
from messaging.words import Words
from tools.context import Public
from tools.results import PublicRefusal, Result

log = structlog.get_logger()

FileId = Annotated[
    str,
    Field(
        pattern=r"^(newest|[^\x00-\x1f]{1,60}/[0-9]{1,2})$",
        description="Sends the user one of a disclosure's `files`, or the `newest` that matches",
    ),
]


def file_id(disclosure_id: str, number: int) -> str:
    return f"{disclosure_id}/{number}"


def file_button(label: str, file: str) -> Button:
    return Button.running(f"📎 {label}", f"attachment {file}")


class SentAttachment(Result):
    """A disclosure's file. The user gets it, and the model cannot read it."""

    symbol: str | None
    date: dt.date | None
    untrusted_headline: str
    sent_to_the_user: str
    """The file's name."""
    file_count: Annotated[int, facts.number()]
    content: bytes = Field(exclude=True)
    number: int = Field(exclude=True)
    disclosure_id: str = Field(exclude=True)

    def card(self, words: Words) -> Card:
        return Card(
            lines=(f"{words.show(self.date)}: {self.untrusted_headline}",),
            footer=(words("attachments.as_filed", number=self.number, count=self.file_count),),
            file=File(name=self.sent_to_the_user, content=self.content),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        others = (n for n in range(1, self.file_count + 1) if n != self.number)
        return tuple(
            file_button(words("attachments.file", number=n), file_id(self.disclosure_id, n))
            for n in others
        )


async def send_attachment(context: Public, file: str) -> SentAttachment:
    """Only a path that the feed itself gave is ever fetched."""
    disclosure_id, _, typed = file.rpartition("/")
    stored, number = await announcements.disclosure(context.database, disclosure_id), int(typed)
    found = await announcements.with_files(context.database, [stored] if stored else [])
    if not found or not 1 <= number <= len(found[0].files):
        raise PublicRefusal("no_such_attachment")
    [disclosure] = found
    try:
        content = await context.exchange.attachment(disclosure.files[number - 1])
    except TooLarge as error:
        megabytes = f"{context.settings.limits.file_bytes / 1e6:g}"
        raise PublicRefusal("attachment_too_large", megabytes=megabytes) from error
    except FeedError as error:
        log.warning("an attachment was not fetched", reason=str(error))
        raise PublicRefusal("attachment_not_fetched") from error
    extension = extension_of(content)
    if extension is None:
        raise PublicRefusal("attachment_not_a_document")
    issuer = "".join(filter(str.isalnum, disclosure.symbol or "NEPSE"))
    return SentAttachment(
        symbol=disclosure.symbol,
        date=disclosure.day,
        untrusted_headline=disclosure.headline,
        sent_to_the_user=f"{issuer}-{disclosure.day}-{number}.{extension}",
        file_count=len(disclosure.files),
        content=content,
        number=number,
        disclosure_id=disclosure_id,
    )
