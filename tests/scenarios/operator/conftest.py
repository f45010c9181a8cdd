from datetime import timedelta

import pytest

from config.clock import NEPAL
from tests.fakes import floorsheet
from tests.fakes.accounts import SlackAccount, TelegramAccount
from tests.fakes.anthropic import calls
from tests.fakes.company_files import filing, index_files, report_files
from tests.fakes.open_data import dividend, offering


@pytest.fixture
async def telegram(program):
    async with TelegramAccount() as fake:
        program.options |= fake.settings()
        yield fake


@pytest.fixture
async def slack(program):
    async with SlackAccount() as fake:
        program.options |= fake.settings()
        yield fake


@pytest.fixture(autouse=True)
def _a_model_that_looks_prices_up(model):
    model.brain = calls("get_stock_price", symbol="NABIL")


@pytest.fixture
def sources_as_of(nepse, open_data):
    """Gives every market source figures of that moment."""

    def publish(moment):
        local = moment.astimezone(NEPAL)
        today, yesterday = str(local.date()), str(local.date() - timedelta(days=1))
        nepse.as_of = f"{local:%Y-%m-%dT%H:%M:%S}"
        nepse.past = {"NABIL": {yesterday: (600, 590)}, 58: {yesterday: 2738}}
        open_data.publish("other/securities.json", nepse.listings())
        open_data.publish_prices("NABIL", {yesterday: (600, 1.69)})
        open_data.publish("dividend/history.json", [dividend("NTC", "", cash="30", seen=today)])
        notice = offering("Fresh Hydro", "5th - 9th Bhadra, 2083", "to the general public")
        open_data.publish("ipo/upcoming.json", [notice | {"scraped_at": f"{today}T05:00:00"}])
        files = report_files({"OTHER": [filing(2082, 4, 10)]}, today)
        for path, content in (files | index_files({yesterday: 2738}, today)).items():
            open_data.publish(path, content)
        open_data.publish("navs/nav.json", {"SEF": [10.38, yesterday, 10.3, yesterday]})
        open_data.publish_navs({"SSIS": (11.15, yesterday)})
        for day in (str(local.date() - timedelta(days=back)) for back in range(8)):
            trades = floorsheet.trades(day, [nepse.companies["NABIL"]])
            open_data.publish(f"floor_sheet/daily/{day}.json", floorsheet.archived(day, trades))

    return publish


@pytest.fixture
def no_tokens(program, telegram, slack):
    """A new operator's machine, but for the addresses, which lead to the fakes."""
    for name in ("telegram_bot_token", "slack_bot_token", "slack_app_token", "anthropic_api_key"):
        del program.options[name]
    del program.options["access"]
