"""A user's first pictures wait here while the user decides whether they may go to Anthropic.

Only the platform's reference to each is stored, and the tap that uses it deletes it.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from agent.commands.invocation import Invocation
from agent.llm import notes
from messaging.events import Attachment, Conversation
from messaging.replies import RUN

READ_HELD = f"{RUN}:read_pictures"
"""The action of the button that agrees."""
_GOOD_FOR = timedelta(days=1)


class Held(NamedTuple):
    """The pictures of one message or album, and the account that its caption named."""

    pictures: Sequence[Attachment]
    account: str | None


def hold(command: Invocation, held: Held) -> None:
    now = command.services.clock()
    pictures = [picture.model_dump(mode="json") for picture in held.pictures]
    note = {"pictures": pictures, "account": held.account, "at": now.isoformat()}
    command.turn.work.defer(lambda tx: notes.add(tx, _place(command), note, now))


async def take(command: Invocation) -> Held | None:
    """None if they were taken already, or have waited too long."""
    found = await notes.read(command.services.database, _place(command))
    if not found:
        return None
    newest = max(found)
    command.turn.work.defer(lambda tx: notes.remove_through(tx, _place(command), newest))
    note = found[newest]
    if command.services.clock() - datetime.fromisoformat(note["at"]) > _GOOD_FOR:
        return None
    return Held([*map(Attachment.model_validate, note["pictures"])], note["account"])


def _place(command: Invocation) -> Conversation:
    """Where held pictures are noted: a thread of their own, which the model never sees."""
    conversation = command.turn.conversation
    address = conversation.address.model_copy(update={"thread": "held pictures"})
    return Conversation(address=address, user=conversation.user)
