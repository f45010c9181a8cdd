"""Code written for the first release opens a router and passes it around."""

from importlib import import_module
from types import SimpleNamespace

from agent import schedule
from bots import wiring
from bots.terminal.session import Session
from tests.harness import text_of


async def test_a_router_is_opened_and_passed_as_it_was(program, clock):
    router_module, woken = import_module("agent.router"), []
    courier = SimpleNamespace(wake=woken.extend)

    async with wiring.open_router(program.settings, clock) as opened:
        router = router_module.Router(opened.services, opened.runner, None)
        session = Session(router=router, user="me")
        answer = await session.say("/price NABIL")
        await session.call(
            "record_trade", {"side": "buy", "symbol": "NABIL", "quantity": 10, "price": 610}
        )
        clock.advance(days=1)
        await schedule.expire_cards(router, courier=courier)
        await import_module("agent.worker").Worker(router, {}, courier=courier).resume()
        for _, job in import_module("agent.watch.watcher").watching(router, woken.extend):
            await job()

    assert isinstance(opened, router_module.Router)
    assert "612.30" in text_of(answer)
    assert program.sql("SELECT status FROM approvals") == [("expired",)]
