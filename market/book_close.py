"""What a dividend, bonus or rights issue gives a holder, and does to the price."""

from dataclasses import dataclass
from decimal import Decimal

from market.values import two_places

_RESTATING_CASH = Decimal("0.1")
"""Cash comes off the price only when it is more than this part of it."""


@dataclass(frozen=True)
class Declared:
    """What a company has declared for its holders, in percentages of par value."""

    par: Decimal
    cash_percent: Decimal = Decimal(0)
    bonus_percent: Decimal = Decimal(0)
    rights_percent: Decimal = Decimal(0)

    def cash(self, units: Decimal) -> Decimal:
        return units * self.par * self.cash_percent / 100

    def tax(self, units: Decimal, percent: Decimal) -> Decimal:
        """On the cash, and on the bonus shares' par value."""
        return units * self.par * (self.cash_percent + self.bonus_percent) / 100 * percent / 100

    def bonus_units(self, units: Decimal) -> Decimal:
        return units * self.bonus_percent / 100

    def rights_units(self, units: Decimal) -> int:
        return int(units * self.rights_percent / 100)

    def restate(self, price: Decimal) -> Decimal:
        cash, rights = self.cash(Decimal(1)), self.rights_percent / 100
        if cash > price * _RESTATING_CASH:
            price -= cash
        return two_places((price + self.par * rights) / (1 + self.bonus_percent / 100 + rights))
