"""A sector's companies, compared."""

from typing import Annotated

from market import facts
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import MOST_SYMBOLS
from tools.context import Public
from tools.definition import Risk, tool
from tools.families.market.companies.company import sector_name
from tools.families.market.companies.fundamentals import Fundamentals, fundamentals_of
from tools.families.market.screening.screener import Sector, belongs
from tools.results import PublicRefusal


class SectorFundamentals(Fundamentals):
    """The figures of a sector's most traded companies."""

    sector: Sector
    companies_in_sector: Annotated[int, facts.number()]

    def card(self, words: Words) -> Card:
        card, shown, count = super().card(words), len(self.companies), self.companies_in_sector
        if shown == count:
            return card
        name = sector_name(self.companies[0].sector)
        name = words("compare.insurance") if self.sector == "insurance" else name
        opening = words("compare.most_traded", sector=name, shown=shown, count=count)
        return card.model_copy(update={"lines": (opening, "", *card.lines)})

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        everyone = Button.running(words("compare.whole_sector"), f"screen {self.sector} sort:pe")
        return (everyone, *super().next_buttons(words))


@tool(Risk.LOW, offered=False, noted=True)
async def compare_sector(context: Public, sector: Sector) -> SectorFundamentals:
    """`get_fundamentals` of the five companies in a sector with the highest latest turnover."""
    board = await context.exchange.board()
    members = [(security, q.bar) for security, q in board.quoted() if belongs(security, sector)]
    if not members:
        raise PublicRefusal("none_in_sector")
    members.sort(key=lambda member: (member[1].day, member[1].turnover or 0), reverse=True)
    compared = await fundamentals_of(context, [security for security, _ in members[:MOST_SYMBOLS]])
    return SectorFundamentals(**dict(compared), sector=sector, companies_in_sector=len(members))
