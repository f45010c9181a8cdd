"""The Dockerfile, the compose file and the systemd unit agree with the program."""

import asyncio
import json
import re
import sys
import tomllib
from pathlib import Path

from config.limits import Limits
from config.settings import Settings
from tests.harness import on

ROOT = Path(__file__).parents[2]
DOCKERFILE, COMPOSE, UNIT = (
    (ROOT / name).read_text()
    for name in ("Dockerfile", "deploy/compose.yaml", "deploy/nepse-mitra.service")
)


def test_they_name_only_real_settings():
    named = re.findall(r"MITRA_([A-Z]+(?:_[A-Z]+)*)", DOCKERFILE + COMPOSE + UNIT)

    assert {"home"} < {name.lower() for name in named} <= Settings.model_fields.keys()


def test_they_wait_longer_than_the_bot_takes_to_stop():
    waits = re.findall(r"(?:stop_grace_period: |TimeoutStopSec=)(\d+)", COMPOSE + UNIT)

    assert [int(wait) >= Limits().drain_seconds + 10 for wait in waits] == [True, True]


def test_the_image_is_given_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]

    assert {f"!{name}" for name in packages} <= set((ROOT / ".dockerignore").read_text().split())


@on("telegram")
async def test_the_images_health_check_tells_a_running_bot_from_a_stopped_one(bot, program):
    _, *arguments = json.loads(re.search(r"CMD (\[\"python.*)", DOCKERFILE)[1])

    async def passes():
        check = await asyncio.create_subprocess_exec(
            sys.executable, *arguments, env=program.environment
        )
        return await check.wait() == 0

    await bot.start()
    assert await passes()
    await bot.stop()
    assert not await passes()
