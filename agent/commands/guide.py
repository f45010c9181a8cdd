"""Commands that teach: the other commands, and investing itself."""

from itertools import product

from agent.commands.invocation import Command, Invocation
from messaging.replies import Button, Card
from messaging.words import Words, catalogue, help_groups
from tools.context import Role
from tools.guide import articles
from tools.guide.buttons import article_button, contents_button, topic_button

_EXAMPLES = {"price": "price NABIL", "market": "market", "cost": "cost 100 NABIL 500"}


def examples(words: Words) -> tuple[Button, ...]:
    return tuple(Button.running(words(f"examples.{key}"), line) for key, line in _EXAMPLES.items())


async def start(command: Invocation) -> None:
    words = command.turn.words
    typed = "\n".join(words.slash + line for line in _EXAMPLES.values())
    lines = words("help.start", examples=typed).splitlines()
    command.turn.say(Card(lines=tuple(lines), buttons=examples(words)))


async def help_(command: Invocation) -> None:
    """[TOPIC | COMMAND | all]"""
    words, asked = command.turn.words, command.argument.casefold().removeprefix("/")
    topics = [key.removeprefix("help.") for key in help_groups(command.services.settings)]
    if command.caller.role is Role.ADMIN and not command.turn.shared:
        topics.append("admin")
    if asked == "all" or asked in topics:
        listed = "\n\n".join(words(f"help.{topic}") for topic in topics if asked in (topic, "all"))
        title = words("help.title" if asked == "all" else f"topics.{asked}")
        command.turn.say(Card(title=title, lines=tuple(listed.splitlines())))
        return
    if (named := asked.split()) and (card := _about_a_command(words, topics, named[0])):
        command.turn.say(card)
        return
    buttons = tuple(Button.running(words(f"topics.{topic}"), f"help {topic}") for topic in topics)
    lines = words("help.overview").splitlines()
    command.turn.say(Card(title=words("help.title"), lines=tuple(lines), buttons=buttons))


def _about_a_command(words: Words, topics: list[str], asked: str) -> Card | None:
    """Its lines of the help, its examples and a button for its group. A final "s" may be wrong."""
    for name, topic in product((asked, f"{asked}s", asked.removesuffix("s")), topics):
        starts = (f"{words.slash}{name} ", f"{words.slash}{name}:")
        if own := [line for line in words(f"help.{topic}").splitlines() if line.startswith(starts)]:
            has_usage = f"usage.{name}" in catalogue(words.language)
            usage = words(f"usage.{name}").splitlines() if has_usage else []
            shown = {line.partition(": ")[0] for line in own}
            more = [line for line in usage if line not in shown]
            button = Button.running(words(f"topics.{topic}"), f"help {topic}")
            return Card(lines=(*own, "", *more) if more else tuple(own), buttons=(button,))
    return None


async def guide(command: Invocation) -> None:
    """[TOPIC | QUESTION]"""
    words, asked = command.turn.words, command.argument.casefold()
    if not asked:
        title, line = words("guide.title"), words("guide.intro")
        buttons = [topic_button(words, topic) for topic in articles.topics()]
    elif asked in articles.topics():
        title, line = words(f"guide_topics.{asked}"), words("guide.choose")
        listed = (each for each in articles.articles().values() if each.topic == asked)
        buttons = [*(article_button(words, each.id) for each in listed), contents_button(words)]
    else:
        await command.call("read_guide", question=command.argument)
        return
    command.turn.say(Card(title=title, lines=(line,), buttons=tuple(buttons)))


class _AskedInSentences(Command):
    """A command whose argument is a question, so that a question after its name is still for it."""

    def claims(self, argument: str) -> bool:
        return True


COMMANDS = (
    Command(start, takes_argument=False),
    Command(help_, tappable=True),
    _AskedInSentences(guide, tappable=True),
)
