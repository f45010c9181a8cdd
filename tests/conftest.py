import os

import pytest
from hypothesis import settings

from tests.fakes.anthropic import FakeAnthropic
from tests.fakes.nepse import FakeNepse
from tests.fakes.open_data import FakeOpenData
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.harness import Bot, Clock, Program
from tests.real_market import imported, real_market  # noqa: F401

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

PLATFORMS = {
    "telegram": FakeTelegram,
    "slack": FakeSlack,
    "slack over http": lambda: FakeSlack("http"),
}


@pytest.fixture(autouse=True)
def _none_of_the_developers_settings(monkeypatch, tmp_path):
    for name in list(os.environ):
        ours = name.startswith(("MITRA_", "ANTHROPIC_", "TELEGRAM_", "SLACK_"))
        if (ours and not name.startswith("MITRA_TEST_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def nepse():
    async with FakeNepse() as fake:
        yield fake


@pytest.fixture
async def model():
    async with FakeAnthropic() as fake:
        yield fake


@pytest.fixture
def program(tmp_path, clock, nepse, model):
    return Program(tmp_path / "home", clock, nepse, model)


@pytest.fixture
async def open_data(program):
    async with FakeOpenData() as fake:
        program.options |= fake.settings()
        yield fake


@pytest.fixture(params=["telegram", "slack"])
async def chat(request):
    async with PLATFORMS[request.param]() as fake:
        yield fake


@pytest.fixture
async def bot(program, chat):
    running = Bot(program, chat)
    yield running
    await running.stop()
