"""The one place where the layers are joined."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib import import_module

from agent.llm.model import Completion, Model, Request, Usage
from agent.routing.taps.overdue_cards import close_lost_terminal_calls
from bots.assistant import Assistant
from config.clock import Clock, system_clock
from config.settings import Settings
from market.exchange import Exchange
from messaging.channel import Sender
from store.database import Database
from tools.context import Services
from tools.definition import Tool
from tools.lazy_registry import built_in_tools
from tools.runtime.runner import Runner


async def import_the_sdk() -> None:
    await asyncio.to_thread(import_module, "agent.llm.claude")


def mailer_for(settings: Settings) -> Sender | None:
    if not settings.smtp_host:
        return None
    from bots.mail import Mailer

    return Mailer(settings)


class _LazyClaude:
    """Loads the SDK and its certificates, which takes seconds, off the loop and only if needed."""

    def __init__(self, settings: Settings, api_key: str) -> None:
        self._settings = settings
        self._api_key = api_key
        self._model: Model | None = None
        self._making = asyncio.Lock()

    async def complete(self, request: Request, usage: Usage) -> Completion:
        async with self._making:
            model = self._model = self._model or await asyncio.to_thread(self._make)
        return await model.complete(request, usage)

    def _make(self) -> Model:
        from agent.llm.claude import Claude

        return Claude(self._settings, self._api_key)

    async def close(self) -> None:
        if self._model is not None:
            await self._model.close()


def model_for(settings: Settings) -> Model | None:
    key = settings.anthropic_api_key
    return _LazyClaude(settings, key.get_secret_value()) if key else None


@asynccontextmanager
async def open_services(
    settings: Settings, clock: Clock = system_clock, market: type[Exchange] = Exchange
) -> AsyncIterator[Services]:
    async with (
        Database.open(settings.database) as database,
        market.open(settings, database, clock) as exchange,
    ):
        yield Services(settings, database, exchange, clock)


@asynccontextmanager
async def _outside_tools(services: Services) -> AsyncIterator[Mapping[str, Tool]]:
    if not services.settings.mcp_servers:  # as is usual, so spare each command the imports
        yield {}
        return
    from bots.mcp.attached import attach
    from tools.mcp.offering import accepted_tools

    async with attach(services.settings) as servers:
        yield await accepted_tools(services, servers)


@asynccontextmanager
async def open_assistant(
    settings: Settings,
    clock: Clock = system_clock,
    tools: Mapping[str, Tool] | None = None,
    model: Model | None = None,
    market: type[Exchange] = Exchange,
) -> AsyncIterator[Assistant]:
    """`tools` stands in for the built-in ones. Accepted outside tools follow them.

    `model` stands in for the configured one, and is closed at the end.
    """
    model = model or model_for(settings)
    async with (
        open_services(settings, clock, market) as services,
        _outside_tools(services) as outside,
    ):
        built_in = tools or built_in_tools(settings)
        runner = Runner({**built_in, **outside} if outside else built_in, services)
        assistant = Assistant(services, runner, model)
        if settings.mcp_servers:
            await close_lost_terminal_calls(services, assistant.taps)
        try:
            yield assistant
        finally:
            if model:
                await model.close()
