"""The assistant's parts, joined to each other."""

from importlib import import_module

from agent.llm.lazy_loop import LazyModelLoop
from agent.llm.model import Model
from agent.routing.router import Router
from agent.routing.taps.card_taps import CardTaps
from messaging.words import LANGUAGES, catalogue
from tools.context import Services
from tools.runtime.runner import Runner

IMPORTED_AT_FIRST_USE = (
    "agent.commands.table",
    "agent.routing.everyday",
    "agent.routing.files.pictures",
    "httpx",
    "market.datasets.loading",
    "messaging.text.markdown",
    "tools.registry",
)
"""Slow imports that a quick answer at the command line does without."""


class Assistant:
    """What an entry point, such as the running bot or the terminal, works with.

    The layers below never see it. Each of their classes is given only the parts that it uses.
    """

    def __init__(self, services: Services, runner: Runner, model: Model | None) -> None:
        self.services = services
        self.runner = runner
        self.taps = CardTaps(runner, services)
        self.loop = LazyModelLoop(model, runner, services) if model else None
        self.router = Router(services, runner, self.taps, self.loop)

    def preload(self) -> None:
        """Loads now what would be loaded at first use, so that no turn holds up the others."""
        from tools.guide.search import index_guide

        for module in IMPORTED_AT_FIRST_USE:
            import_module(module)
        list(self.runner.tools)
        for language in LANGUAGES:
            catalogue(language)
        index_guide()
        if self.loop:
            self.loop.load()
