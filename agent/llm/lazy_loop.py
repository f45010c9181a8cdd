"""The model loop, made only when it is first needed."""

from typing import TYPE_CHECKING

from agent.llm.model import Model
from messaging.events import Message
from tools.context import Caller, Services
from tools.runtime.runner import Runner

if TYPE_CHECKING:
    from agent.llm.loop import ModelLoop


class LazyModelLoop:
    """Spares a command or a quick answer the tools' schemas and the answer check's patterns.

    They take about half a second to make, so the running bot calls `load` as it starts.
    """

    def __init__(self, model: Model, runner: Runner, services: Services) -> None:
        self.model = model
        self._runner = runner
        self._services = services
        self._loop: ModelLoop | None = None

    def load(self) -> "ModelLoop":
        if self._loop is None:
            from agent.llm.loop import ModelLoop

            self._loop = ModelLoop(self.model, self._runner, self._services)
        return self._loop

    async def answer(self, caller: Caller, message: Message) -> None:
        await self.load().answer(caller, message)
