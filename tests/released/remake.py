"""Runs inside a copy of the release, as this package's docstring describes."""

import gzip
import json
import os
from pathlib import Path

from messaging.events import Attachment
from store.migrations import HEAD
from tests.fakes.anthropic import calls, says
from tests.portfolio.exports import CLIENT, HISTORY, TRADES, VALUES, WACC, as_csv


def trade_book(count):
    fills = [[CLIENT, "NTC", f"202503030100001{n}", "", "Buy", 10, 800 + n] for n in range(count)]
    return [*TRADES, *fills]


async def test_remake(program, model, tmp_path):
    def file(rows):
        (path := tmp_path / "export.csv").write_bytes(as_csv(rows))
        return path

    assert HEAD == "0001"
    for rows in (trade_book(2), trade_book(3), trade_book(4), HISTORY, WACC):
        await program.send(file(rows))
    await program.send(file([VALUES[0], VALUES[2]]), text="account aama")
    for line in ("/bought 7 NTC 880 account main", "/alert NABIL above 700", "/digest on"):
        await program.say(line)
    sale = {"side": "sell", "symbol": "NTC", "quantity": 5, "price": 880, "account": "main"}
    model.will(calls("record_trade", **sale), says("Approve it."))
    await program.say("I sold five of my telecom shares")
    await program.say("/paper buy 10 NABIL 610")
    await program.say("/undo 1")
    async with program.terminal() as session:
        attachment = Attachment(reference=str(file(trade_book(5))), name="export.csv", size=1)
        await session.say("account main", (attachment,))
    answers = {"holdings": await program.holdings(), "ledger": await program.say("/ledger")}

    assert (await program.shell("backup", tmp_path / "backup.db"))[0] == 0
    assert not (program.home / "mitra.db-wal").exists() or program.sql("PRAGMA wal_checkpoint")
    output = Path(os.environ["MITRA_TEST_OUTPUT"])
    for name, path in (("database", program.home / "mitra.db"), ("backup", tmp_path / "backup.db")):
        (output / f"{name}.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    (output / "expected.json").write_text(json.dumps(answers, indent=1) + "\n")
