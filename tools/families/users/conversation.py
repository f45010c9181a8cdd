"""Starting a conversation afresh, and choosing its language."""

from dataclasses import replace

from messaging.replies import Card, plain
from messaging.words import Language, Words
from store.database import Transaction
from tools.context import Personal, Role
from tools.definition import Risk, tool
from tools.results import Plan, Result
from users import conversations, people


class Forgotten(Result):
    """The model will see nothing of what was said before."""

    def card(self, words: Words) -> Card:
        return plain(words("help.new"))


class LanguageChosen(Result):
    """The language of replies from now on; None if they follow what the user writes."""

    language: Language | None

    def card(self, words: Words) -> Card:
        return plain(words("help.language_pinned" if self.language else "help.language_free"))


@tool(Risk.HIGH, needs=Role.VISITOR, offered=False)
async def forget_conversation(context: Personal) -> Plan:
    """Forgets what the sender and the model have said in this chat."""

    async def apply(tx: Transaction) -> Forgotten:
        await conversations.forget(tx, context.turn.conversation)
        return Forgotten()

    return Plan({}, Card(), apply, public=True)


@tool(Risk.HIGH, offered=False)
async def set_language(context: Personal, language: Language | None = None) -> Plan:
    """Fixes the language of replies. Without one, they follow what the user writes."""
    turn = context.turn

    async def apply(tx: Transaction) -> LanguageChosen:
        await people.pin_language(tx, context.user, language)
        turn.words = replace(turn.words, language=language or turn.words.language)
        return LanguageChosen(language=language)

    return Plan({"language": language}, Card(), apply, public=True)
