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
        "examples": [{"label": label, "text": text} for label, text in _examples(words).items()],
    }


def _examples(words: Words) -> dict[str, str]:
    """What each label sends: the commands of /start, a question in plain words, and a portfolio."""
    question = words("web_examples.ipo")
    return {
        **{each.label: "/" + each.action.removeprefix(f"{RUN}:") for each in examples(words)},
        question: question,
        words("web_examples.portfolio"): "/portfolio",
    }
