"""What `doctor` says of the model."""

import pytest

from tests.fakes.anthropic import WORKSPACE, Failure, says
from tests.scenarios.operator.doctor.reports import report, the_one_problem

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("reply", "mend"),
    [
        (Failure(401, "invalid x-api-key"), "Make a key"),
        (Failure(404, "model: claude-gone"), "Correct MITRA_MODEL"),
        (Failure(400, "Your credit balance is too low"), "credit"),
        (Failure(405, "Method Not Allowed"), "ANTHROPIC_BASE_URL"),
        (Failure(529), "Try again"),
        (says("It is Rs 500."), "nepse-mitra eval"),
    ],
)
async def test_each_fault_of_the_model_has_its_own_mend(program, model, reply, mend):
    model.brain = reply

    assert mend in (await the_one_problem(program)).partition("Mend: ")[2]


@pytest.mark.parametrize(
    ("workspace", "mend"),
    [
        (None, "Set ANTHROPIC_WORKSPACE_ID"),
        ("default", "Correct ANTHROPIC_WORKSPACE_ID"),
        ("wrkspc_01Another", "Correct ANTHROPIC_WORKSPACE_ID"),
    ],
)
async def test_a_key_that_needs_a_workspace_is_told_to_name_it(program, model, workspace, mend):
    model.key_is_scoped = False
    program.options["anthropic_workspace_id"] = workspace

    assert f"Mend: {mend}" in await the_one_problem(program)


async def test_a_named_workspace_serves_both_the_doctor_and_the_bot(program, model):
    model.key_is_scoped = False
    program.options["anthropic_workspace_id"] = WORKSPACE

    assert await report(program) == []
    model.will(says("An answer."))
    assert await program.say("explain") == "An answer."


async def test_a_model_with_no_listed_price_is_pointed_out(program):
    program.options["model"] = "claude-unheard-of"

    assert "claude-unheard-of is not listed in config/models.toml" in await the_one_problem(program)
