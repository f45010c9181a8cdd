"""Reads a trade's figures and security from a command, and asks for whichever is missing."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from agent.commands.invocation import Invocation
from agent.parsing.command_values import read_number, words_of
from agent.parsing.trade_arguments import TradeArguments, read_terms
from tools.arguments import check_typed
from tools.results import Refusal

_AROUND_THE_ANSWER = {"quantity": ("", "kitta"), "price": ("@", ""), "amount": ("Rs", "")}
"""Words that mark an answer as that figure, wherever the other figure stands."""
_MOST_NUMBERS_SHOWN = 8


async def read_trade(
    command: Invocation, text: str, figures: Sequence[str], optional: Sequence[str] = ()
) -> TradeArguments:
    """Gives each figure that is not optional, and one name. `text` has no date or account left."""
    text = await command.with_figures(text)
    subsets = (part for n in range(len(figures), -1, -1) for part in combinations(figures, n))
    terms = next(filter(None, (read_terms(text, part, {}) for part in subsets)), None)
    if terms is None:
        raise unclear_figures(command, text, figures, {})
    if len(terms.names) > 1:
        raise await command.too_many(terms.names)
    # An answer goes first, since an account's name at the end would take it in.
    if not terms.names:
        raise command.ask("symbol", after=command.argument, takes_a_name=True)
    if missing := next((name for name in figures if name not in terms.figures), None):
        if malformed := [word for word in terms.names[0].split() if word[0].isdigit()]:
            raise command.not_understood(malformed[0])  # "610,5" was meant as the figure
        check_typed({name: n for name, n in terms.figures.items() if name != "quantity"})
        if missing in optional:
            return terms
        before, after = _AROUND_THE_ANSWER[missing]
        raise command.ask(
            f"{missing}_of_units" if "quantity" in terms.figures else f"{missing}_of",
            {"symbol": terms.names[0][:80], "quantity": _units(command, terms)},
            before=before,
            after=f"{after} {command.argument}",
            figure=missing,
        )
    return terms


def _units(command: Invocation, terms: TradeArguments) -> str:
    return command.turn.words.exact(terms.figures.get("quantity"))


def unclear_figures(
    command: Invocation, text: str, bare: Sequence[str], labels: Mapping[str, str]
) -> Refusal:
    """Says why there is no one way to read the figures in a line."""
    if "price" in bare and read_terms(f"{text} each", bare, labels):
        return command.fault("total_or_each")
    numbers = [word for word in words_of(text) if read_number(word.rstrip("%,")) is not None]
    if not numbers:
        return command.fault("no_figures")
    return command.fault("unclear_figures", numbers=numbers[:_MOST_NUMBERS_SHOWN])
