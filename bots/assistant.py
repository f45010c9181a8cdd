"""The assistant's parts, joined to each other."""

from agent.llm.loop import ModelLoop
from agent.llm.model import Model
from agent.routing.card_taps import CardTaps
from agent.routing.router import Router
from messaging.words import LANGUAGES, catalogue
from tools.context import Services
from tools.runtime.runner import Runner


class Assistant:
    """What an entry point, such as the running bot or the terminal, works with.

    The layers below never see it. Each of their classes is given only the parts that it uses.
    """

    def __init__(self, services: Services, runner: Runner, model: Model | None) -> None:
        for language in LANGUAGES:
            catalogue(language)  # now, so that no turn waits for the disk
        self.services = services
        self.runner = runner
        self.taps = CardTaps(runner, services)
        self.loop = ModelLoop(model, runner, services) if model else None
        self.router = Router(services, runner, self.taps, self.loop)
