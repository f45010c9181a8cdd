"""Every value of MITRA_MARKET, and the feed that it stands for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FeedChoice:
    """Where current market figures come from."""

    opener: str | None
    """`module:function`. Given the settings, the rules and the clock, it returns a `Feed`. It is
    imported only when chosen, so no other feed's library is loaded. None if nothing is fetched."""
    open_data: bool = True
    """Whether the open data sets fill in what the feed lacks, such as dividends and old prices."""


FEEDS = {
    "live": FeedChoice("market.feeds.nepse:open_feed"),
    "stored": FeedChoice(None, open_data=False),
    "demo": FeedChoice("market.feeds.demo:open_feed", open_data=False),
}


def known_feed(name: str) -> str:
    if name not in FEEDS:
        *others, last = map(repr, FEEDS)
        raise ValueError(f"Input should be {', '.join(others)} or {last}")
    return name
