"""What `doctor` finds, as lines that a test can read."""

from bots.checkup.examination import examine


async def report(program, *levels):
    """One line for each finding of those levels; by default, for each that needs mending."""
    settings = program.settings
    return [
        " ".join(f"{heading}: {finding.shown(settings.secrets)}".split())
        async for heading, finding in examine(settings, program.clock)
        if finding.level in (levels or ("FAIL", "warn"))
    ]


async def the_one_problem(program):
    [problem] = await report(program)
    assert "Mend: " in problem
    return problem
