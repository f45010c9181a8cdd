"""What users attach, and which code reads each kind. The model never sees a file."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import TypeAlias

import structlog

from agent.commands.guide import examples
from agent.commands.invocation import Invocation
from agent.intake.albums import account_for_album
from agent.parsing.command_values import take_account
from messaging.channel import Unreachable
from messaging.events import Attachment, AttachmentKind
from messaging.heavy_work import one_at_a_time
from messaging.replies import Card
from messaging.turn import Turn
from tools.families.portfolio.recording.imports import import_arguments
from tools.results import Json, Refusal

log = structlog.get_logger()

Download: TypeAlias = Callable[[Attachment, int], Awaitable[bytes]]
Reader: TypeAlias = Callable[[Invocation, Sequence[Attachment], Download], Awaitable[None]]

_NEVER_AN_EXPORT = {".pdf", ".jpg", ".jpeg", ".png", ".webp", ".mp4", ".mp3", ".m4a"}


async def receive_files(
    command: Invocation, attachments: Sequence[Attachment], download: Download
) -> None:
    """The text that came with them can name the account."""
    if not any(attachment.name for attachment in attachments):
        raise Refusal("only_text")  # a photo, a voice note or a sticker
    if command.turn.shared:
        raise Refusal("only_in_direct_chat")
    account, _ = take_account(command.argument)
    if album := attachments[0].album:
        account = await account_for_album(command, album, account)
    # All are read first: a card opens the turn's transaction, and other users wait for that.
    exports: list[tuple[Attachment, Json]] = []
    cap = command.services.settings.limits.file_bytes
    for attachment in attachments:
        with _saying_refusal(command, attachment):
            content = await _fetch(attachment, download, cap)
            exports.append((attachment, await import_arguments(content, command.today)))
    if not exports:
        return
    async with one_at_a_time("planning imports"):
        for attachment, arguments in exports:
            with _saying_refusal(command, attachment):
                await command.call("import_file", **arguments, account=account)


READERS: dict[AttachmentKind, Reader] = {"file": receive_files}
"""Any other kind is answered with its sentence in the catalogues' `media` section."""


def can_read(attachments: Sequence[Attachment]) -> bool:
    return any(attachment.kind in READERS for attachment in attachments)


def explain_unread(turn: Turn, attachments: Sequence[Attachment]) -> None:
    """Says what to send instead, when none of them can be read."""
    lines = turn.words(f"media.{attachments[0].kind}").splitlines()
    turn.say(Card(lines=tuple(lines), buttons=examples(turn.words)))


async def read_attachments(
    command: Invocation, attachments: Sequence[Attachment], download: Download
) -> None:
    """Gives each reader its own kind. The first also gets those that have none, to refuse them."""
    first = next(attachment.kind for attachment in attachments if attachment.kind in READERS)
    by_kind: dict[AttachmentKind, list[Attachment]] = {}
    for attachment in attachments:
        kind = attachment.kind if attachment.kind in READERS else first
        by_kind.setdefault(kind, []).append(attachment)
    for kind, of_kind in by_kind.items():
        await READERS[kind](command, of_kind, download)


@contextmanager
def _saying_refusal(command: Invocation, attachment: Attachment) -> Iterator[None]:
    """One file's refusal is said under its name, and does not stop the others."""
    try:
        yield
    except Refusal as refusal:
        card = refusal.card(command.turn.words)
        command.turn.say(card.model_copy(update={"title": attachment.name[:80]}))


async def _fetch(attachment: Attachment, download: Download, cap: int) -> bytes:
    if PurePath(attachment.name).suffix.casefold() in _NEVER_AN_EXPORT:
        raise Refusal("file_not_an_export")
    if attachment.size > cap:
        raise Refusal("limit_file_size", cap=cap)
    try:
        content = await download(attachment, cap + 1)
    except Unreachable as error:
        log.warning("a file could not be downloaded", reason=str(error))
        raise Refusal("file_not_downloaded") from error
    if len(content) > cap:
        raise Refusal("limit_file_size", cap=cap)
    return content
