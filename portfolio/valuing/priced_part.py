"""The units of a holding whose cost is known, when that of the others is not."""

from collections import deque
from dataclasses import dataclass, field
from decimal import Decimal

_ZERO = Decimal(0)


@dataclass
class PricedPart:
    """The units of known cost in a holding, kept at their own moving average."""

    quantity: Decimal = _ZERO
    tax_cost: Decimal = _ZERO
    invested: Decimal = _ZERO
    _arrivals: deque[tuple[Decimal, bool]] = field(default_factory=deque)
    """All the holding's units, oldest first, and whether each lot is in this part."""

    def add(self, units: Decimal, tax_cost: Decimal, invested: Decimal) -> None:
        self._arrivals.append((units, True))
        self.quantity += units
        self.tax_cost += tax_cost
        self.invested += invested

    def add_unpriced(self, units: Decimal) -> None:
        self._arrivals.append((units, False))

    def add_bonus(self, units: Decimal, par: Decimal, held: Decimal) -> None:
        """Adds only the bonus that these units earned. The rest would look like pure gain."""
        earned = units * self.quantity // held
        self.add(earned, earned * par, _ZERO)
        self.add_unpriced(units - earned)

    def take(self, units: Decimal) -> None:
        """Removes units, oldest first."""
        while units > 0 and self._arrivals:
            size, priced = self._arrivals.popleft()
            taken = min(size, units)
            if size > taken:
                self._arrivals.appendleft((size - taken, priced))
            if priced and taken:
                left = self.quantity - taken
                self.tax_cost = self.tax_cost * left / self.quantity
                self.invested = self.invested * left / self.quantity
                self.quantity = left
            units -= taken
