"""The command that lists, renames and merges accounts."""

from agent.commands.invocation import Command, Invocation
from agent.parsing.trade_arguments import spellings, take_keywords
from tools.arguments import check_typed

_ACTIONS = spellings(rename="rename pherne fera फेर्ने फेर", merge="merge join gabhne gabha गाभ्ने गाभ")
_BETWEEN_NAMES = ("into", "to", "as", "with", "and", "lai", "लाई", "ra", "र", "→", "->", ",")


async def accounts(command: Invocation) -> None:
    """Alone, or with "rename OLD to NEW" or "merge ONE into OTHER"."""
    first, *rest = command.argument.casefold().replace(",", " , ").split() or ["list"]
    if first == "list" and not rest:
        await command.call("list_accounts")
        return
    actions, _ = take_keywords(first, _ACTIONS)
    names = _two_names(rest)
    if not (actions and names):
        raise command.misused()
    for name in names:
        check_typed({"account": name})
    old, new = names
    await command.call("rename_account", account=old, new_name=new, merge="merge" in actions)


def _two_names(words: list[str]) -> tuple[str, str] | None:
    for joiner in _BETWEEN_NAMES:
        if joiner in words[1:-1]:
            at = words.index(joiner, 1)
            return " ".join(words[:at]), " ".join(words[at + 1 :])
    return (words[0], words[1]) if len(words) == 2 and words[1] not in _BETWEEN_NAMES else None


COMMANDS = (Command(accounts, tappable=True),)
