"""Commands that say when and how the bot may speak first."""

from datetime import time

import regex

from agent.commands.invocation import Command, Invocation
from agent.typed import LATIN_DIGITS, take_account
from config.settings import EMAIL_ADDRESS
from messaging.events import Address
from tools import digests
from tools.digests import Subscription
from tools.preferences import Applicant
from tools.results import Refusal

_SWITCH = dict.fromkeys(("on", "yes", "start", "suru", "chalu", "सुरु", "चालु"), True)
_SWITCH |= dict.fromkeys(("off", "no", "none", "stop", "banda", "बन्द"), False)
_APPLICANTS: dict[str, Applicant] = {
    "public": "public",
    "abroad": "workers_abroad",
    "local": "local_residents",
}
_TIME = r"(\d{1,2})(?::(\d\d))? *([ap]m)?"
_HOURS = regex.compile(rf"{_TIME}(?: *[-–] *| +to +| +){_TIME}")


def switch(command: Invocation, word: str | None = None) -> bool:
    said = (command.argument if word is None else word).strip().casefold()
    if said not in _SWITCH:
        raise command.misused()
    return _SWITCH[said]


async def settings(command: Invocation) -> None:
    await command.call("get_settings")


async def mute(command: Invocation) -> None:
    await command.call("change_settings", muted=True)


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
    said = set(command.required().casefold().replace(",", " ").split())
    if said != {"none"} and not said <= _APPLICANTS.keys():
        raise command.misused()
    kinds = [kind for word, kind in _APPLICANTS.items() if word in said]
    await command.call("change_settings", ipo_kinds=kinds)


async def digest(command: Invocation) -> None:
    turn, on = command.turn, switch(command)
    address = turn.conversation.address if turn.shared else Address.direct(turn.user)
    if address.platform == "slack":  # a thread there is one exchange, and not a topic
        address = address.model_copy(update={"thread": ""})
    calendar, now = command.services.exchange.last_known.calendar, command.services.clock()
    last = calendar.latest_session(now)
    if now < calendar.closes_at(last):
        last = calendar.previous_trading_day(last)
    if on:
        turn.work.defer(lambda tx: digests.subscribe(tx, Subscription(address, turn.user), last))
        command.say("digest.on_here" if turn.shared else "digest.on")
    else:
        turn.work.defer(lambda tx: digests.unsubscribe(tx, address))
        command.say("digest.off")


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
    said = rest.translate(LATIN_DIGITS).casefold()
    asked = regex.fullmatch(r"|portfolio|(tax)? *(?:(\d{4})(?:[/-]\d{2,4})?)?", said)
    if asked is None:
        raise command.misused()
    kind, year = "tax" if any(asked.groups()) else "portfolio", asked[2] and int(asked[2])
    await command.call("send_statement", kind=kind, fiscal_year=year, account=account)


COMMANDS = (
    *(Command(run, takes_argument=False) for run in (settings, mute, unmute)),
    *map(Command, (timezone, quiet, eligible, email, statement)),
    Command(digest, tappable=True),
)
