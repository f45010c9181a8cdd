"""What the page offers while a user types, and in an empty chat. It filters the lists itself."""

from agent.commands.guide import examples
from messaging.command_menu import described_commands
from messaging.replies import RUN
from messaging.words import Words, help_groups
from tools.context import Services
from tools.results import Json


def suggestions(services: Services, words: Words) -> Json:
    commands = described_commands(words, help_groups(services.settings))
    del commands["ask"]  # which is for groups
    securities = services.exchange.last_known.securities
    return {
        "commands": [{"name": name, "does": does} for name, does in commands.items()],
        "symbols": [
            {"symbol": symbol, "name": securities[symbol].name}
            for symbol in sorted(securities)
            if securities[symbol].status != "delisted"
        ],
        "examples": [
            {"label": button.label, "text": words.slash + button.action.removeprefix(f"{RUN}:")}
            for button in examples(words)
        ],
    }
