"""Commands that say when and how the bot may speak first."""

from datetime import time
from decimal import Decimal
from typing import get_args

import regex

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import LATIN_DIGITS, take_account, take_fiscal_year
from agent.parsing.trade_arguments import spellings, take_keywords
from config.settings import EMAIL_ADDRESS
from tools.arguments import check_typed
from tools.families.notifications.settings import LONGEST_MUTE
from tools.results import Refusal
from tools.runtime.limits import MINUTE
from users.preferences import Applicant

_SWITCH = dict.fromkeys(("on", "yes", "start", "suru", "chalu", "सुरु", "चालु"), True)
_SWITCH |= dict.fromkeys(("off", "no", "none", "stop", "banda", "बन्द"), False)
_APPLICANTS = spellings(
    public="public sarbasadharan सर्वसाधारण",
    workers_abroad="abroad bidesh baideshik विदेश बिदेश वैदेशिक",
    local_residents="local sthaniya स्थानीय",
)
_STATEMENTS = spellings(portfolio="portfolio पोर्टफोलियो", tax="tax kar कर")
_TIME = r"(\d{1,2})(?::(\d\d))?(?: *([ap]m))?"
_HOURS = regex.compile(rf"{_TIME}(?: *[-–] *| +to +| +){_TIME}")

_MINUTES_IN = {
    unit: minutes
    for minutes, units in {
        1: "m min mins minute minutes minet मिनेट",
        60: "h hr hrs hour hours ghanta घण्टा घन्टा",
        24 * 60: "d day days din दिन",
        7 * 24 * 60: "w week weeks hapta हप्ता",
        30 * 24 * 60: "month months mahina महिना",
    }.items()
    for unit in units.split()
}
_SPAN = regex.compile(
    r"(?:for\s+)?(?:(?P<number>[0-9]{1,6}(?:\.[0-9]{1,2})?)\s*(?P<unit>\L<units>)\s*){1,3}",
    units=list(_MINUTES_IN),
)
_PREVIEW = ("", "preview", "now", "namuna", "नमुना")


def switch(command: Invocation, word: str | None = None) -> bool:
    said = (command.argument if word is None else word).strip().casefold()
    if said not in _SWITCH:
        raise command.misused()
    return _SWITCH[said]


async def settings(command: Invocation) -> None:
    await command.call("get_settings")


async def mute(command: Invocation) -> None:
    """[HOW LONG], such as 2h, 3 days or 1h 30m."""
    minutes = _minutes(command) if command.argument else None
    await command.call("change_settings", muted=True, muted_minutes=minutes)


def _minutes(command: Invocation) -> int:
    said = command.argument.translate(LATIN_DIGITS).casefold()
    span = _SPAN.fullmatch(said)
    if span is None:
        raise Refusal("mute_how_long", said=command.argument[:40])
    parts = zip(span.captures("number"), span.captures("unit"), strict=True)
    minutes = int(sum(Decimal(number) * _MINUTES_IN[unit] for number, unit in parts))
    if not 0 < minutes <= LONGEST_MUTE // MINUTE:
        raise Refusal("mute_out_of_range", days=LONGEST_MUTE.days)
    return minutes


async def unmute(command: Invocation) -> None:
    await command.call("change_settings", muted=False)


async def timezone(command: Invocation) -> None:
    await command.call("change_settings", zone=command.required())


async def quiet(command: Invocation) -> None:
    said = command.required().translate(LATIN_DIGITS).casefold()
    if _SWITCH.get(said) is False:
        await command.call("change_settings", quiet_hours=[])
        return
    match = _HOURS.fullmatch(said)
    edges = [_time(*match.groups()[:3]), _time(*match.groups()[3:])] if match else [None]
    if None in edges or len(set(edges)) < 2:
        raise command.misused()
    await command.call("change_settings", quiet_hours=[str(edge) for edge in edges])


def _time(hours: str, minutes: str | None, half: str | None) -> time | None:
    if int(hours) > (12 if half else 24) or int(minutes or 0) > 59:
        return None
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours) % 24
    return time(hour, int(minutes or 0))


async def eligible(command: Invocation) -> None:
    said, rest = take_keywords(command.required().replace(",", " "), _APPLICANTS)
    if (rest and said) or (not said and _SWITCH.get(rest.casefold()) is not False):
        raise command.misused()
    kinds = [kind for kind in get_args(Applicant) if kind in said]
    await command.call("change_settings", ipo_kinds=kinds)


async def digest(command: Invocation) -> None:
    """on or off; or with neither, a preview."""
    if command.argument.casefold() in _PREVIEW:
        await command.call("preview_group_digest" if command.turn.shared else "preview_digest")
    else:
        await command.call("set_digest", on=switch(command))


async def email(command: Invocation) -> None:
    """ADDRESS, CODE, off, or alerts on|off."""
    if not command.services.settings.smtp_host:
        raise Refusal("no_email")
    if command.turn.shared:
        raise Refusal("only_in_direct_chat")
    said = command.required().translate(LATIN_DIGITS)
    first, _, rest = said.casefold().partition(" ")
    if regex.fullmatch(r"[0-9]{6}", said):
        await command.call("confirm_email", code=said)
    elif first == "alerts":
        await command.call("change_settings", by_email=switch(command, rest))
    elif _SWITCH.get(said.casefold()) is False:
        await command.call("forget_email")
    elif len(said) <= 254 and regex.fullmatch(EMAIL_ADDRESS, said):
        await command.call("set_email", address=said)
    else:
        raise command.misused()


async def statement(command: Invocation) -> None:
    """[portfolio | tax [YEAR]] [account NAME]"""
    if not command.services.settings.smtp_host:
        raise Refusal("no_email")
    account, rest = take_account(command.argument)
    year, rest = take_fiscal_year(rest, command.today)
    kinds, rest = take_keywords(rest, _STATEMENTS)
    kinds |= {"tax"} if year else set()
    if rest or len(kinds) > 1:
        raise command.misused()
    given = check_typed({"fiscal_year": year, "account": account})
    await command.call("send_statement", kind=next(iter(kinds), "portfolio"), **given)


class MuteCommand(Command):
    """It leaves "mute NABIL alerts" to be read as a sentence, where no slash was typed."""

    def claims(self, argument: str) -> bool:
        return not argument or bool(_SPAN.fullmatch(argument.translate(LATIN_DIGITS).casefold()))


COMMANDS = (
    Command(settings, takes_argument=False),
    Command(unmute, takes_argument=False, tappable=True),
    *map(Command, (timezone, quiet, eligible, email, statement)),
    MuteCommand(mute),
    Command(digest, tappable=True),
)
