"""The buttons that a result offers as next steps. Each runs a command that is marked `tappable`."""

from messaging.replies import Button
from messaging.words import Words


def command_button(words: Words, command: str, argument: str = "") -> Button:
    """Its label is the sentence `steps.<command>`."""
    return Button.running(words(f"steps.{command}"), f"{command} {argument}".strip())


def refresh_button(words: Words, command: str, argument: str = "") -> Button:
    """The command must be the one that gives this card, since the new card replaces it."""
    return Button.refreshing(words("steps.refresh"), f"{command} {argument}".strip())


def undo_button(words: Words, line: str) -> Button:
    """The command line must take back exactly the change that was just made."""
    return Button.running(words("steps.undo"), line)
