"""What a platform must offer. An adapter translates, and decides nothing."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from messaging.events import Address, Attachment, Conversation, Message, Tap
from messaging.replies import DraftPost, Outgoing
from store.database import Transaction

Accept: TypeAlias = Callable[[Sequence[tuple[str, Message | Tap]]], Awaitable[None]]
"""Stores events, each under the key that its copies share. Acknowledge only after it returns."""


class Pace(NamedTuple):
    """The least seconds between two messages."""

    direct_chat: float
    shared_chat: float
    overall: float
    redraws: float = 0
    """Of drafts, in all chats together."""


class TryLater(Exception):
    """It may work later: after `seconds`, if the platform named a time."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Unreachable(Exception):
    """The bot was blocked or removed, or may not open this chat or file."""


class Rejected(Exception):
    """The platform will never take this post as it is."""


class Moved(Exception):
    """The chat has a new id, to which the post should go."""

    def __init__(self, chat: str) -> None:
        super().__init__("the chat has a new id")
        self.chat = chat


class Sender(Protocol):
    """Something that delivers posts, such as a platform's adapter or the mailer."""

    platform: str
    pace: Pace

    async def send(self, outgoing: Outgoing) -> str:
        """Sends or edits one message and returns its id, or raises one of the four above.

        If it has a draft and does not edit it, the draft is deleted first.
        """

    async def close(self) -> None: ...


class Channel(Sender, Protocol):
    """A platform on which people also write to the bot."""

    async def listen(self, accept: Accept) -> None:
        """Passes events on until cancelled. Raises `OperatorError` if its token is refused."""

    async def keep_typing(self, conversation: Conversation) -> None:
        """Shows that a turn is under way, if it lasts. It is cancelled when the turn ends."""

    async def draft(self, sketch: DraftPost) -> str:
        """Returns its message's id, or "" if it fades by itself. Raises as `send` does.

        It is called only if the platform says that it has `drafts`.
        """

    async def retract(self, address: Address, message_id: str) -> None:
        """Deletes one of the bot's messages, if it still can. May raise TryLater."""

    async def answer_tap(self, tap: Tap, notice: str) -> None: ...

    async def vouches_for(self, user: str) -> bool:
        """Whether the platform itself makes this user one of the operator's. May raise TryLater.

        It is asked only if the platform's admission is `VOUCHED`.
        """

    async def download(self, attachment: Attachment, most: int) -> bytes:
        """No more than `most` bytes of it, if that can be helped. Raises Unreachable."""


@runtime_checkable
class ChatAdmins(Protocol):
    """What a channel also offers if its platform's shared chats have admins."""

    async def is_chat_admin(self, conversation: Conversation) -> bool:
        """Whether its user is now an admin of its chat. Raises as `send` does."""


@runtime_checkable
class KeepsMessages(Protocol):
    """What a channel also offers if no platform stores its chats and their files for it."""

    async def keep(self, tx: Transaction, message: Message) -> None:
        """Stores a message that the inbox takes, as the inbox has it and in the same `tx`."""

    async def discard_files(self, tx: Transaction, message: Message) -> None:
        """Deletes the message's attachments, in the transaction that ends its turn."""
