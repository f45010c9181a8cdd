"""The handling of one event: where it came from, what is said back, and what will be stored."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from config.settings import Settings
from messaging.drafts import Draft
from messaging.events import Address, Conversation
from messaging.replies import OPEN_DIRECT_CHAT, Button, Card, Outgoing, Reply
from messaging.stop_signal import StopSignal
from messaging.text.compose import compose
from messaging.words import Words
from store.unit_of_work import UnitOfWork

TurnKind: TypeAlias = Literal[
    "command", "quick", "everyday", "model", "file", "tap", "step", "home", "refused"
]


@dataclass
class Turn:
    """Collects the replies to one event, and the changes that will be stored with them."""

    conversation: Conversation
    words: Words
    work: UnitOfWork
    settings: Settings
    reply_to: str = ""
    language_pinned: bool = False
    draft: Draft | None = None
    """None where nothing is shown until the turn ends."""
    stop_signal: StopSignal = field(default_factory=StopSignal)

    replies: list[Outgoing] = field(default_factory=list)
    kind: TurnKind = "refused"
    """What answered it."""
    notice: str = ""
    """A few words for the person who tapped a button, which nobody else sees."""
    erased: bool = False
    """The user's data was deleted in this turn, so nothing more may be stored about them."""

    @property
    def user(self) -> str:
        return self.conversation.user

    @property
    def shared(self) -> bool:
        return self.conversation.address.shared

    def say(self, reply: Reply, *, tag: str = "", replaces: str = "") -> None:
        outgoing = self.addressed(reply, self.conversation.address)
        self.replies.append(outgoing.model_copy(update={"tag": tag, "replaces": replaces}))

    def say_privately(self, reply: Reply) -> None:
        """Sends to the user's direct chat. If that is closed, this chat gets a way to open it."""
        invitation = Card(
            lines=(self.words("privacy.cannot_reach"),),
            buttons=(Button(label=self.words("privacy.open_chat"), action=OPEN_DIRECT_CHAT),),
        )
        fallback = self.addressed(invitation, self.conversation.address)
        outgoing = self.addressed(reply, Address.direct(self.user))
        outgoing = outgoing.model_copy(update={"fallback": fallback})
        if outgoing not in self.replies:
            self.replies.append(outgoing)

    def confide(self, reply: Reply) -> None:
        """Says it here if nobody else can see, and otherwise in the user's direct chat."""
        if self.shared:
            self.say_privately(reply)
        else:
            self.say(reply)

    def addressed(self, reply: Reply, address: Address) -> Outgoing:
        if self.settings.market == "demo":
            reply = reply.model_copy(update={"footer": (*reply.footer, self.words("market.demo"))})
        return Outgoing(
            address=address,
            user=None if self.erased else self.user,
            post=compose(reply, self.settings.link_hosts),
            reply_to=self.reply_to if address.shared else "",
        )
