"""How `run`, `setup` and `doctor` drive a platform on which the running bot listens."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from messaging import platforms
from messaging.platforms import Platform

if TYPE_CHECKING:
    from aiohttp import web

    from bots.checkup.findings import Findings
    from config.settings import Settings
    from messaging.channel import Channel


class ServedPlatform(Platform, ABC):
    """Every command loads it, so each method imports what it needs only when it is called."""

    chatty_loggers: tuple[str, ...] = ()
    """Its libraries' loggers, which would print users' messages. Only warnings pass."""

    @abstractmethod
    def is_configured(self, settings: "Settings") -> bool:
        """Whether `run` starts it."""

    @abstractmethod
    def open_channel(self, settings: "Settings", http: "web.Application") -> "Channel":
        """It may add routes to `http`, which is served once every channel is made."""

    @abstractmethod
    def check(self, settings: "Settings", *, running: bool) -> "Findings":
        """Its part of `doctor`, configured or not. `running` says whether a bot is running."""

    async def ask_for_settings(self, settings: "Settings") -> dict[str, str]:
        """Its questions in `setup`. Returns the settings to save."""
        return {}

    async def finish_setup(self, settings: "Settings") -> None:
        """Runs at the end of `setup` if it is configured, such as to let the operator in."""
        return

    def ask_at_the_end(self, settings: "Settings") -> dict[str, str]:
        """Questions after all others, which leave in place the answers that scripts pipe in."""
        return {}


def served() -> list[ServedPlatform]:
    return [platform for platform in platforms.every() if isinstance(platform, ServedPlatform)]


def configured(settings: "Settings") -> list[ServedPlatform]:
    return [platform for platform in served() if platform.is_configured(settings)]
