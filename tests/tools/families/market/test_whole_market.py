"""The summary, company figures, screener, announcements, calendar and charts."""

import io

import pytest
from PIL import Image

from messaging import charts
from tests.fakes.anthropic import calls, results, says
from tests.fakes.open_data import dividend, offering
from tests.shared import shared_json

pytestmark = pytest.mark.usefixtures("open_data")


async def test_the_summary_counts_the_day_and_ranks_only_shares(program):
    summary = await program.call("get_market_summary")

    assert (summary["market"], summary["next_trading_day"]) == ("closed", "2026-08-24")
    assert (summary["advancers"], summary["decliners"], summary["unchanged"]) == (4, 3, 1)
    assert [mover["symbol"] for mover in summary["top_gainers"]] == ["FRESH", "API", "NABIL", "NTC"]
    assert [mover["symbol"] for mover in summary["top_losers"]] == ["HBL", "NBL"]
    assert (summary["index"], len(summary["sector_change_percent"])) == (2750.55, 13)
    assert summary["turnover"] == pytest.approx(123456 * 3773.17)


async def test_on_a_holiday_the_summary_names_it(program, nepse, clock):
    nepse.as_of = "2026-08-27T15:00:00"
    clock.set("2026-08-28T12:00")

    assert "Closed for Janai Purnima. Next trading day: 2026-08-31" in await program.say("/market")


async def test_ratios_come_from_the_latest_real_report_and_todays_price(program, open_data):
    open_data.publish(
        "dividend/history.json", [dividend("NABIL", "2026-01-05 [Closed]", "10", "2.5")]
    )

    nabil, loser = [await program.call("get_company_profile", symbol=s) for s in ("NABIL", "HBL")]

    assert (nabil["eps"], nabil["pe"], nabil["book_value"]) == (30, 20.41, 215.5)
    assert (nabil["report"], nabil["high_52_weeks"]) == ("2082/83 Q3", 734.8)
    assert nabil["price_limits"] == {"day": "2026-08-24", "lower": 520.5, "upper": 704.1}
    assert (loser["eps"], loser["pe"], nabil["depth"]) == (-4, None, None)
    assert "2082/83: 10% bonus, 2.5% cash" in await program.say("/company NABIL")


async def test_while_open_there_is_depth_and_the_limits_are_todays(program, nepse, clock):
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:00:00"
    clock.set(nepse.as_of)

    card = await program.say("/company NABIL")

    assert "Limits on 2026-08-21 (5 Bhadra 2083): 510.00 to 690.00" in card
    assert "Waiting to buy\n100 × 611.30\n200 × 610.30\n\nWaiting to sell\n100 × 613.30" in card


async def test_no_limits_are_given_across_a_book_close(program, open_data):
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-24", "10")])

    assert (await program.call("get_company_profile", symbol="NABIL"))["price_limits"] is None


@pytest.mark.parametrize(
    ("line", "symbols", "unknown"),
    [
        ("banks price<250", ["HBL"], 0),
        ("banks price <= २५० sort:price", ["HBL", "NBL"], 0),
        ("banks P/E<100 sort:pe", ["NBL", "NABIL"], 1),
        ("banks sort:pe", ["NBL", "NABIL", "HBL"], 0),
        ("change<-1%", ["HBL"], 0),
        ("turnover>10 crore sort:-price", ["HDL", "NTC"], 0),
        ("dividend>0", ["NTC"], 6),
        ("mutual fund high<20 low>40", ["NBF2"], 0),
    ],
)
async def test_the_screener_filters_and_a_missing_value_is_unknown(
    program, open_data, line, symbols, unknown
):
    open_data.publish("dividend/history.json", [dividend("NTC", "", cash="30")])
    async with program.assistant() as assistant:
        await assistant.services.exchange.keep_up(most=100)
    program.sql("DELETE FROM quotes WHERE symbol = 'QUIET'")

    title, *lines = (await program.say(f"/screen {line}")).splitlines()

    assert [line.split()[0] for line in lines[: len(symbols)]] == symbols
    assert title.startswith(f"{len(symbols)} found")
    assert any(line.endswith(f"unknown: {unknown}") for line in lines) == bool(unknown)


async def test_a_screen_that_finds_nothing_still_gives_its_date(program):
    answer = await program.say("/screen price>900000")

    assert answer.startswith("0 found")
    assert "2026-08-21" in answer


@pytest.mark.usefixtures("real_market")
async def test_the_screeners_pages_hold_each_match_once(program):
    async with program.terminal() as session:
        asked = {"sector": "hydropower", "sort_by": "price", "ascending": True}
        pages = [
            (await session.call("screen_stocks", asked | {"page": n + 1}))[0].payload
            for n in range(12)
        ]

    prices = {m["symbol"]: m["price"] for page in pages for m in page["matches"]}
    assert len(prices) == pages[0]["total"] > 80
    assert list(prices.values()) == sorted(prices.values())


async def test_a_dividend_gives_the_last_day_to_buy_before_a_holiday(program, open_data):
    rows = [dividend("NTC", "2026-08-31", cash="30"), dividend("HBL", "2026-01-05 [Closed]", "5")]
    open_data.publish("dividend/history.json", rows)

    answer = await program.say("/dividends")

    assert "Book close: 2026-08-31 (15 Bhadra 2083)\nLast day to buy: 2026-08-27" in answer
    assert "HBL" not in answer
    assert "stale" not in answer


async def test_an_offering_says_who_may_apply_and_when(program, open_data):
    notices = [
        offering(
            "Hill Hydro",
            "7th - 10th Bhadra, 2083",
            "IPO shares to Nepalese citizens working abroad",
        ),
        offering("Lake Cement", "9th - 29th Bhadra, 2083", "right shares to its shareholders"),
        offering("Old Mill", "1st - 4th Bhadra, 2083", "IPO shares to the general public"),
    ]
    open_data.publish("ipo/upcoming.json", notices)

    answer = await program.say("/ipo")

    assert "For Nepalis working abroad only" in answer
    assert "2026-08-23 (7 Bhadra 2083) to 2026-08-26 (10 Bhadra 2083)" in answer
    assert "Lake Cement · rights issue\nFor existing shareholders only" in answer
    assert "Old Mill" not in answer


async def test_a_stale_or_reshaped_source_is_never_read_as_none(program, open_data, clock):
    open_data.publish("dividend/history.json", {"records": []})
    assert "could not be read, so I cannot say" in await program.say("/dividends")

    open_data.publish("dividend/history.json", [dividend("NTC", "", cash="30", seen="2026-08-05")])
    clock.advance(minutes=2)
    assert "stale: last known, 16 days old" in await program.say("/dividends")

    open_data.publish("dividend/history.json", [{"ticker": "NTC"}])
    clock.advance(hours=7)
    assert "newer ones may be missing" in await program.say("/dividends NTC")


async def test_a_disclosure_loses_its_markup_and_its_links(program, nepse):
    body = '<script>x()</script><p>See <a href="https://evil.example">evil.com</a>&nbsp;now</p>'
    nepse.news = [
        {"id": 1, "newsHeadline": "AGM [NABIL] ", "newsBody": body, "addedDate": "2026-08-20T09:00"}
    ]
    nepse.messages = [{"id": 1, "messageTitle": "Price Adjusted - NTC", "messageBody": None}]

    assert "AGM [NABIL]\nSee evil[.]com now" in await program.say("/news nabil")
    assert "Price Adjusted" in await program.say("/news NTC")


async def test_nepses_recorded_disclosures_and_depth_are_understood(program, nepse, clock):
    nepse.news = shared_json("recorded/closed/disclosures.json")
    nepse.messages = shared_json("recorded/closed/exchange_messages.json")
    samples = shared_json("recorded/excerpts/samples_open_2026-04-02.json")
    nepse.replies["/nepse-data/marketdepth/131"] = samples["marketdepth/131 (subset)"]
    nepse.state, nepse.as_of = "OPEN", "2026-08-21T12:00:00"
    clock.set(nepse.as_of)

    await program.call("get_announcements", kind="disclosures")

    assert program.count("disclosures") == len(nepse.news) + len(nepse.messages)
    assert program.sql("SELECT body FROM disclosures WHERE body LIKE '%<span%'") == []
    assert (await program.call("get_company_profile", symbol="NABIL"))["depth"]["asks"] == [
        [522, 1016]
    ]


@pytest.mark.parametrize(
    ("day", "trades", "settles"),
    [
        ("2026-04-03", False, None),
        ("2026-04-05", True, "2026-04-07"),
        ("2026-04-10", True, "2026-04-14"),
        ("2026-04-12", False, None),
        ("2026-08-27", True, "2026-09-01"),
        ("2026-08-28", False, None),
    ],
)
async def test_trading_and_settlement_follow_the_week_then_in_force(program, day, trades, settles):
    found = await program.call("get_calendar", date=day)

    assert (found["is_trading_day"], found["settles_on"]) == (trades, settles)


async def test_dates_convert_both_ways(program):
    assert (await program.call("get_calendar", date="2026-12-25"))["bikram_sambat"] == "2083-09-10"
    assert (await program.call("get_calendar", bikram_sambat="2083-4-1"))["date"] == "2026-07-17"
    assert (await program.call("get_calendar", bikram_sambat="2083-09-33"))["error"] == "bad_date"
    assert "2026-12-25" in await program.say("/calendar २०८३ पुस १० गते", user="another")
    assert "do not have NEPSE's holiday list" in await program.say("/calendar 5 Jan 2028")


async def test_the_operator_can_override_the_rules(program):
    program.home.mkdir()
    (program.home / "rules.toml").write_text(
        'holiday = [{ from = 2026-08-24, name = "Strike" }]\n'
        "[[settlement]]\nfrom = 2026-08-01\ntrading_days = 1"
    )

    assert (await program.call("get_calendar"))["settles_on"] == "2026-08-25"
    assert (await program.call("get_calendar", date="2026-07-30"))["settles_on"] == "2026-08-03"


@pytest.mark.parametrize("line", ["chart NABIL 1y", "chart NABIL vs EBL vs hydro", "heatmap"])
async def test_a_chart_arrives_as_a_picture_and_is_drawn_once(
    bot, program, chat, line, monkeypatch
):
    program.options["market"] = "demo"
    await bot.command("language nepali")

    [first] = await bot.command(line)
    monkeypatch.delattr(charts, "_draw")
    [second] = await bot.command(line)

    assert Image.open(io.BytesIO(first.file)).size == (1080, 1080)
    assert first.sent.get("picture", chat.name == "slack")
    assert second.file == first.file


async def test_the_models_chart_reaches_the_user_and_not_the_model(bot, model):
    model.will(calls("get_market_summary", heat_map=True), says("Here it is."))

    _, picture = await bot.say("draw the sectors")

    assert picture.file.startswith(b"\x89PNG")
    assert results(model.requests[-1])[0]["heat_map"].keys() == {"shown_to_the_user"}


def test_the_font_has_every_letter_that_a_chart_can_show():
    from fontTools.ttLib import TTFont

    from messaging.charts.drawing import fontManager
    from messaging.words import LANGUAGES, catalogue

    covered = TTFont(fontManager.findfont("Mukta", fallback_to_default=False)).getBestCmap()
    sections = ("chart", "sectors", "indices", "market", "sources", "units", "common")
    texts = [
        t for code in LANGUAGES for key, t in catalogue(code).items() if key.startswith(sections)
    ]

    assert {letter for letter in "".join(texts) if ord(letter) not in covered} == {"⚠"}  # left out
