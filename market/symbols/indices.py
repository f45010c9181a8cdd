"""NEPSE's 17 indices."""

from typing import Literal, NamedTuple, TypeAlias, cast

import regex

from config.files import read_toml

SectorName: TypeAlias = Literal[
    "banking", "development_bank", "finance", "microfinance", "life_insurance",
    "non_life_insurance", "hydropower", "hotels_and_tourism", "manufacturing", "trading",
    "investment", "mutual_fund", "others",
]  # fmt: skip
IndexName: TypeAlias = Literal["nepse", "sensitive", "float", "sensitive_float", SectorName]


class Index(NamedTuple):
    """One of NEPSE's indices, with its sector if it has one."""

    name: IndexName
    nepse_id: int
    code: str
    sector: str | None = None
    """As the exchange's company list spells it."""

    @property
    def symbol(self) -> str:
        """The index's key in the board and history. Its caret prevents a clash with a security."""
        return f"^{self.code}"


INDICES = {
    index.name: index
    for index in (
        Index("nepse", 58, "NEPSE"),
        Index("sensitive", 57, "SENSIND"),
        Index("float", 62, "FLOATIND"),
        Index("sensitive_float", 63, "SENSFLTIND"),
        Index("banking", 51, "BANKSUBIND", "Commercial Banks"),
        Index("development_bank", 55, "DEVBANKIND", "Development Banks"),
        Index("finance", 60, "FININD", "Finance"),
        Index("microfinance", 64, "MICRFININD", "Microfinance"),
        Index("life_insurance", 65, "LIFINSIND", "Life Insurance"),
        Index("non_life_insurance", 59, "NONLIFIND", "Non Life Insurance"),
        Index("hydropower", 54, "HYDPOWIND", "Hydro Power"),
        Index("hotels_and_tourism", 52, "HOTELIND", "Hotels And Tourism"),
        Index("manufacturing", 56, "MANPROCIND", "Manufacturing And Processing"),
        Index("trading", 61, "TRDIND", "Tradings"),
        Index("investment", 67, "INVIDX", "Investment"),
        Index("mutual_fund", 66, "MUTUALIND", "Mutual Fund"),
        Index("others", 53, "OTHERSIND", "Others"),
    )
}
INDICES_BY_ID = {index.nepse_id: index for index in INDICES.values()}


def _spelling(name: str) -> str:
    words = _WORD.findall(name.casefold().replace("_", " "))
    joined = "".join(word for word in words if word not in _FILLER)
    return joined.removesuffix("s").translate(_ALIKE)


_WORD = regex.compile(r"\w+")
_ALIASES = read_toml("aliases.toml")["indices"]
_ALIKE = str.maketrans("ीूवश", "िुबस", "्")
_FILLER = frozenset([
    "index", "sub", "subindex", "sector", "and", "तथा", "समूह", "समूहको", "सूचक", "परिसूचक", "उपसूचक",
    "इन्डेक्स",
])  # fmt: skip
_BY_SPELLING = {
    _spelling(spelling): index
    for index in INDICES.values()
    for spelling in (
        index.name,
        index.code,
        index.sector or index.name,
        *_ALIASES[index.name],
    )
}
_BEGINNINGS = {spelling[:end] for spelling in _BY_SPELLING for end in range(len(spelling) + 1)}
_INSURANCE = {*map(_spelling, _ALIASES["insurance"])}


def sector_named(name: str) -> SectorName | Literal["insurance"] | None:
    """The index of the sector with this name. "Insurance" has none: it is two sectors."""
    if _spelling(name) in _INSURANCE:
        return "insurance"
    index = index_named(name)
    return cast(SectorName, index.name) if index and index.sector else None


def may_begin_an_index(word: str) -> bool:
    return _spelling(word) in _BEGINNINGS


def index_named(name: str) -> Index | None:
    return _BY_SPELLING.get(_spelling(name))
