"""The operator's `users invite`. The link alone goes to standard output."""

import typer

from bots.web.platform import PLATFORM
from bots.web.settings import WebSettings
from bots.web.site import site_of
from bots.web.starting import running_on
from config.clock import system_clock
from config.problems import OperatorError
from config.settings import Settings
from messaging import platforms
from store.database import Database
from store.scopes import of_user, subject
from users import people
from users.web import invitations, sign_in_links, sign_ins
from users.web.invitations import Invitation
from users.web.sign_in_links import INVITATION_LIFE


async def print_invitation(given: Settings, name: str) -> None:
    settings = await running_on(given) or given
    async with Database.open(settings.database) as database:
        make = _for_a_known_user if ":" in name else _for_a_new_member
        invitation = await make(database, settings, name)
    days = INVITATION_LIFE.days
    _say(f"This link signs in as {invitation.user}. It works once, within {days} days.")
    typer.echo(invitation.link)
    if settings.market != given.market:
        _say("The web chat is in the demo market. Other commands reach it with MITRA_MARKET=demo.")
    if not WebSettings.of(settings).web_url:
        _say("MITRA_WEB_URL is not set, so it opens only here, while `nepse-mitra web` runs.")


async def _for_a_new_member(database: Database, settings: Settings, typed: str) -> Invitation:
    try:
        name = invitations.checked_name(typed)
    except ValueError as error:
        raise OperatorError(str(error)) from error
    for user, known in (await invitations.names(database)).items():
        if known.casefold() == name.casefold():
            _say(f"This is a new account. For the earlier {known}: nepse-mitra users invite {user}")
    site, prefix = site_of(settings), PLATFORM.user_prefix
    async with database.write(subject("invitations")) as tx:
        return await invitations.invite(database, tx, site, prefix, name, system_clock())


async def _for_a_known_user(database: Database, settings: Settings, user: str) -> Invitation:
    if not platforms.is_user_id(user):
        raise OperatorError(f"{user!r} is not an id like {platforms.example_ids()}.")
    if not sign_ins.may_sign_in(await people.find(database, user), settings):
        raise OperatorError(f"{user} is not admitted. First run: nepse-mitra users allow {user}")
    expires_at = system_clock() + INVITATION_LIFE
    async with database.write(of_user(user)) as tx:
        return Invitation(user, await sign_in_links.make(tx, site_of(settings), user, expires_at))


def _say(line: str) -> None:
    typer.echo(line, err=True)
