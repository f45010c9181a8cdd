"""Screenshots and PDFs: a model transcribes them, code checks that, and a card asks the user."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath

import structlog

from agent.commands.guide import examples
from agent.commands.invocation import Invocation
from agent.intake.albums import account_for_album
from agent.intake.picture_albums import whole_album
from agent.llm.model import Model
from agent.llm.transcribing import transcribe
from agent.parsing.command_values import take_account
from agent.routing.files import held_pictures
from agent.routing.files.attachments import Download, can_read, explain_unread, read_attachments
from agent.routing.files.held_pictures import READ_HELD, Held
from messaging import platforms
from messaging.channel import Unreachable
from messaging.events import Attachment
from messaging.heavy_work import one_at_a_time
from messaging.replies import Button, Card
from portfolio.imports.lines import as_plain
from portfolio.imports.picture_reading import MAX_PAGES, Tiled, check_together, tile_in_child
from portfolio.imports.sheets import Unreadable
from portfolio.imports.transcript_checks import Checked, check
from tools.families.portfolio.recording.picture_doubts import picture_doubt_lines
from tools.results import Refusal
from users import preferences

log = structlog.get_logger()

_SUFFIXES = {".pdf", ".jpg", ".jpeg", ".png", ".webp", ".gif", ".heic"}
_NEEDS_ADVICE = ("picture_damaged", "picture_has_no_table", "limit_file_size")


class Pictures:
    """Reads the pictures and PDFs of a message, and passes its other files on."""

    def __init__(self, model: Model | None) -> None:
        self._model = model

    def takes(self, attachment: Attachment) -> bool:
        """Without a model, a PDF is answered like any other file that is not an export."""
        by_name = PurePath(attachment.name).suffix.casefold() in _SUFFIXES
        return attachment.kind == "picture" or (by_name and self._model is not None)

    async def receive(
        self, command: Invocation, attachments: Sequence[Attachment], download: Download
    ) -> None:
        """The text that came with them can name the account, and does nothing else."""
        if self._model and command.turn.shared:
            raise Refusal("only_in_direct_chat")
        pictures = await whole_album(command, [*filter(self.takes, attachments)], self.takes)
        account, _ = take_account(command.argument)
        tables: list[Checked] = []
        if pictures and not self._model:
            explain_unread(command.turn, pictures)
        elif pictures and self._model:
            if album := pictures[0].album:
                account = await account_for_album(command, album, account)
            with _saying_refusal(command):
                tables = await _read(self._model, command, Held(pictures, account), download)
        # Cards come last: one opens the turn's transaction, and other users wait for that.
        if can_read(others := [file for file in attachments if not self.takes(file)]):
            await read_attachments(command, others, download)
        for table in tables:
            with _saying_refusal(command):
                await _offer(command, table, account)

    async def read_held(self, command: Invocation, download: Download) -> None:
        """Answers the button under the notice, by fetching the pictures from the platform again."""
        if self._model is None or (held := await held_pictures.take(command)) is None:
            raise Refusal("picture_not_held")
        with _saying_refusal(command):
            for table in await _read(self._model, command, held, download):
                with _saying_refusal(command):
                    await _offer(command, table, held.account)


async def _read(model: Model, command: Invocation, sent: Held, download: Download) -> list[Checked]:
    pictures = sent.pictures
    if len(pictures) > MAX_PAGES:
        raise Refusal("picture_too_many_pages", cap=MAX_PAGES)
    services, cap = command.services, command.services.settings.limits.file_bytes
    if min(picture.size for picture in pictures) > cap:  # if any fits, each gets its own answer
        raise Refusal("limit_file_size", cap=cap)
    files: list[Tiled] = []
    for picture in pictures:
        with _saying_refusal(command, picture.name):
            content = await _fetch(picture, download, cap)
            files.append(await tile_in_child(content))
        check_together(files)
    if not files:
        return []
    if not await _was_told(command):
        _tell(command, sent)
        return []
    tiles = [tile for file in files for tile in file.tiles]
    transcript = await transcribe(model, tiles, command.caller, services)
    board = await services.exchange.board()
    if not (tables := check(transcript, board.securities, command.today, board)):
        raise Refusal("picture_has_no_table")
    return tables


async def _fetch(picture: Attachment, download: Download, cap: int) -> bytes:
    try:
        if picture.size <= cap and len(content := await download(picture, cap + 1)) <= cap:
            return content
    except Unreachable as error:
        log.warning("a picture could not be downloaded", reason=str(error))
        raise Refusal("file_not_downloaded") from error
    raise Refusal("limit_file_size", cap=cap)


async def _was_told(command: Invocation) -> bool:
    async with command.services.database.read() as connection:
        return (await preferences.read(connection, command.turn.user)).told_of_pictures


def _tell(command: Invocation, sent: Held) -> None:
    """Says where pictures go while the user can still crop theirs, or keep it back."""
    turn = command.turn
    platform = platforms.named(turn.conversation.address.platform)
    if platform.keeps_files:
        held_pictures.hold(command, sent)
    if platform.keeps_files or platform.resends_files:
        agree = Button(label=turn.words("pictures.read_it"), action=READ_HELD)
        turn.say(Card(lines=(turn.words("pictures.go_to_anthropic"),), buttons=(agree,)))
    else:
        command.say("pictures.go_to_anthropic_if_resent")
    turn.work.defer(lambda tx: preferences.change(tx, turn.user, told_of_pictures=True))


async def _offer(command: Invocation, table: Checked, account: str | None) -> None:
    words = command.turn.words
    if not table.entries:
        lines = (words("pictures.no_row_passed"), *picture_doubt_lines(words, table.doubts))
        command.turn.say(Card(lines=lines))
        return
    async with one_at_a_time("planning imports"):
        await command.call(
            "import_file",
            source=table.source,
            rows=[*map(as_plain, table.entries)],
            skipped=[],
            picture_doubts=table.doubts,
            account=account,
        )


@contextmanager
def _saying_refusal(command: Invocation, name: str = "") -> Iterator[None]:
    """A refusal is said under its file's name, and does not stop the other files."""
    words = command.turn.words
    try:
        yield
    except (Refusal, Unreadable) as problem:
        said = words(f"errors.{problem.code}", **problem.values)
        card = Card(title=name[:80], lines=(said,))
        if problem.code in _NEEDS_ADVICE:
            lines = (said, "", *words("import.how").splitlines())
            card = Card(title=card.title, lines=lines, buttons=examples(words))
        command.turn.say(card)
