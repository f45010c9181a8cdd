"""For tests of real processes in the demo market, whose prices follow the machine's date."""

from config.clock import nepal_day, system_clock
from market.feeds import demo


def demo_price(symbol):
    """Near enough to today's that a trade at it is recorded without a question."""
    return round(demo._price(symbol, nepal_day(system_clock())))
