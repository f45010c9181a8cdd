"""What adapters hand to the agent."""

from datetime import datetime
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from config.redaction import without_sign_in_tokens

TERMINAL = "terminal"
EMAIL = "email"
HOME = "home"
"""As a direct chat's thread: the user's own page, which each post to it replaces."""


def storable(text: str) -> str:
    """JSON and command lines can carry half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


Typed = Annotated[str, BeforeValidator(storable)]
_Said = Annotated[Typed, AfterValidator(without_sign_in_tokens)]
"""A sign-in link that is pasted or replied to must not be stored, or reach the model."""


class Value(BaseModel):
    """An immutable model that can be stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)  # a command uses few of them


class Address(Value):
    """A chat or thread on a platform, and whether other people can read it."""

    platform: str
    chat: str
    thread: str = ""
    shared: bool = False

    @classmethod
    def direct(cls, user: str) -> Self:
        """A user's chat with the bot, which goes by their id on the platform."""
        platform, *_, own_id = user.split(":")
        return cls(platform=platform, chat=own_id)


class Conversation(Value):
    """One user at one address. Its messages are handled in order."""

    address: Address
    user: str
    """Such as `telegram:42`, `slack:T1:U2` or `local:me`."""

    @property
    def key(self) -> str:
        return "/".join((self.address.platform, self.address.chat, self.address.thread, self.user))


AttachmentKind: TypeAlias = Literal["file", "picture", "voice", "other"]


class Attachment(Value):
    """A file that a user sent, not yet downloaded."""

    reference: str
    name: Typed
    size: int
    kind: AttachmentKind = "file"
    album: str = ""
    """Shared by files that were sent together, where each arrives as a message of its own."""


class Message(Value):
    """Text or files that a user sent."""

    kind: Literal["message"] = "message"
    conversation: Conversation
    text: _Said
    message_id: str = ""
    quoted: _Said = ""
    """The message that this one replies to."""
    attachments: tuple[Attachment, ...] = ()
    anonymous: bool = False
    """Sent in the name of a group or channel, so nobody in particular is behind it."""
    overheard: bool = False
    """A command in a group that names no bot, so it may be meant for another."""
    slash_implied: bool = False
    """Sent through the platform's own slash command, so its first word may be a command."""


class Tap(Value):
    """A press of a button."""

    kind: Literal["tap"] = "tap"
    conversation: Conversation
    action: Typed
    message_id: str = ""
    tap_id: str = ""
    genuine: bool = True
    """The message has this button. A client can send any data, as if from any message."""
    sender_name: Typed = ""
    """What the user calls themselves on the platform, if it says. Anyone can choose any name."""


class Flood(Value):
    """Stands in for the first event past a limit, so that its sender is told once."""

    kind: Literal["flood"] = "flood"
    conversation: Conversation
    limit: str
    cap: int
    lifts_at: datetime


Event: TypeAlias = Annotated[Message | Tap | Flood, Field(discriminator="kind")]
