"""What `doctor` says of the floorsheet's two sources."""

from bots.checkup import market


async def findings(program, section):
    checks = market.checks(program.settings, program.clock)
    shown = [" ".join(finding.shown(()).split()) async for finding in checks[section]]
    return " ".join(line for line in shown if "floorsheet" in line)


async def test_both_are_read(program):
    assert "2026-08-21 has 32 trades" in await findings(program, "NEPSE")
    assert "reaches 2026-08-21. Trades: 4." in await findings(program, "Open data sets")


async def test_a_reply_that_has_changed_shape_fails(program, nepse, open_data):
    nepse.faults["floorsheet"] = "reshaped"
    open_data.publish("floor_sheet/daily/2026-08-21.json", [])

    for section in ("NEPSE", "Open data sets"):
        found = await findings(program, section)
        assert found.startswith("FAIL")
        assert "has changed shape" in found


async def test_an_archive_that_has_stopped_is_a_warning(program, clock):
    clock.set("2026-08-27T16:00")

    assert "nothing newer than 2026-08-21" in await findings(program, "Open data sets")
