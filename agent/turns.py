"""How every turn begins and ends, whether a user or a scheduled job started it."""

from functools import partial

from config.settings import Settings
from messaging import platforms
from messaging.events import Conversation
from messaging.turn import Turn
from messaging.words import Language, Words
from store.unit_of_work import UnitOfWork
from tools.context import Caller
from tools.runtime import log


def new_turn(
    settings: Settings, conversation: Conversation, work: UnitOfWork, language: Language | None
) -> Turn:
    """Starts a turn that writes in the language, and names commands as its platform does."""
    words = Words(language or "en", platforms.named(conversation.address.platform).command_prefix)
    return Turn(conversation, words, work, settings)


def keep_log(caller: Caller) -> None:
    """Stores the turn's tool calls and their cost when the turn commits."""
    user = None if caller.turn.erased else caller.turn.user
    caller.turn.work.defer(
        partial(log.save, user=user, calls=caller.calls, microdollars=caller.microdollars)
    )
