from agent.schedule import delete_expired_rows


async def test_logs_go_after_the_retention_period_and_the_ledger_stays(program, clock):
    await program.say("/bought 10 NABIL 610")
    clock.advance(days=29)
    await program.say("/index")
    clock.advance(days=2)

    async with program.assistant() as assistant:
        await delete_expired_rows(assistant.services)

    assert program.sql("SELECT tool FROM tool_calls") == [("get_index_value",)]
    assert [program.count(table) for table in ("notes", "limit_counts", "ledger")] == [1, 0, 1]
