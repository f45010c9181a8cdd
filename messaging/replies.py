"""What the agent says (cards and prose), and what adapters are given to send (posts)."""

from datetime import datetime
from typing import Literal, Self, TypeAlias

from pydantic import Field

from messaging.events import Address, Conversation, Value
from messaging.text.styled import Styled

OPEN_DIRECT_CHAT = "open_direct_chat"
"""A button's action that adapters turn into a link, where their platform has one."""
RUN = "run"
REFRESH = "refresh"
MAX_ACTION_BYTES = 64
"""Telegram's limit. A button with more is left off its card."""


def is_a_step(action: str) -> bool:
    """Whether the button runs a command, rather than answering its card's question."""
    return action.startswith((f"{RUN}:", f"{REFRESH}:"))


class Button(Value):
    """A button under a message. Its `action` comes back in the tap."""

    label: str
    action: str
    style: Literal["plain", "positive", "negative"] = "plain"

    @classmethod
    def running(cls, label: str, command: str) -> Self:
        """A button that runs a command line, such as `chart NABIL`, as whoever taps it."""
        return cls(label=label, action=f"{RUN}:{command}")

    @classmethod
    def refreshing(cls, label: str, command: str) -> Self:
        """A button that runs its card's command again, and replaces the card with the result."""
        return cls(label=label, action=f"{REFRESH}:{command}")


class File(Value):
    """A picture or document to send."""

    name: str
    content: bytes

    @property
    def is_picture(self) -> bool:
        return self.name.endswith(".png")


class Card(Value):
    """A reply that code wrote. Its text is never read as markup."""

    title: str = ""
    lines: tuple[str, ...] = ()
    footer: tuple[str, ...] = ()
    buttons: tuple[Button, ...] = ()
    file: File | None = None


class Prose(Value):
    """A reply that the model wrote, in Markdown."""

    markdown: str
    footer: tuple[str, ...] = ()
    buttons: tuple[Button, ...] = ()


Reply: TypeAlias = Card | Prose


def plain(text: str) -> Card:
    return Card(lines=tuple(text.splitlines()))


class Post(Value):
    """A reply made safe to show."""

    body: Styled
    buttons: tuple[Button, ...] = ()
    file: File | None = None


class DraftPost(Value):
    """An answer that is still being written, made safe to show."""

    conversation: Conversation
    number: int
    """The same throughout a turn, and never zero."""
    text: Styled = Styled()
    status: str = ""
    reply_to: str = ""
    replaces: str = ""

    @property
    def post(self) -> Post:
        parts = (self.text, Styled.whole(self.status, "italic"))
        return Post(body=Styled.join("\n\n", (part for part in parts if part.text)))


class Outgoing(Value):
    """A post, with where it goes and which message it answers or replaces."""

    address: Address
    user: str | None
    """Whose data this is. None for the farewell to someone whose data has been deleted."""
    post: Post
    reply_to: str = ""
    replaces: str = ""
    """The platform's id of a message to edit, instead of sending a new one."""
    draft: str = ""
    """The id of the message that showed this turn's progress, whose place this one takes."""
    tag: str = ""
    """Posts that share a tag are one message: each later one edits the first."""
    due_at: datetime | None = None
    """Marks a broadcast, which nobody is waiting for. It goes no sooner, and after any reply."""
    fallback: "Outgoing | None" = None
    """What to send instead if the address cannot be reached."""
    outbox_id: int = Field(default=0, exclude=True)
    """Set as it is read from the outbox. If it is delivered twice, both copies have the same."""
