"""The routes that sign a browser in: by a link, by a mailed code, or as a new visitor."""

import re
from collections.abc import Awaitable, Callable

from aiohttp import web
from pydantic import BaseModel, StrictBool

from agent.parsing.command_values import LATIN_DIGITS
from bots.http_server import DISPATCHER, SERVICES
from bots.web.chat.addresses import PLATFORM
from bots.web.signin import allowances, cookies, errors
from bots.web.signin.accounts import account_of
from bots.web.signin.mailed_codes import mail_codes
from bots.web.signin.requests import body_of, device_name
from config.settings import EMAIL_ADDRESS
from messaging.words import Language
from store.database import Transaction
from store.scopes import of_user, subject
from tools.runtime.limits import MINUTE
from users import people
from users.web import invitations, sign_in_codes, sign_in_links, sign_ins, sign_outs

ROUTES = web.RouteTableDef()

_MOST_ADDRESS_CHARACTERS = 254


class _Entry(BaseModel):
    language: Language | None = None
    switch: StrictBool = False
    """The user has agreed to sign out whoever else is signed in on this browser."""


class _Link(_Entry):
    token: str


class _Code(_Entry):
    attempt: str
    code: str


class _Mailbox(BaseModel):
    address: str
    language: Language | None = None


@ROUTES.get("/api/session")
async def _session(request: web.Request) -> web.Response:
    services, sign_in = request.app[SERVICES], await cookies.sign_in_of(request)
    settings = services.settings
    response = web.json_response(
        {
            "account": await account_of(services.database, sign_in.user) if sign_in else None,
            "open": settings.access == "open",
            "mail": bool(settings.smtp_host),
            "demo": settings.market == "demo",
        }
    )
    if sign_in:
        await sign_ins.note_use(services.database, sign_in, services.clock())
        cookies.set_cookie(response, settings, cookies.token_in(request))
    return response


@ROUTES.post("/api/sign-in/link/preview")
async def _preview_link(request: web.Request) -> web.Response:
    user = await _owner_of_link(request, await body_of(request, _Link))
    return web.json_response({"account": await account_of(request.app[SERVICES].database, user)})


@ROUTES.post("/api/sign-in/link")
async def _by_link(request: web.Request) -> web.Response:
    link = await body_of(request, _Link)

    async def spend(tx: Transaction) -> None:
        if not await sign_in_links.spend(tx, link.token, request.app[SERVICES].clock()):
            raise errors.link_expired()

    return await _sign_in(request, await _owner_of_link(request, link), link, spend)


async def _owner_of_link(request: web.Request, link: _Link) -> str:
    services = request.app[SERVICES]
    user = await sign_in_links.owner_of(services.database, link.token, services.clock())
    if user is None or not await _is_admitted(request, user):
        raise errors.link_expired()
    return user


@ROUTES.post("/api/sign-in/mail")
async def _ask_for_code(request: web.Request) -> web.Response:
    services, mailbox = request.app[SERVICES], await body_of(request, _Mailbox)
    address = mailbox.address.strip()
    if not services.settings.smtp_host:
        raise errors.no_mail()
    if len(address) > _MOST_ADDRESS_CHARACTERS or not re.fullmatch(EMAIL_ADDRESS, address):
        raise errors.bad_address()
    await allowances.count_mailed_code(request, address)
    attempt = await mail_codes(services, request.app[DISPATCHER], address, mailbox.language)
    minutes = sign_in_codes.LIFE // MINUTE
    return web.json_response({"attempt": attempt, "minutes": minutes}, status=202)


@ROUTES.post("/api/sign-in/code")
async def _by_code(request: web.Request) -> web.Response:
    services, typed = request.app[SERVICES], await body_of(request, _Code)
    code = "".join(typed.code.translate(LATIN_DIGITS).split())
    most = services.settings.limits.email_code_attempts
    await allowances.count_guess(request)
    async with services.database.write(subject("sign-in codes")) as tx:
        user = await sign_in_codes.guess(tx, typed.attempt, code, most, services.clock())
    if user is None or not await _is_admitted(request, user):
        raise errors.wrong_code()

    async def spend(tx: Transaction) -> None:
        if not await sign_in_codes.spend(tx, typed.attempt):
            raise errors.wrong_code()

    return await _sign_in(request, user, typed, spend)


@ROUTES.post("/api/sign-in/open")
async def _as_a_visitor(request: web.Request) -> web.Response:
    entry = await body_of(request, _Entry)
    if request.app[SERVICES].settings.access != "open":
        raise errors.invitation_only()
    if await cookies.sign_in_of(request):
        raise errors.other_account()
    await allowances.count_new_account(request)
    user = invitations.new_user_id(PLATFORM)

    async def register(tx: Transaction) -> None:
        await people.remember_language(tx, user, entry.language or "en")

    return await _sign_in(request, user, entry, register)


async def _is_admitted(request: web.Request, user: str) -> bool:
    services = request.app[SERVICES]
    return sign_ins.may_sign_in(await people.find(services.database, user), services.settings)


async def _sign_in(
    request: web.Request, user: str, entry: _Entry, first: Callable[[Transaction], Awaitable[None]]
) -> web.Response:
    """`first` spends the link or the code in the same transaction, and raises if another has."""
    services, current = request.app[SERVICES], await cookies.sign_in_of(request)
    if current and current.user != user and not entry.switch:
        raise errors.other_account()
    person = await people.find(services.database, user)
    async with services.database.write(
        of_user(user), of_user(current.user if current else user)
    ) as tx:
        await first(tx)
        if current and current.user == user:  # so that the device keeps its push subscription
            token = cookies.token_in(request)
        else:
            await sign_outs.end_by_token(tx, cookies.token_in(request))
            token = await sign_ins.start(tx, user, device_name(request), services.clock())
        if entry.language and not person.language:
            await people.remember_language(tx, user, entry.language)
    response = web.json_response({"account": await account_of(services.database, user)})
    cookies.set_cookie(response, services.settings, token)
    return response
