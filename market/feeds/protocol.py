"""What a source of current figures must offer. A licensed feed would be one more such class."""

from datetime import date
from typing import Protocol

from market.symbols.indices import Index
from market.values import Bar, Depth, Disclosure, Profile, Quote, Security, Session


class FeedError(Exception):
    """The source failed, or said something that cannot be trusted. The text is for the operator."""


class Feed(Protocol):
    """A source of current market figures. Each is registered in `config/feeds.py`."""

    async def session(self) -> Session: ...

    async def prices(self, session: Session) -> list[tuple[Security, Quote]]:
        """All that traded in the latest session. Its securities hold no more than their names."""

    async def indices(self, session: Session) -> list[Quote]: ...

    async def securities(self) -> list[Security]: ...

    async def holidays(self, year: int) -> dict[date, str]: ...

    async def company(self, security: Security) -> tuple[Profile, Quote | None]:
        """With its last trade, which `prices` lacks if that was before the latest session."""

    async def depth(self, security: Security) -> Depth | None: ...

    async def disclosures(self) -> list[Disclosure]: ...

    async def closes(self, day: date) -> dict[str, Bar]:
        """All that traded on an earlier day."""

    async def history(self, of: Security | Index) -> list[Bar]:
        """As far back as the source goes, oldest first."""

    async def close(self) -> None: ...
