"""Which way a comparison goes, and which of two like measures a figure is."""

import pytest

from tests.agent.answer_check.conversation import DATED, HISTORY, objections, result

PERFORMANCE = result(
    "get_performance",
    xirr_percent=-9.14,
    total_gain=-4120.5,
    total_return_percent=-3.27,
    same_cash_in_nepse={"gain": -7310.25, "return_percent": -5.81, "xirr_percent": -15.62},
    gain_over_nepse=3189.75,
    contributors=[{"symbol": "NTC", "gain": -5230.5}],
)
INDICATORS = result(
    "get_price_history",
    symbol="EBL",
    end_close=791,
    average_20=803.46,
    average_200=742.18,
    indicators=[
        {"line": "SMA 200", "value": 742.18},
        {"line": "MACD", "value": -2.37},
        {"line": "MACD signal", "value": -4.12},
    ],
    macd_histogram=1.75,
    **DATED,
)
SCREEN = result("screen_stocks", matches=[{"symbol": "NTC", "from_average_50_percent": -3.46}])
POSITION = result(
    "get_broker_activity",
    symbol="NABIL",
    broker=57,
    start="2026-08-03",
    end="2026-08-07",
    broker_position={"net_quantity": -6234, "bought": 11_427, "sold": 17_661},
    largest_trades=[
        {"symbol": "NABIL", "day": "2026-08-04", "buyer": 8, "seller": 57, "quantity": 4315},
        {"symbol": "NABIL", "day": "2026-08-06", "buyer": 9, "seller": 57, "quantity": 2128},
    ],
    **DATED | {"date": "2026-08-07"},
)
TOP = result("get_broker_activity", top_brokers=[{"broker": 49, "turnover": 273_400_000}], **DATED)
DIVIDENDS = result(
    "get_fundamentals",
    companies=[{"symbol": "EBL", "dividend_percents": {"2081/82": 21.5, "2080/81": 16.25}}],
)

# A result, a sentence, and the words that make it true and false.
CASES = [
    (PERFORMANCE, "You are {} NEPSE by Rs 3,190.", "ahead of", "behind"),
    (PERFORMANCE, "Your portfolio {} the index.", "beat", "lagged"),
    (PERFORMANCE, "You did {} than the market, though both fell.", "better", "worse"),
    (PERFORMANCE, "NEPSE {} you over these months.", "trailed", "beat"),
    (PERFORMANCE, "तपाईं नेप्सेभन्दा रु 3,190 ले {} हुनुहुन्छ।", "अगाडि", "पछाडि"),
    (PERFORMANCE, "Tapai index bhanda ali {} hunuhunchha.", "agadi", "pachhadi"),
    (PERFORMANCE, "You lost Rs {} less than NEPSE would have.", "3,190", "3,910"),
    (PERFORMANCE, "You lost 3.27% and NEPSE 5.81%, a lead of {} points.", "2.5", "3.5"),
    (PERFORMANCE, "Your XIRR over the period is {}%.", "-9.14", "-3.27"),
    (PERFORMANCE, "Your money shrank by {}% a year.", "9.14", "3.27"),
    (PERFORMANCE, "Your total return is {}%.", "-3.27", "-9.14"),
    (PERFORMANCE, "तपाईंको वार्षिक प्रतिफल {}% छ।", "-9.14", "-3.27"),
    (PERFORMANCE, "Tyo rakam NEPSE ma bhaye {}% ghatthyo.", "5.81", "8.51"),
    (HISTORY, "CHCL {} NEPSE.", "underperformed", "outperformed"),
    (INDICATORS, "EBL is {} its 200-day moving average.", "above", "below"),
    (INDICATORS, "The price is {} the 200-day average of Rs 742.18.", "above", "under"),
    (INDICATORS, "EBL को भाउ 20 दिनको औसतभन्दा {} छ।", "तल", "माथि"),
    (INDICATORS, "Bhau 200 din ko average bhanda {} chha.", "mathi", "muni"),
    (INDICATORS, "The MACD is -2.37, just {} its signal line at -4.12.", "above", "below"),
    (INDICATORS, "MACD सिग्नल लाइनभन्दा {} छ।", "माथि", "तल"),
    (SCREEN, "NTC is 3.46% {} its 50-day average.", "below", "above"),
    (POSITION, "Broker 57 was a net {} of NABIL.", "seller", "buyer"),
    (POSITION, "Its clients were {} on balance, by 6,234 units.", "sellers", "buyers"),
    (POSITION, "ब्रोकर 57 खुद {} रह्यो।", "बिक्रेता", "खरिदकर्ता"),
    (POSITION, "Broker 57 ko net bikri {} kitta chha.", "6,234", "17,661"),
    (POSITION, "The largest trade was 4,315 units on {} August.", "4", "6"),
    (POSITION, "अगस्ट {} मा 4,315 कित्ताको एउटै कारोबार भयो।", "4", "6"),
    (POSITION, "My newest floorsheet is that of {} August.", "7", "19"),
    (TOP, "Broker 49 led with {} of Rs 27.34 crore.", "a turnover", "net buying"),
    (TOP, "Broker 49 ko {} Rs 27.34 crore thiyo.", "karobar", "commission"),
    (DIVIDENDS, "EBL's dividend for 2080/81 was {}%.", "16.25", "21.5"),
]


@pytest.mark.parametrize(("found", "text", "true", "false"), CASES, ids=[c[1] for c in CASES])
def test_only_the_true_wording_passes(found, text, true, false):
    assert objections(text.format(true), found) == []
    assert objections(text.format(false), found)


@pytest.mark.parametrize(
    ("found", "text"),
    [
        (PERFORMANCE, "You are not behind NEPSE."),
        (PERFORMANCE, "You are 2.54 percentage points ahead."),
        (PERFORMANCE, "The XIRR stretches that 3.27% loss over a year."),
        (INDICATORS, "200 din ko average bhau bhanda tala chha."),
        (POSITION, "Net buying was -6,234 units."),
        (PERFORMANCE, "NTC lagged the market."),
        (PERFORMANCE, "That's -3.27% in all, or -9.14% a year. NEPSE's XIRR was -15.62%."),
        (PERFORMANCE, "Return: -3.27% (XIRR -9.14%)"),
        (INDICATORS, "A price below its 200-day average is usually read as a weak trend."),
        (INDICATORS, "EBL is below its 20-day average but above its 200-day average."),
        (INDICATORS, "The 200-day average is Rs 742.18, below the 20-day average."),
        (INDICATORS, "The 200-day average is below the price."),
        (INDICATORS, "When the MACD is below its signal line, momentum is fading."),
        (INDICATORS, "MACD below the signal line suggests weakness, and above it strength."),
        (POSITION, "Broker 57 bought 11,427 units and sold 17,661, so it net sold 6,234."),
        (POSITION, "From 3 August, the largest trade was 4,315 units."),
        (POSITION, "I have no floorsheet for 20 August."),
        (TOP, "Broker 49 bought and sold Rs 27.34 crore."),
    ],
)
def test_what_only_looks_like_a_wrong_comparison_passes(found, text):
    assert objections(text, found) == []
