"""Companies' reports: where they come from, and the ratios, ranks and trend made of them."""

import json
import re
from datetime import date
from decimal import Decimal

import pytest

from market.companies import ratios, reports
from market.datasets.financials import read_financials
from market.datasets.reading import BadShape, Tally
from market.feeds.nepse_company import Filings
from market.values import Report
from tests.fakes.anthropic import calls, says
from tests.fakes.company_files import filing, report_files
from tests.fakes.open_data import dividend
from tests.harness import text_of
from tests.shared import shared, shared_json

TODAY = date(2026, 8, 21)
BANKS = {
    "NABIL": [filing(2082, 4, 30, 240), filing(2081, None, 5), filing(2081, 4, 24)],
    "HBL": [filing(2082, 4, -4, 160), filing(2081, 4, -10)],
    "NBL": [filing(2082, 4, 26, 130)],
}


def publish(open_data, companies, **more):
    for path, content in report_files(companies, **more).items():
        open_data.publish(path, content)


async def test_ratios_growth_and_ranks(program, open_data):
    publish(open_data, BANKS)
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-01", "5", "12")])

    result = await program.call("get_fundamentals", symbols=["NABIL", "HBL", "nabil bank"])

    nabil, hbl = result["companies"]
    assert (nabil["report"], nabil["audited"]) == ("2082/83 Q4", False)
    assert (nabil["pe"], nabil["pb"], nabil["roe_percent"]) == (20.41, 2.55, 12.5)
    assert nabil["profit_growth_percent"] == 25  # on the fourth quarter, and not on the audit
    assert (nabil["dividend_yield_percent"], nabil["dividend_percents"]) == (1.96, {"2082/83": 17})
    assert nabil["promoter_percent"] == 60
    assert nabil["sector_rank"] == {"among": 3, "by_eps": 1, "by_roe": 2, "by_profit": 1}
    assert (hbl["pe"], hbl["profit_growth_percent"]) == (None, None)
    assert "npl" in result["unknown"]
    assert result["warnings"] == []


async def test_the_card_names_each_report_and_what_a_loss_leaves_out(program, open_data):
    publish(open_data, BANKS | {"NBL": [filing(2082, None, 26)]})

    card = await program.say("/compare NABIL HBL NBL")

    assert "NABIL, HBL: 2082/83 Q4, unaudited\nNBL: 2082/83, audited" in card
    assert "Price · P/E · P/B\nNABIL: 612.30 · 20.41 · 2.55\n" in card
    assert re.search(r"\nHBL: [\d.]+ · negative · ", card)
    assert "NABIL: Rs 30.00 crore · +25.00%" in card
    assert "HBL: Rs -4.00 crore\n · was a loss of Rs 10.00 crore" in card


@pytest.mark.parametrize("language", ["english", "nepali", "roman"])
async def test_no_row_of_a_comparison_is_too_wide_for_a_phone(program, language):
    program.options["market"] = "demo"
    await program.say(f"/language {language}")

    *lines, _footer = (await program.say("/compare NABIL EBL SCB GBIME")).split("\n\n")[:-1]

    rows = [row for row in "\n".join(lines).splitlines() if " · " in row]
    assert sum(row.startswith("SCB: ") for row in rows) >= 6
    assert [row for row in rows if len(row) > 32] == []


async def test_a_sectors_most_traded_companies_are_compared(program):
    program.options["market"] = "demo"
    busiest = (await program.call("screen_stocks", sector="banking"))["matches"][:5]

    async with program.terminal() as session:
        [reply] = (await session.say("/compare banks")).replies
        everyone = text_of(await session.tap(reply.post.buttons[0].action))

    title, opening, *_ = reply.post.body.text.splitlines()
    assert title.split(" · ") == [match["symbol"] for match in busiest]
    assert opening.startswith("Commercial banks: the 5 of 7 with the highest turnover")
    assert everyone.count("· P/E") == 7
    assert "NLIC: " in await program.say("/compare insurance")
    assert "NAV" in await program.say("/compare mutual funds")


async def test_a_company_is_ranked_only_against_the_same_quarter(program, open_data):
    publish(open_data, BANKS | {"NBL": [filing(2082, 3, 90)]})

    [nabil] = (await program.call("get_fundamentals", symbols=["NABIL"]))["companies"]

    assert (nabil["sector_rank"]["among"], nabil["sector_rank"]["by_eps"]) == (2, 1)


async def test_five_companies_fit_in_what_the_model_is_given(program, open_data):
    symbols = ["NABIL", "HBL", "NBL", "NTC", "HDL"]
    publish(open_data, {s: [filing(y, 4, 31.11, 213.37) for y in (2081, 2082)] for s in symbols})
    years = [f"{year}/{year + 1}" for year in range(2078, 2083)]
    paid = [
        dividend(s, f"{int(y[:4]) - 57}-12-01", "9.5", "0.5", y) for s in symbols for y in years
    ]
    open_data.publish("dividend/history.json", paid)

    result = await program.call("get_fundamentals", symbols=symbols)

    assert (
        len(json.dumps(result, separators=(",", ":"))) < program.settings.limits.result_characters
    )


async def test_nepses_older_report_does_not_replace_a_newer_one(program, open_data, clock):
    publish(open_data, {"NABIL": [filing(2082, 4, 40)]})
    await program.call("get_fundamentals", symbols=["NABIL"])
    clock.advance(hours=13)

    profile = await program.call("get_company_profile", symbol="NABIL")

    assert (profile["eps"], profile["report"], profile["audited"]) == (40, "2082/83 Q4", False)
    assert [row["eps"] for row in profile["trend"]] == [40, 30, 77, 99]


async def test_a_source_that_is_old_or_has_changed_shape_says_so(program, open_data, clock):
    publish(open_data, {"NBL": [filing(2082, 3, 25, filed="2026-05-01")]}, checked="2026-07-01")
    old = await program.say("/compare NABIL")
    open_data.publish("company/financials.json", {"companies": []})
    clock.advance(days=2)

    reshaped = await program.say("/compare NABIL")

    assert "reports reaches only 2026-07-01" in old
    assert "reports could not be read" in reshaped
    assert "EPS: 30.00" in reshaped
    assert "could not be read" in (await program.say("/sources")).partition("reports")[2]


@pytest.mark.parametrize(
    "line",
    ["/compare NABIL vs HBL 1m", "/compare NABIL NEPSE", "NABIL vs HBL", "/compare banks 1y"],
)
async def test_a_period_an_index_or_a_bare_versus_compares_returns(program, line):
    await program.say(line)

    assert program.sql("SELECT tool FROM tool_calls") == [("get_price_history",)]


async def test_a_fund_has_no_fundamentals(program):
    assert "no EPS to compare" in await program.say("/compare NABIL NBF2")


@pytest.mark.slow
async def test_the_quarters_are_drawn_if_there_are_two(program):
    drawn = await program.call("get_company_profile", symbol="NABIL", chart=True)

    assert "2082/83 Q1 to 2082/83 Q3, unaudited" in drawn["chart"]["shown_to_the_user"]
    assert "no trend to draw" in await program.say("/company API chart")


@pytest.mark.parametrize(
    ("period", "today", "overdue"),
    [
        ((2082, 3), date(2026, 8, 21), False),
        ((2082, 3), date(2026, 9, 5), True),
        ((2082, 4), date(2026, 11, 20), False),
        ((2082, 5), date(2026, 12, 10), True),
    ],
)
def test_a_report_is_overdue_45_days_after_its_quarter(period, today, overdue):
    assert reports.is_overdue(Report(*period), today) is overdue


@pytest.mark.parametrize(
    ("eps", "profit", "par", "implied"),
    [(20, 10**8, 100, None), (2, 10**8, 10, None), (20, 10**5, 100, "0.02"), (-20, 10**8, 100, 20)],
)
def test_an_eps_that_the_profit_does_not_bear_out_is_noticed(eps, profit, par, implied):
    report = Report(2082, 2, Decimal(eps), None, Decimal(profit), Decimal(10**9))

    assert ratios.conflicting_eps(report, Decimal(par)) == (implied and Decimal(implied))


@pytest.mark.parametrize("renamed", ["eps", "profit", "fy_nepali", "quarter", "reports"])
def test_a_renamed_field_is_a_change_of_shape(renamed):
    content = json.dumps(report_files(BANKS)["company/financials.json"])

    with pytest.raises(BadShape):
        read_financials(content.replace(f'"{renamed}"', '"other"').encode(), TODAY, Tally())


def test_the_recorded_reports_of_a_real_company():
    content = shared("recorded/newer/financials.json").read_bytes()

    filed = read_financials(content, TODAY, Tally())["ACLBSL"]

    latest, earlier = filed[-1], ratios.of_the_same_months(filed, 2081, 3)
    assert (len(filed), reports.name_of(latest)) == (9, "2082/83 Q3")
    assert [report.eps for report in filed if report.year == 2080] == [
        Decimal("11.85"),
        Decimal("0.19"),
    ]
    assert ratios.profit_growth(latest, earlier) == Decimal("52.76")
    assert ratios.profit_of_the_quarter(latest, filed) == 93_684_506 - 59_784_028
    assert not any(ratios.conflicting_eps(report, Decimal(100)) for report in filed)


def test_nepses_recorded_report():
    [report] = Filings(shared_json("recorded/newer/nepse_report_NABIL.json")).reports()

    assert (reports.name_of(report), report.profit) == ("2082/83 Q4", 7_905_796_000)
    assert report.filed_on == date(2026, 8, 6)


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("NABIL's ROE is 12.5% and its P/B is 2.55, for 2082/83 Q4 (unaudited).", True),
        ("NABIL made a profit of Rs 30 crore, up 25% on a year before.", True),
        ("NABIL's net profit was Rs 30 crore. Promoters hold 60%.", True),
        ("NABIL को ROE 12.5% छ, र नाफा 25% ले बढ्यो।", True),
        ("NABIL ranks 2nd of 3 banks by ROE. NBL's ROE is 20%.", True),
        ("NABIL's dividend for 2082/83 was 17%, a cash yield of 1.96%.", True),
        ("NABIL's ROE is 20%.", False),
        ("NABIL's P/B is 20.41.", False),
        ("NABIL's NPL is 12.5%.", False),
        ("NABIL's profit fell 25%.", False),
    ],
)
async def test_the_models_figures_are_checked(program, open_data, model, text, passes):
    publish(open_data, BANKS)
    open_data.publish("dividend/history.json", [dividend("NABIL", "2026-08-01", "5", "12")])
    model.will(calls("get_fundamentals", symbols=["NABIL", "NBL"]))
    model.brain = says(text)

    shown = await program.say("is nabil doing well?")

    assert shown.startswith(text) is passes
    assert "NABIL, NBL: 2082/83 Q4, unaudited" in shown


async def test_the_demo_market_has_every_figure(program):
    program.options["market"] = "demo"

    [nabil] = (await program.call("get_fundamentals", symbols=["NABIL"]))["companies"]

    assert None not in nabil.values()
    assert nabil["sector_rank"]["among"] == 7


async def test_an_unknown_symbol_among_known_ones_is_named_alone(program):
    assert "nothing like “QWZX”" in await program.say("/compare NABIL QWZX HBL")


async def test_a_first_screen_by_pe_uses_the_data_set_of_reports(program, open_data):
    publish(open_data, BANKS)

    shown = await program.say("/screen banks pe<15 pb<3")

    assert "P/E 9.62" in shown
    assert program.sql("SELECT name FROM sources WHERE name LIKE 'company NBL'") == []


async def test_a_first_screen_in_the_demo_knows_every_pe(program):
    program.options["market"] = "demo"

    found = await program.call("screen_stocks", where=[{"figure": "pe", "min": 0}], sort_by="pb")

    assert (found["total"], found["left_out_as_unknown"], found["warnings"]) == (22, 0, [])
    first = found["matches"][0]
    [same] = (await program.call("get_fundamentals", symbols=[first["symbol"]]))["companies"]
    assert (first["pe"], first["pb"]) == (same["pe"], same["pb"])
