"""Where each kind of market figure comes from, and how new it is."""

from pydantic import Field, computed_field

from market.board import Stamp
from market.floorsheet import freshness
from market.sync import company_data, sources
from messaging.replies import Card
from messaging.words import Words
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.funds import newest_navs
from tools.results import Json, Result


class Sources(Result):
    """How recent each kind of market data is, and which sources are failing."""

    newest: dict[str, Stamp | None] = Field(exclude=True)
    made_up: bool
    failing: list[str] = Field(default_factory=list)
    """The kinds whose source could not be read when it was last tried."""

    @computed_field
    def sources(self) -> dict[str, Json | None]:
        return {
            kind: {"source": stamp.source, "date": stamp.day, "stale": stamp.stale}
            if stamp
            else None
            for kind, stamp in self.newest.items()
        }

    def card(self, words: Words) -> Card:
        lines: list[str] = []
        for kind, stamp in self.newest.items():
            [known] = footer(words, [stamp]) if stamp else [words("origins.nothing")]
            warning = [words("announcements.failing")] if kind in self.failing else []
            lines += (words(f"origins.{kind}"), known, *warning, "")
        caveat = () if self.made_up else (words("origins.caveat"),)
        return Card(title=words("origins.title"), lines=tuple(lines[:-1]), footer=caveat)


@tool(Risk.LOW, offered=False)
async def get_sources(context: Public) -> Sources:
    """The source and the date of the newest prices, disclosures, dividends and offerings."""
    return await read_sources(context)


async def read_sources(context: Public) -> Sources:
    board = await context.exchange.board()
    shares = (quote for _, quote in board.quoted())
    quote = max(shares, key=lambda q: (q.bar.day, q.live_at or context.now), default=None)
    newest = {"prices": board.stamp(quote, context.now) if quote else None}
    for kind in ("disclosures", "dividends", "offerings"):
        newest[kind] = await context.exchange.stamp_of(kind)
    if context.settings.market != "demo":  # its feed gives these itself
        for kind in (company_data.REPORTS, company_data.INDEX_ARCHIVE):
            newest[kind] = await company_data.stamp_of(context.database, kind, context.today)
    newest |= await newest_navs(context)
    health = await sources.read(context.database, list(newest))
    failing = [kind for kind in newest if kind in health and health[kind].error]
    newest["floorsheet"] = await freshness.newest_stamp(
        context.database, board.calendar, context.now
    )
    failing += ["floorsheet"] if await freshness.is_failing(context.database) else []
    return Sources(newest=newest, made_up=context.settings.market == "demo", failing=failing)
