"""Asks for one token, and checks it with its service."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import get_args

import typer
from pydantic import SecretStr

from bots.checkup.findings import Finding, Findings, contained, failure
from bots.checkup.model import check_model
from bots.setup.asking import agrees, ask_secret
from config.saving import variable_of, variables_given
from config.settings import Settings


@dataclass(frozen=True)
class Token:
    """A secret setting that `setup` asks for, and how to check it."""

    setting: str
    label: str
    shape: str
    """So that one service's token, pasted at another's question, is not sent to the other."""
    looks: str
    check: Callable[[Settings], Findings]


_WORKSPACE = Token("anthropic_workspace_id", "Workspace id", r"wrkspc_\w+", "wrkspc_…", check_model)


async def ask_for(token: Token, settings: Settings) -> dict[str, str]:
    """The settings to change, if there are any."""
    if values := await _ask_for_a_new(token, settings):
        return values
    if getattr(settings, token.setting) and _needs_a_workspace(await _failures(token, settings)):
        return await _ask_for_a_new(_WORKSPACE, settings)
    return {}


async def _ask_for_a_new(token: Token, settings: Settings) -> dict[str, str]:
    variable = variable_of(token.setting)
    if place := variables_given().get(variable):
        typer.echo(f"{variable} is set in {place}, which wins over what is saved. Change it there.")
        return {}
    enter = "keeps it" if getattr(settings, token.setting) else "skips"
    while typed := ask_secret(f"{token.label} (Enter {enter})"):
        if values := await _checked(token, typed, settings):
            return values
    return {}


async def _checked(token: Token, typed: str, settings: Settings) -> dict[str, str]:
    """What to save, which is nothing if the token is no good."""
    if not re.fullmatch(token.shape, typed, re.ASCII):
        typer.echo(failure(f"That is not like {token.looks}", "").shown(()))
        return {}
    values = {token.setting: typed}
    settings = with_values(settings, values)
    failures = await _failures(token, settings)
    if _needs_a_workspace(failures):
        workspace = {} if token is _WORKSPACE else await _ask_for_a_new(_WORKSPACE, settings)
        return values | workspace if workspace else {}
    if any(found.refused for found in failures):
        return {}
    return values if not failures or agrees("Save it all the same?", usually=False) else {}


def _needs_a_workspace(failures: list[Finding]) -> bool:
    return any(found.needs == _WORKSPACE.setting for found in failures)


async def _failures(token: Token, settings: Settings) -> list[Finding]:
    findings = [finding async for finding in contained(token.check(settings))]
    for finding in findings:
        here = finding.mend.replace("give it to `nepse-mitra setup`", "paste it here")
        typer.echo(replace(finding, mend=here).shown(settings.secrets))
    return [finding for finding in findings if finding.level == "FAIL"]


def with_values(settings: Settings, values: dict[str, str]) -> Settings:
    fields = Settings.model_fields
    typed = {
        name: SecretStr(value) if SecretStr in get_args(fields[name].annotation) else value
        for name, value in values.items()
    }
    return settings.model_copy(update=typed)
