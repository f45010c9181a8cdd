"""What a platform's `settings.py` is written with. Its fields become fields of `Settings`."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, HttpUrl

from config.platform_folders import platform_modules


def _check_url(url: str) -> str:
    return str(HttpUrl(url)).rstrip("/")


Url = Annotated[str, AfterValidator(_check_url)]


def split_list(items: object) -> object:
    """Reads a setting whose items are separated by commas or spaces, in lower case."""
    return items.lower().replace(",", " ").split() if isinstance(items, str) else items


class PlatformSettings(BaseModel):
    """One platform's settings. Begin each field's name with the platform's."""

    @classmethod
    def of(cls, settings: object) -> Self:
        """The same settings, typed so that this platform's fields can be read."""
        if not isinstance(settings, cls):
            raise TypeError(f"{cls.__name__} is not the SETTINGS of a platform's folder")
        return settings


def settings_of_every_platform() -> type[BaseModel]:
    """A base class of `Settings`."""
    each = (module.SETTINGS for module in platform_modules("settings"))
    return type("SettingsOfEveryPlatform", (*each, BaseModel), {"__module__": __name__})
