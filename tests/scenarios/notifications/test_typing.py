"""The ways in which people type alerts, practice orders and settings."""

import pytest

from agent.commands.invocation import Invocation


@pytest.fixture
def called(monkeypatch):
    calls = []

    async def note(_, tool, **arguments):
        calls.append({name: value for name, value in arguments.items() if value is not None})

    monkeypatch.setattr(Invocation, "call", note)
    return calls


WAYS = [
    (
        {"side": "buy", "symbol": "NABIL", "quantity": 10, "limit_price": 610},
        [
            "/paper NABIL buy 10 @610",
            "/paper 610 ma NABIL 10 kitta kin",
            "/paper खरिद १० NABIL ६१०",
        ],
    ),
    ({"order_id": "1001"}, ["/paper रद्द १००१", "/paper cancel ord 1001", "/orders ORD-1001"]),
    ({"status": "open"}, ["/orders खुला", "/paper cancel"]),
    (
        {"action": "add", "symbol": "NABIL", "condition": "move", "value": 5},
        ["/alert NABIL up down 5%", "/alert NABIL ±5%", "/alert NABIL ५ प्रतिशत"],
    ),
    (
        {"action": "add", "symbol": "NABIL", "condition": "fall", "value": 5},
        ["/alert NABIL -5%", "/alert NABIL down 5%", "/alert NABIL ५ प्रतिशत घटे"],
    ),
    (
        {"action": "add", "symbol": "NABIL", "condition": "below", "value": 600},
        ["/alert if NABIL falls to 600", "/alert NABIL ६०० मा झरे"],
    ),
    ({"action": "add", "symbol": "NABIL", "value": 600}, ["/alert NABIL 600 pugyo bhane"]),
    ({"action": "add", "symbol": "UPPER", "condition": "limit"}, ["/alert UPPER lower circuit"]),
    ({"action": "add", "symbol": "UPPER", "condition": "limit"}, ["/alert UPPER circuit"]),
    ({"ipo_kinds": ["public", "workers_abroad"]}, ["/eligible विदेश, सर्वसाधारण"]),
    ({"ipo_kinds": []}, ["/eligible none"]),
    (
        {"kind": "tax", "fiscal_year": 2082},
        [
            "/statement tax 82/83",
            "/statement tax last year",
            "/statement कर २०८२",
            "/statement 2082",
        ],
    ),
]


async def test_each_way_to_type_it_makes_the_same_call(watch, mail, called):
    for arguments, lines in WAYS:
        for line in lines:
            called.clear()
            await watch.say(line)
            assert (line, called) == (line, [arguments])


async def test_what_cannot_be_done_says_what_can(watch):
    await watch.say("/paper buy 10 NABIL 610")

    for line, answer in {
        "/paper buy sell 10 NABIL 610": "Type it like this",
        "/paper buy 10 NABIL for 6100": "Type it like this",
        "/paper buy 10.5 NABIL 610": "a whole number",
        "/orders filled": "No such order. /orders lists them all",
        "/alert NABIL 0": "must be above 0",
        "/alert NABIL move 50%": "at most 15% in a day",
        "/alert NABIL 5%": "Up or down",
        "/timezone कतार": "Asia/Qatar",
    }.items():
        assert answer in await watch.say(line)
