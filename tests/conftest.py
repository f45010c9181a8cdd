import os
from contextlib import closing

import pytest
from hypothesis import settings

from tests.capabilities import lacking_on_the_web
from tests.fakes.anthropic import FakeAnthropic
from tests.fakes.nepse import FakeNepse
from tests.fakes.open_data import FakeOpenData
from tests.fakes.pager import FakePager
from tests.fakes.slack import FakeSlack
from tests.fakes.smtp import MailServer
from tests.fakes.telegram import FakeTelegram
from tests.fakes.web import FakeWeb
from tests.harness import Bot, Clock, Program
from tests.postgres import DATABASE, postgres  # noqa: F401
from tests.real_market import imported, imported_into_postgres, real_market  # noqa: F401

pytest_plugins = ["tests.shortcuts"]
pytest.register_assert_rewrite(
    "tests.scenarios.workers.fleet", "tests.scenarios.operator.doctor.reports"
)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

PLATFORMS = {
    "telegram": FakeTelegram,
    "telegram by webhook": lambda: FakeTelegram("webhook"),
    "slack": FakeSlack,
    "slack over http": lambda: FakeSlack("http"),
    "pager": FakePager,
    "web": FakeWeb,
}
QUICK_EVERYWHERE = ("test_main_job.py", "test_cards.py", "test_web_", "test_slack")
"""The files whose runs on Slack and the web chat are in `make test`. The others' are slow."""
SLOW_FILES = {
    "bots/cli/test_cli.py",
    "bots/cli/test_start_up.py",
    "bots/mcp/test_mcp_server.py",
    "linear_time/test_long_texts.py",
    "market/sync/test_backfill.py",
    "scenarios/mcp/test_at_most_once.py",
    "scenarios/mcp/test_calls.py",
    "scenarios/mcp/test_pins.py",
    "scenarios/test_event_loop.py",
    "scenarios/test_faults.py",
    "scenarios/test_operating.py",
    "scenarios/test_overload.py",
    "scenarios/test_slow_services.py",
    "scenarios/test_streaming.py",
}
"""They wait on time-outs or start processes, and would take `make test` past five minutes."""

# These are about SQLite's own file, or the demo market's, as are the tests marked `sqlite`.
SQLITE_ONLY = {
    "test_nothing_accepted_is_lost_and_nothing_happens_twice",
    "test_a_bot_killed_in_mid_call_says_so_when_it_is_back",
    "test_a_second_run_on_the_same_database_is_refused",
    "test_a_thousand_users_cause_no_more_requests_than_one",
    "test_no_fault_in_any_endpoint_lets_a_wrong_figure_through",
}


def pytest_report_header():
    return f"database: {DATABASE} (tests that need the other are deselected)"


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """The quick tests wait for a quarter of their time, so they get one more than a core each."""
    return (yield) + (config.option.markexpr == "not slow")


@pytest.hookimpl(tryfirst=True)  # before -m selects by the marks
def pytest_collection_modifyitems(config, items):
    if DATABASE not in ("sqlite", "postgres"):
        raise pytest.UsageError("MITRA_TEST_DATABASE must be sqlite or postgres")

    config.hook.pytest_deselected(items=[item for item in items if not _fits(item)])
    items[:] = filter(_fits, items)
    for item in items:
        if item.nodeid.partition("::")[0].removeprefix("tests/") in SLOW_FILES:
            item.add_marker(pytest.mark.slow)
        if "imported" in item.fixturenames:  # the first of them waits for half a million rows
            item.add_marker(pytest.mark.slow)
        is_a_further_platform = _platform_of(item) in ("slack", "web")
        if is_a_further_platform and not item.path.name.startswith(QUICK_EVERYWHERE):
            item.add_marker(pytest.mark.slow)


def _platform_of(item):
    return item.callspec.params.get("chat") if hasattr(item, "callspec") else None


def _fits(item):
    return _fits_database(item) and not (_platform_of(item) == "web" and lacking_on_the_web(item))


def _fits_database(item):
    if item.get_closest_marker("postgres"):
        return DATABASE == "postgres"
    if DATABASE == "sqlite":
        return True
    if item.get_closest_marker("sqlite") or item.originalname in SQLITE_ONLY:
        return False
    # Only the web chat has SQL of its own, so one other platform is enough.
    has_own_sql = item.path.name.startswith("test_web_")
    return "program" in item.fixturenames and (
        _platform_of(item) in (None, "telegram") or has_own_sql
    )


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
def program(request, tmp_path, clock, nepse, model):
    with closing(Program(tmp_path / "home", clock, nepse, model)) as program:
        if DATABASE == "postgres":
            program.use_postgres(request.getfixturevalue("postgres"))
        yield program


@pytest.fixture
async def open_data(program):
    async with FakeOpenData() as fake:
        program.options |= fake.settings()
        yield fake


@pytest.fixture
async def mail(program, tmp_path):
    async with MailServer(tmp_path) as server:
        program.options |= server.settings()
        yield server


@pytest.fixture(params=["telegram", "slack", "web"])
async def chat(request, program):
    make = PLATFORMS[request.param]
    async with make(program) if make is FakeWeb else make() as fake:  # the program is its server
        yield fake


@pytest.fixture
async def bot(program, chat):
    running = Bot(program, chat)
    yield running
    await running.stop()


@pytest.fixture
def drawn(monkeypatch):
    """The charts that were asked for. None is really drawn."""
    shapes = []

    async def keep(chart):
        shapes.append(chart)
        return b"picture"

    monkeypatch.setattr("messaging.charts.draw", keep)
    return shapes
