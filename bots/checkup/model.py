"""Checks the model with one real request, which carries the bot's own prompt and tools."""

import re

from agent.llm.briefing import Briefing
from agent.llm.model import ModelError, Request, Usage
from agent.llm.token_prices import is_listed, microdollars
from bots.checkup.findings import Finding, Findings, failure, note, ok, warning
from config.settings import Settings
from tools.registry import tools_for

_QUESTION = "What is NABIL's price?"
_NEW_KEY = "Make a key in Anthropic's Console, and give it to `nepse-mitra setup`."
_ABOUT_THE_WORKSPACE = re.compile(r"anthropic-workspace-id|wrkspc_|workspace not found", re.I)
"""Not the bare word, which a workspace's spending limit has too."""
_NO_WORKSPACE = (
    "Set ANTHROPIC_WORKSPACE_ID to a workspace's id (wrkspc_…), which Anthropic's Console shows "
    "under Settings, Workspaces. Or make a key that is scoped to one workspace."
)
_WRONG_WORKSPACE = (
    "Correct ANTHROPIC_WORKSPACE_ID to the id (wrkspc_…) of a workspace that this key may use. "
    "A key that is scoped to one workspace needs none."
)
_MENDS: dict[int | None, str] = {
    400: "If it speaks of credit, add some in Anthropic's Console. Otherwise try the default "
    "MITRA_MODEL and MITRA_EFFORT.",
    401: _NEW_KEY,
    403: f"This key may not use the model, or not from here. {_NEW_KEY}",
    404: "Correct MITRA_MODEL, as this one is unknown or retired; or else ANTHROPIC_BASE_URL.",
    429: "The account is over its rate or spending limit. Wait, or raise it in the Console.",
}


async def check_model(settings: Settings) -> Findings:
    if not settings.anthropic_api_key:
        yield note("With no ANTHROPIC_API_KEY, only commands and plain questions are answered.")
        return
    if not is_listed(settings.model):
        yield warning(
            f"{settings.model} is not listed in config/models.toml, so it is counted at the "
            "dearest rates there, and the budgets may run out early.",
            "Add its prices to that file, or set MITRA_MODEL to a model that is listed.",
        )
    from agent.llm.claude import Claude  # slow to import

    briefing, usage = Briefing.of(settings.model, tools_for(settings).values()), Usage()
    question = {"role": "user", "content": [{"type": "text", "text": _QUESTION}]}
    model = Claude(settings, settings.anthropic_api_key.get_secret_value())
    try:
        reply = await model.complete(Request(briefing.system, briefing.tools, [question]), usage)
    except ModelError as error:
        yield _failure(error, settings)
        return
    finally:
        await model.close()
    dollars = microdollars(settings.model, usage) / 1e6
    yield ok(f"{settings.model} took the prompt and the tools. Asking cost ${dollars:.3f}.")
    if not reply.tool_uses:
        yield warning(
            f"Asked for a price, it called no tool, and stopped with {reply.stop_reason}.",
            "Try the default MITRA_MODEL and MITRA_LIMITS__ANSWER_TOKENS. "
            "`nepse-mitra eval` measures a model.",
        )


def _failure(error: ModelError, settings: Settings) -> Finding:
    status = getattr(error.__cause__, "status_code", None)
    if status in (400, 403, 404) and _ABOUT_THE_WORKSPACE.search(str(error)):
        mend = _WRONG_WORKSPACE if settings.anthropic_workspace_id else _NO_WORKSPACE
        return Finding("FAIL", f"The request failed: {error}", mend, needs="anthropic_workspace_id")
    if status and (status >= 500 or error.retryable):
        mend = "The fault is Anthropic's. Try again in a few minutes."
    else:
        mend = _MENDS.get(status, "Check this machine's network, and ANTHROPIC_BASE_URL if set.")
    return failure(f"The request failed: {error}", mend, refused=status == 401)
