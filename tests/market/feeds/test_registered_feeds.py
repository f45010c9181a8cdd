"""One entry in `FEEDS` is all that a new feed needs."""

from config.feeds import FEEDS, FeedChoice


async def test_a_registered_feed_can_be_chosen_and_gives_the_prices(program, monkeypatch):
    monkeypatch.setitem(FEEDS, "acme", FeedChoice("market.feeds.demo:open_feed", open_data=False))
    program.options["market"] = "acme"

    price = await program.call("get_stock_price", symbol="NABIL")

    assert price["source"] == "demo (made up)"
