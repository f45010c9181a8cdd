"""Settings, from the environment, then `.env`, then `settings.toml` in the data folder."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from config.feeds import known_feed
from config.limits import Limits
from config.mcp_servers import OutsideServer
from config.platform_settings import Url, settings_of_every_platform, split_list
from config.problems import OperatorError, describe

SETTINGS_FILE = "settings.toml"
EMAIL_ADDRESS = r"^[A-Za-z0-9_+'-]+(\.[A-Za-z0-9_+'-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$"
"""One bare address. It has no room for a name, a second recipient or a route."""


Hosts = Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_list)]

if TYPE_CHECKING:  # a platform reads its own fields through `PlatformSettings.of`
    _PlatformFields = BaseModel
else:
    _PlatformFields = settings_of_every_platform()


class Settings(BaseSettings, _PlatformFields):
    """Every setting: those below, and those in each platform's own `settings.py`."""

    model_config = SettingsConfigDict(
        env_prefix="MITRA_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        extra="ignore",
        frozen=True,
        validate_by_name=True,
    )

    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: platformdirs.user_data_path("nepse-mitra")
    )
    database_url: SecretStr | None = None
    access: Literal["private", "open"] = "private"
    link_hosts: Hosts = ("nepalstock.com.np", "nepalstock.com", "sebon.gov.np", "cdsc.com.np")
    retention_days: int = Field(30, ge=1, le=36_500)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    limits: Limits = Limits()
    mcp_servers: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9]{0,19}$")], OutsideServer] = {}

    anthropic_api_key: SecretStr | None = Field(None, validation_alias="anthropic_api_key")
    anthropic_base_url: Url = Field(
        "https://api.anthropic.com", validation_alias="anthropic_base_url"
    )
    anthropic_workspace_id: str | None = Field(
        None, pattern=r"^[!-~]+$", validation_alias="anthropic_workspace_id"
    )
    model: str = "claude-sonnet-5-6"
    effort: Literal["low", "medium", "high", "xhigh", "max"] = "low"

    smtp_host: str | None = None
    smtp_port: int = Field(587, ge=1, le=65535)
    smtp_from: Annotated[str, Field(pattern=EMAIL_ADDRESS)] | None = None
    smtp_user: str | None = None
    smtp_password: SecretStr | None = None
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_ca_file: FilePath | None = None

    http_host: str = "127.0.0.1"
    http_port: int = Field(8080, ge=1, le=65535)
    pace_sending: bool = True

    market: Annotated[str, AfterValidator(known_feed)] = "live"
    nepse_url: Url = "https://nepalstock.com.np"
    nepse_ca_file: FilePath | None = None
    prices_url: Url = (
        "https://raw.githubusercontent.com/Aabishkar2/nepse-data/main/data/company-wise"
    )
    notices_url: Url = "https://shubhamnpk.github.io/yonepse/data"
    navs_url: Url = "https://raw.githubusercontent.com/adityathebe/nepse-mutual-funds/HEAD/exports"
    market_pause_seconds: float = Field(0.4, ge=0, le=60)
    floorsheet_days: int = Field(365, ge=0, le=3660)

    @model_validator(mode="after")
    def _mail_can_be_sent(self) -> Self:
        if self.smtp_host and not self.smtp_from:
            raise ValueError("MITRA_SMTP_HOST needs MITRA_SMTP_FROM too")
        if bool(self.smtp_user) != bool(self.smtp_password):
            raise ValueError("MITRA_SMTP_USER and MITRA_SMTP_PASSWORD go together")
        if self.smtp_password and self.smtp_security == "none":
            raise ValueError("MITRA_SMTP_SECURITY=none would send the password unencrypted")
        return self

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        sources = (init_settings, env_settings, dotenv_settings)
        homes = (source().get("home") for source in sources)
        home = next(filter(None, homes), platformdirs.user_data_path("nepse-mitra"))
        saved = _read_settings_file(Path(home).expanduser() / SETTINGS_FILE)
        return (*sources, InitSettingsSource(settings_cls, saved))

    @property
    def secrets(self) -> tuple[str, ...]:
        own = (value.get_secret_value() for _, value in self if isinstance(value, SecretStr))
        return (*own, *(text for server in self.mcp_servers.values() for text in server.secrets))

    @property
    def database(self) -> str:
        """The database's URL. The demo has its own, so made-up figures never mix with real ones."""
        if self.market == "demo":
            return f"sqlite:///{self.home / 'demo.db'}"
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.home / 'mitra.db'}"


def _read_settings_file(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        saved = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise OperatorError(f"Cannot read {path}: {error}") from error
    if unknown := saved.keys() - Settings.model_fields.keys():
        raise OperatorError(f"Unknown setting in {path}: {', '.join(sorted(unknown))}")
    return saved


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise OperatorError(f"Bad setting: {describe(error)}") from error
    except (SettingsError, UnicodeDecodeError, OSError) as error:
        raise OperatorError(f"Cannot read the settings: {error}") from error
