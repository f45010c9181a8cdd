"""What reached the board while the database was failing is stored once it works again."""

import pytest

from market.sync import saved_board


@pytest.mark.parametrize("failing", ["save_securities", "save_quotes"])
async def test_a_days_prices_outlast_a_failed_write(program, monkeypatch, failing):
    async def fail(*_):
        raise ConnectionResetError

    async with program.assistant() as assistant:
        exchange = assistant.services.exchange
        with monkeypatch.context() as patch:
            patch.setattr(saved_board, failing, fail)
            await exchange.refresh()
        assert program.count("prices") == program.count("whole_days") == 0

        await exchange.refresh()

    assert program.sql("SELECT close FROM prices WHERE symbol = 'NABIL'") == [(6_123_000,)]
    # Only the day's prices name this one, and not NEPSE's list.
    assert program.sql("SELECT nepse_id FROM securities WHERE symbol = 'FRESH'") == [(902,)]


async def test_a_figure_too_large_to_store_does_not_block_later_writes(program, nepse):
    nepse.trade("HDL", price=10**8, previous=0.000001)  # its change in percent overflows

    async with program.assistant() as assistant:
        for _ in range(2):
            await assistant.services.exchange.refresh()

    assert program.sql("SELECT close FROM quotes WHERE symbol = '^NEPSE'") == [(27_505_500,)]


async def test_a_market_value_in_the_wrong_unit_is_left_out(program, nepse):
    nepse.trade("NABIL", shares=270_000_000 * 10**6)

    await program.say("/price NABIL")

    stored = program.sql("SELECT close, market_cap FROM quotes WHERE symbol = 'NABIL'")
    assert stored == [(6_123_000, None)]
