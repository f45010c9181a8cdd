"""A stranger asking to be let in, and an admin answering."""

import secrets
from typing import Annotated, Literal, TypeAlias, get_args

import regex
from pydantic import Field

from messaging import platforms
from messaging.events import Address, Conversation
from messaging.replies import Button, Card, Outgoing, plain
from messaging.turn import Turn
from messaging.words import Language, Words
from store.database import Transaction
from store.scopes import lock, of_user
from tools.context import Personal, Role
from tools.definition import Risk, tool
from tools.results import Plan, PublicRefusal, Result
from tools.runtime import limits
from tools.runtime.limits import DAY, RateReached, Window
from users import access_requests, admission, people
from users.access_requests import AccessRequest
from users.people import Person

Answer: TypeAlias = Literal["allow", "refuse", "block"]

ASK_ACTION, ANSWER_ACTION = "ask_access", "answer_access"
"""What the data of a stranger's button, and of an admin's, begins with."""

_LONGEST_NAME = 100
# Chat apps make a link or a command out of plain text that has . / : or @ in it.
_NOT_OF_A_NAME = regex.compile(r"[^\p{L}\p{M}\p{N}_()'-]+")


class AccessRequested(Result):
    """Confirms that the admins have been asked."""

    def card(self, words: Words) -> Card:
        return plain(words("access_request.sent"))


@tool(Risk.HIGH, needs=Role.OUTSIDER, offered=False)
async def request_access(
    context: Personal, name: Annotated[str, Field(max_length=500)] = ""
) -> Plan:
    """Sends each admin a card that asks them to let the caller in. Only a stranger can ask."""
    if context.role is not Role.OUTSIDER:
        raise PublicRefusal("already_let_in")
    request = AccessRequest(
        user_id=context.user,
        id=secrets.token_urlsafe(16),
        name=_NOT_OF_A_NAME.sub(" ", name)[:_LONGEST_NAME].strip(),
        address=context.turn.conversation.address,
        language=context.words.language,
        expires_at=context.now + access_requests.LIFE,
    )
    await _include_admins(context)

    async def apply(tx: Transaction) -> AccessRequested:
        async with context.database.lending(tx):
            person = await people.find(context.database, context.user)
        if not admission.may_ask_for_access(person):
            raise PublicRefusal("not_permitted")
        if not (admins := await _locked_admins(tx)):
            raise PublicRefusal("no_admin_to_ask", user=context.user)
        if await access_requests.is_waiting(tx, context.user, context.now):
            raise PublicRefusal("access_request_waiting")
        await _count(context, tx)
        await access_requests.add(tx, request)
        context.turn.replies += [_card_for(admin, context, request) for admin in admins]
        return AccessRequested()

    return Plan({"name": request.name}, Card(), apply, public=True)


async def _include_admins(context: Personal, *others: str) -> None:
    """Their locks are taken with the caller's, so that no card is stored after their deletion."""
    async with context.database.read() as connection:
        admins = [admin.id for admin in await admission.admins_in_chat(connection)]
    await context.turn.work.include(*map(of_user, (*admins, *others)))


async def _locked_admins(tx: Transaction) -> list[Person]:
    admins = await admission.admins_in_chat(tx)
    await lock(tx, *(of_user(admin.id) for admin in admins))  # one may have just been appointed
    return admins


async def _count(context: Personal, tx: Transaction) -> None:
    allowed, user = context.settings.limits, context.user
    for window in (
        Window.of_user("limit_own_access_requests", user, allowed.access_requests_per_day, DAY),
        Window("limit_all_access_requests", "", allowed.all_access_requests_per_day, DAY),
    ):
        if lifts_at := await limits.take(context.database, tx, window, context.now):
            raise RateReached(window.name, cap=window.cap, lifts_at=lifts_at, user=context.user)


class AccessAnswered(Result):
    """What an admin made of a request."""

    user: str
    answer: Answer

    def card(self, words: Words) -> Card:
        return plain(words(f"access_request.did_{self.answer}", user=self.user))


@tool(Risk.HIGH, needs=Role.ADMIN, offered=False)
async def answer_access_request(
    context: Personal, request_id: Annotated[str, Field(max_length=40)], answer: Answer
) -> Plan:
    """Lets a stranger in, refuses them or blocks them, and tells them and every admin.

    It asks for no approval: the request's card says what will happen, and only that has its id.
    """
    await _include_admins(context, *await access_requests.askers(context.database, request_id))

    async def apply(tx: Transaction) -> AccessAnswered:
        request = await access_requests.claim(tx, request_id, context.now)
        if request is None:
            raise PublicRefusal("access_request_gone")
        if answer != "refuse":
            role: people.Access = "member" if answer == "allow" else "blocked"
            await people.set_role(context.database, tx, request.user_id, role)
        if answer == "allow":
            await people.remember_language(tx, request.user_id, request.language)
        admins = await _locked_admins(tx)
        context.turn.replies += [_card_for(admin, context, request, answer) for admin in admins]
        context.turn.replies += _verdict(context, request, answer)
        return AccessAnswered(user=request.user_id, answer=answer)

    return Plan({"request_id": request_id, "answer": answer}, Card(), apply)


def _turn_of(context: Personal, user: str, address: Address, language: Language | None) -> Turn:
    """For writing to someone other than the caller, in their language."""
    words = Words(language or "en", platforms.named(address.platform).command_prefix)
    conversation = Conversation(address=address, user=user)
    return Turn(conversation, words, context.turn.work, context.settings)


def _card_for(
    admin: Person, context: Personal, request: AccessRequest, answer: Answer | None = None
) -> Outgoing:
    """An admin's card. With the answer, it takes the place of the one that asked."""
    address = Address.direct(admin.id)
    turn = _turn_of(context, admin.id, address, admin.pinned_language or admin.language)
    words = turn.words
    who = [words("access_request.id", user=request.user_id)]
    who += [words("access_request.name", name=request.name)] if request.name else []
    card = Card(title=words("access_request.title"))
    if answer:
        lines = (*who, "", words(f"access_request.closed_{answer}", admin=context.user))
    else:
        lines = (*who, "", words("access.will_be_member", user=request.user_id))
        buttons = tuple(
            Button(
                label=words(f"access_request.{choice}"),
                action=f"{ANSWER_ACTION}:{choice}:{request.id}",
                style="positive" if choice == "allow" else "negative",
            )
            for choice in get_args(Answer)
        )
        footer = (words("cards.expires", at=request.expires_at),)
        card = card.model_copy(update={"buttons": buttons, "footer": footer})
    outgoing = turn.addressed(card.model_copy(update={"lines": lines}), address)
    # As a notice it waits behind replies, and expires if the admin's platform is not running.
    return outgoing.model_copy(update={"tag": f"{request.id} {admin.id}", "due_at": context.now})


def _verdict(context: Personal, request: AccessRequest, answer: Answer) -> list[Outgoing]:
    """What the stranger is told. A group in which they asked does not see it."""
    turn = _turn_of(context, request.user_id, request.address, request.language)
    key = "access_request.let_in" if answer == "allow" else "access_request.refused"
    turn.confide(plain(turn.words(key)))
    return turn.replies
