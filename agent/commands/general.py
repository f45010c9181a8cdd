"""Commands about the conversation itself, and the user's data."""

from agent.commands.invocation import Command, Invocation
from messaging.events import Event, Message
from messaging.words import Language

_LANGUAGES: dict[str, Language | None] = {
    "en": "en", "english": "en",
    "ne": "ne", "nepali": "ne", "नेपाली": "ne",
    "ne-latn": "ne-Latn", "roman": "ne-Latn",
    "auto": None,
}  # fmt: skip
_STOP = frozenset(["/stop", "stop", "roka", "rok", "रोक"])


def asks_to_stop(event: Event) -> bool:
    if not isinstance(event, Message) or event.attachments:
        return False
    text = event.text.casefold().strip(" .!।")
    return text in _STOP or text.split(maxsplit=1)[:1] == ["/stop"]


async def new(command: Invocation) -> None:
    await command.call("forget_conversation")


async def stop(command: Invocation) -> None:
    """The worker acted on it as it arrived. It gets a reply here unless a stopped turn gave one."""
    targets = command.turn.stop_signal.targets
    if not any(target.interrupted for target in targets):
        command.say("help.only_answers_stop" if targets else "help.nothing_to_stop")


async def language(command: Invocation) -> None:
    name = command.argument.casefold()
    if name not in _LANGUAGES:
        raise command.ask("language", keywords=tuple(_LANGUAGES))
    await command.call("set_language", language=_LANGUAGES[name])


async def log(command: Invocation) -> None:
    await command.call("get_my_log")


async def sources(command: Invocation) -> None:
    await command.call("get_sources")


async def web(command: Invocation) -> None:
    await command.call("link_to_the_web")


async def export(command: Invocation) -> None:
    await command.call("export_my_data")


async def delete_my_data(command: Invocation) -> None:
    await command.call("delete_my_data")


COMMANDS = (
    Command(language),
    Command(sources, takes_argument=False, tappable=True),
    *(Command(run, takes_argument=False) for run in (new, stop, log, web, export, delete_my_data)),
)
