"""Links that sign in to the web chat: one's own, and an admin's invitation.

A link goes in a message of its own, to the caller's direct chat. It is in no argument, result or
card, since those are logged, stored, and read by the model.
"""

from datetime import datetime

from messaging import platforms
from messaging.events import Address
from messaging.platforms import Admission
from messaging.replies import Card, Outgoing, Post, plain
from messaging.text.styled import Mark, Styled
from messaging.words import Words
from store.database import Transaction
from tools.context import Personal, Role
from tools.definition import Risk, tool
from tools.results import Plan, PublicRefusal, Result
from users.web import invitations, sign_in_links
from users.web.sign_in_links import INVITATION_LIFE, OWN_LINK_LIFE, SignsInByLink


class LinkSent(Result):
    """A link to the caller's own account has been sent to them."""

    expires_at: datetime

    def card(self, words: Words) -> Card:
        return plain(words("sign_in.own_link_sent", minutes=OWN_LINK_LIFE.seconds // 60))


class Invited(Result):
    """A new member, whose link has been sent to the admin."""

    user: str
    name: str

    def card(self, words: Words) -> Card:
        return plain(words("sign_in.invited", name=self.name, user=self.user))


@tool(Risk.HIGH, offered=False)
async def link_to_the_web(context: Personal) -> Plan:
    """Sends the user a link that signs them in to the web chat, as the same user."""
    _, site = _web_chat(context)
    words, expires_at = context.words, context.now + OWN_LINK_LIFE

    async def apply(tx: Transaction) -> LinkSent:
        link = await sign_in_links.make(tx, site, context.user, expires_at)
        _send(context, words("sign_in.own_link"), link)
        return LinkSent(expires_at=expires_at)

    return Plan({}, Card(title=words("sign_in.ask_own_link")), apply)


@tool(Risk.CRITICAL, needs=Role.ADMIN, offered=False)
async def invite_to_the_web(context: Personal, name: invitations.Name) -> Plan:
    """Makes a new member, and sends the admin a link that signs them in to the web chat."""
    (prefix, site), words = _web_chat(context), context.words

    async def apply(tx: Transaction) -> Invited:
        invited = await invitations.invite(context.database, tx, site, prefix, name, context.now)
        _send(context, words("sign_in.invitation", days=INVITATION_LIFE.days), invited.link)
        return Invited(user=invited.user, name=name)

    card = Card(title=words("sign_in.ask_invite"), lines=(words("sign_in.will_invite", name=name),))
    return Plan({"name": name}, card, apply)


def _web_chat(context: Personal) -> tuple[str, str]:
    """Its users' prefix and its address. Refuses in a chat where a link would be seen or stored."""
    here = platforms.named(context.turn.conversation.address.platform)
    if isinstance(here, SignsInByLink):
        raise PublicRefusal("links_are_under_devices")
    if here.admission is Admission.SHELL:
        raise PublicRefusal("links_are_by_command_line")
    if context.turn.shared:
        raise PublicRefusal("links_are_private")
    for platform in platforms.every():
        if isinstance(platform, SignsInByLink) and (
            site := platform.sign_in_site(context.settings)
        ):
            return platform.user_prefix, site
    raise PublicRefusal("no_web_chat")


def _send(context: Personal, heading: str, link: str) -> None:
    """It is not said as a card, in which any address that the operator has not listed is broken."""
    text = f"{heading}\n{link}"
    body = Styled(text=text, marks=(Mark("link", len(heading) + 1, len(text), link),))
    direct = Address.direct(context.user)
    context.turn.replies.append(Outgoing(address=direct, user=context.user, post=Post(body=body)))
