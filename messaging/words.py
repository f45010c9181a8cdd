"""Everything that code says, in the reader's language, from the catalogues in config/."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias, get_args

from nepali.datetime import nepalidate
from nepali.number import add_comma

from config.clock import NEPAL
from config.files import names_in, read_toml
from config.settings import Settings

Language: TypeAlias = Literal["en", "ne", "ne-Latn"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
HELP_GROUPS = (
    "help.market",
    "help.portfolio",
    "help.funds",
    "help.sums",
    "help.watch",
    "help.settings",
    "help.paper",
    "help.email",
    "help.general",
)
"""The keys that list commands, a line each."""


def help_groups(settings: Settings) -> list[str]:
    return [key for key in HELP_GROUPS if settings.smtp_host or key != "help.email"]


@cache
def catalogue(language: Language) -> dict[str, str]:
    return {
        f"{section}.{name}": text
        for file in names_in(f"languages/{language}")
        if file.endswith(".toml")
        for section, texts in read_toml(file).items()
        for name, text in texts.items()
    }


@dataclass(frozen=True)
class Phrase:
    """A catalogue key given as a value, to be put in the reader's language with the rest."""

    key: str


@dataclass(frozen=True)
class Words:
    """Gives sentences, numbers and dates in one reader's language."""

    language: Language = "en"
    slash: str = "/"
    """What a command begins with on the reader's platform."""

    def __call__(self, key: str, /, **values: object) -> str:
        shown = {name: self.show(value) for name, value in values.items()}
        return catalogue(self.language)[key].format(slash=self.slash, **shown)

    def show(self, value: object) -> str:
        match value:
            case None:
                return self("common.unknown")
            case Phrase(key):
                return self(key)
            case datetime():
                return self("common.time", time=f"{value.astimezone(NEPAL):%Y-%m-%d %H:%M:%S}")
            case date():
                return self._both_calendars(value)
            case Decimal():
                return grouped(value, places=2)
            case int():
                return grouped(Decimal(value), places=0)
            case list() | tuple():
                return ", ".join(map(self.show, value))
            case _:
                return str(value)

    def units(self, quantity: Decimal) -> str:
        return grouped(quantity, places=0)

    def percent(self, change: Decimal | None) -> str:
        return self.show(None) if change is None else f"{signed(change)}%"

    def rate(self, percent: Decimal | None) -> str:
        return self.show(None) if percent is None else f"{grouped(percent, places=0)}%"

    def exact(self, value: object) -> str:
        """A number with no more decimal places than it has."""
        return self.units(value) if isinstance(value, Decimal) else self.show(value)

    def rupees(self, amount: Decimal | None) -> str:
        return self.show(None) if amount is None else self("common.rupees", amount=amount)

    def large_rupees(self, amount: Decimal | None) -> str:
        """As investors say it: Rs 1.47 kharba."""
        for unit, power in (("kharba", 11), ("arba", 9), ("crore", 7), ("lakh", 5)):
            if amount is not None and abs(amount) >= 10**power:
                return self(f"units.{unit}", amount=round(amount.scaleb(-power), 2))
        return self.rupees(amount)

    def _both_calendars(self, day: date) -> str:
        if (sambat := _sambat(day)) is None:
            return day.isoformat()
        month = self("common.months").split()[sambat.month - 1]
        return f"{day.isoformat()} ({sambat.day} {month} {sambat.year})"


@lru_cache(maxsize=1000)  # the conversion counts through every year
def _sambat(day: date) -> Any:
    try:
        return nepalidate.from_date(day)
    except ValueError:  # beyond the years that the calendar has been published for
        return None


def grouped(number: Decimal, places: int) -> str:
    """By lakh and crore, with at least so many decimal places. It never rounds."""
    whole, _, fraction = f"{abs(number):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(places, "0")
    return f"{'-' if number < 0 else ''}{add_comma(whole)}{'.' if fraction else ''}{fraction}"


def signed(number: Decimal) -> str:
    return f"{'+' if number > 0 else ''}{grouped(number, places=2)}"
