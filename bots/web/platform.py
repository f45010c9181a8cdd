"""The web chat's description, and how it is started, set up and checked."""

from typing import TYPE_CHECKING

from bots.platforms import ServedPlatform
from bots.web.settings import WebSettings
from messaging.platforms import Admission

if TYPE_CHECKING:
    from aiohttp import web

    from bots.checkup.findings import Findings
    from config.settings import Settings
    from messaging.channel import Channel


class Web(ServedPlatform):
    """A page of our own. A user of any platform can sign in to it, and keeps their id."""

    name = "web"
    title = "Web"
    order = 3

    id_pattern = r"[a-z][a-z0-9]{0,31}"
    example_id = "web:operator"
    admission = Admission.INVITED

    edits = True
    drafts = True
    resends_files = True
    has_home_sections = True

    def is_configured(self, settings: "Settings") -> bool:
        return bool(WebSettings.of(settings).web_url)

    def sign_in_site(self, settings: "Settings") -> str | None:
        return WebSettings.of(settings).web_url

    def open_channel(self, settings: "Settings", http: "web.Application") -> "Channel":
        from bots.web.opening import open_web_chat

        return open_web_chat(settings, http)

    def check(self, settings: "Settings", *, running: bool) -> "Findings":
        from bots.web.checkup import check_web

        return check_web(settings, running=running)

    def ask_at_the_end(self, settings: "Settings") -> dict[str, str]:
        from bots.web.setup import ask_for_the_address

        return ask_for_the_address(settings)


PLATFORM = Web()
