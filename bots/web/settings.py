"""The web chat's settings."""

from ipaddress import ip_address
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    NonNegativeInt,
    SecretStr,
)
from pydantic_settings import NoDecode

from config.platform_settings import PlatformSettings, split_list


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def checked_site(text: str) -> str:
    """The address as a browser writes it in `Origin`."""
    url = HttpUrl(text)
    if url.path not in (None, "/") or url.query or url.fragment or url.username or url.password:
        raise ValueError("give only the scheme and the host, such as https://mitra.example.org")
    if url.scheme != "https" and not is_loopback(url.host or ""):
        raise ValueError("it must begin with https://, unless it is this machine's own address")
    return str(url).rstrip("/?#")


_PushHost = Annotated[str, Field(pattern=r"^(\*\.)?[a-z0-9.-]+(:\d{1,5})?$")]


class WebSettings(PlatformSettings):
    """The page's public address, whom to trust in front of it, and its limits."""

    web_url: Annotated[str, AfterValidator(checked_site)] | None = None
    web_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(split_list)] = ()
    web_push_hosts: Annotated[tuple[_PushHost, ...], NoDecode, BeforeValidator(split_list)] = ()
    web_metrics_token: SecretStr | None = None
    web_new_accounts_per_day: NonNegativeInt = 100
    web_new_accounts_per_address: NonNegativeInt = 5


SETTINGS = WebSettings
