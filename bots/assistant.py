"""The assistant's parts, joined to each other."""

from agent.llm.lazy_loop import LazyModelLoop
from agent.llm.model import Model
from agent.routing.router import Router
from agent.routing.taps.card_taps import CardTaps
from messaging.words import LANGUAGES, catalogue
from tools.context import Services
from tools.guide.search import index_guide
from tools.runtime.runner import Runner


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
        for language in LANGUAGES:
            catalogue(language)
        index_guide()
        if self.loop:
            self.loop.load()
