"""Where settings come from."""

from pathlib import Path

import pytest

from config.limits import Limits
from config.problems import OperatorError
from config.settings import Settings, load_settings


@pytest.fixture(autouse=True)
def _home(monkeypatch, tmp_path):
    monkeypatch.setenv("MITRA_HOME", str(tmp_path))


def test_the_environment_outranks_dotenv_which_outranks_the_file(monkeypatch, tmp_path):
    (tmp_path / "settings.toml").write_text(
        'model = "file"\naccess = "private"\ntelegram_bot_token = "1:file"\n'
        "[limits]\npending_cards = 3"
    )
    (tmp_path / ".env").write_text("MITRA_MODEL=dotenv\nMITRA_ACCESS=open\nUNRELATED=1")
    monkeypatch.setenv("MITRA_MODEL", "environment")
    monkeypatch.setenv("MITRA_LIMITS__DAILY_SPEND_USD", "2.5")
    monkeypatch.setenv("MITRA_LINK_HOSTS", "A.np, b.np")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")

    settings = load_settings()

    assert (settings.model, settings.access) == ("environment", "open")
    assert (settings.limits.pending_cards, settings.limits.daily_spend_usd) == (3, 2.5)
    assert (settings.secrets, settings.link_hosts) == (("1:file",), ("a.np", "b.np"))


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("MITRA_LIMITS__PENDNG_CARDS", "3", "limits.pendng_cards"),
        ("MITRA_NEPSE_URL", "nepalstock", "nepse_url"),
        ("SLACK_BOT_TOKEN", "xoxb-secret", "setting: SLACK_BOT_TOKEN needs SLACK_APP_TOKEN"),
        ("MITRA_RETENTION_DAYS", "99999999", "retention_days"),
        ("MITRA_MARKET_PAUSE_SECONDS", "inf", "market_pause_seconds"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(monkeypatch, name, value, reason):
    monkeypatch.setenv(name, value)

    with pytest.raises(OperatorError, match=reason) as raised:
        load_settings()
    assert value not in str(raised.value)


def test_a_misspelt_key_in_the_file_is_named(tmp_path):
    (tmp_path / "settings.toml").write_text('acess = "open"')

    with pytest.raises(OperatorError, match=r"Unknown setting in .*: acess"):
        load_settings()


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")

    for name, field in Settings.model_fields.items():
        assert f"`{(field.validation_alias or f'mitra_{name}').upper()}" in page
    for name, field in Limits.model_fields.items():
        assert f"| `{name.upper()}` | {field.default} |" in page
