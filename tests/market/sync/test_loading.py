"""A process picks up the prices that another has stored."""

import asyncio

import pytest

from market.sync import saved_board


@pytest.fixture
async def exchange(program):
    """It was opened on an empty database, which another process has filled since."""
    async with program.assistant() as assistant:
        assert "Rs 612.30" in await program.say("/price NABIL")
        yield assistant.services.exchange


async def test_a_question_waits_for_a_board_that_is_being_loaded(exchange, monkeypatch):
    load_board, begun, may_end = saved_board.load_board, asyncio.Event(), asyncio.Event()

    async def slowly(*arguments):
        begun.set()
        await may_end.wait()
        await load_board(*arguments)

    monkeypatch.setattr(saved_board, "load_board", slowly)
    refreshing = asyncio.create_task(exchange.refresh())
    await begun.wait()

    asyncio.get_running_loop().call_soon(may_end.set)
    symbols = set((await exchange.board()).quotes)
    await refreshing

    assert "NABIL" in symbols


async def test_a_load_that_failed_is_made_again(exchange, monkeypatch):
    async def fail(*_):
        raise ConnectionResetError

    with monkeypatch.context() as patch:
        patch.setattr(saved_board, "load_board", fail)
        await exchange.refresh()
    assert not exchange.last_known.quotes

    await exchange.refresh()

    assert "NABIL" in exchange.last_known.quotes
