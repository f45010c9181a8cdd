"""The five sample exports, together."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import permutations

import pytest

from portfolio.imports.exports import read_export
from tests.portfolio.books import book_of
from tests.shared import shared, shared_json


def files():
    return sorted(path for path in shared("investor-files").iterdir() if path.suffix != ".json")


def test_every_order_gives_the_expected_holdings():
    expected = shared_json("investor-files/expected_holdings.json")["holdings"]
    exports = [read_export(path.read_bytes(), date(2026, 8, 21)) for path in files()]
    assert len({export.source for export in exports}) == 5

    for order in permutations(exports):
        book = book_of(
            *(
                replace(e, source=x.source, change=n)
                for n, x in enumerate(order, 1)
                for e in x.entries
            )
        )

        held = {
            symbol: position for symbol, position in book.positions.items() if position.quantity
        }
        assert (held.keys(), book.warnings) == (expected.keys(), [])
        for symbol, position in held.items():
            assert (position.quantity, position.wacc) == (
                expected[symbol]["qty"],
                Decimal(expected[symbol]["true_wacc"]),
            )
            lots = {}
            for lot in position.lots:
                lots[str(lot.since)] = lots.get(str(lot.since), 0) + lot.quantity
            assert lots == {lot["credited"]: lot["qty"] for lot in expected[symbol]["fifo_lots"]}


@pytest.mark.usefixtures("real_market")
async def test_the_command_line_imports_them_and_a_repeat_changes_nothing(program):
    expected = shared_json("investor-files/expected_holdings.json")["holdings"]
    attached = [word for path in files() for word in ("--attach", path)]

    code, _, _ = await program.shell("ask", "here are my files", *attached, "--yes")
    rows = program.count("ledger")
    _, again, _ = await program.shell("ask", "again", *attached, "--yes")

    assert (code, again.count("nothing changes"), program.count("ledger")) == (0, 5, rows)
    assert await program.holdings() == {
        s: (h["qty"], float(h["true_wacc"])) for s, h in expected.items()
    }
    stored = b"".join(path.read_bytes() for path in program.home.glob("mitra.db*"))
    assert not any(
        secret in stored for secret in (b"13000000000000", b"TESTA001", b"TEST INVESTOR")
    )


async def test_a_first_import_has_one_warning_for_all_its_unknown_costs(program):
    card = await program.send(shared("investor-files/My Shares Values.csv"))

    for text in (card, await program.say("/portfolio")):
        assert "⚠ CHCL, GCIL, NABIL, NICGF2, NIFRA, NTC: the cost is unknown" in text
        assert "⚠ GCIL: the cost" not in text
