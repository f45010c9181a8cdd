"""Joins an album's pictures, which Telegram delivers one to a message, so they are read as one."""

import asyncio
from collections.abc import Callable, Sequence

from agent.commands.invocation import Invocation
from agent.llm import notes
from messaging.events import Attachment, Conversation, Message
from messaging.queues import inbox

_WAIT_SECONDS = 1.5
"""Telegram sends an album once all of it is uploaded, so its messages come close together."""


async def whole_album(
    command: Invocation, own: Sequence[Attachment], is_wanted: Callable[[Attachment], bool]
) -> list[Attachment]:
    """These and the rest of their album that still waits. Nothing if an earlier turn took them."""
    album, services, conversation = own[0].album, command.services, command.turn.conversation
    if not album:
        return list(own)

    def mark(picture: Attachment) -> str:  # the reference itself would fetch the picture again
        return services.database.pseudonym("picture", picture.reference)

    address = conversation.address.model_copy(update={"thread": f"pictures {album}"})
    of_album = Conversation(address=address, user=conversation.user)
    earlier = (await notes.read(services.database, of_album)).values()
    taken = {each for note in earlier for each in note["taken"]}
    if mark(own[0]) in taken:
        return []
    await asyncio.sleep(_WAIT_SECONDS)
    events = await inbox.in_lane(services.database, conversation.key)
    waiting = [file for event in events if isinstance(event, Message) for file in event.attachments]
    pictures = {
        mark(file): file
        for file in (*own, *waiting)
        if file.album == album and is_wanted(file) and mark(file) not in taken
    }
    command.turn.work.defer(
        lambda tx: notes.add(tx, of_album, {"taken": list(pictures)}, services.clock())
    )
    return list(pictures.values())
