"""Applies a caption to every file of its album.

Telegram delivers an album as one message for each file, and puts the caption on only one of them,
which may be the first or the last.
"""

import asyncio

from agent.commands.invocation import Invocation
from agent.llm import notes
from agent.parsing.command_values import take_account
from messaging.events import Conversation, Message
from messaging.queues import inbox
from portfolio.entries import account_name

_WAIT_SECONDS = 1.5
"""Telegram sends an album once all of it is uploaded, so its messages come close together."""
_LOOK_EVERY_SECONDS = 0.1


async def account_for_album(command: Invocation, album: str, named: str | None) -> str | None:
    """The account that this file's own caption named, or else the one that the others agree on."""
    services, conversation = command.services, command.turn.conversation
    # Notes outlive a restart. The album has its own, which the model is never told.
    address = conversation.address.model_copy(update={"thread": f"album {album}"})
    of_album = Conversation(address=address, user=conversation.user)
    earlier = (await notes.read(services.database, of_album)).values()
    command.turn.work.defer(
        lambda tx: notes.add(tx, of_album, {"account": named}, services.clock())
    )
    if named:
        return named
    accounts = {str(note["account"]) for note in earlier if note["account"]}
    accounts |= await _named_by_waiting_files(command, album)
    looks = 0 if earlier else round(_WAIT_SECONDS / _LOOK_EVERY_SECONDS)  # only the first waits
    while looks and not accounts:
        await asyncio.sleep(_LOOK_EVERY_SECONDS)
        accounts, looks = await _named_by_waiting_files(command, album), looks - 1
    names = set(map(account_name, accounts))
    return names.pop() if len(names) == 1 else None


async def _named_by_waiting_files(command: Invocation, album: str) -> set[str]:
    events = await inbox.in_lane(command.services.database, command.turn.conversation.key)
    captions = (
        event.text
        for event in events
        if isinstance(event, Message) and any(file.album == album for file in event.attachments)
    )
    return {account for account, _ in map(take_account, captions) if account}
