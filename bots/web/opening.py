"""Puts the web chat's parts together on the HTTP server."""

from aiohttp import web

from bots.http_server import SERVICES
from bots.web.channel import WebChannel
from bots.web.page import add_page_routes
from bots.web.push import subscribing
from bots.web.push.sending import PushSender
from bots.web.signin import devices, signing_in
from bots.web.signin.guard import guarding_new_routes
from config.settings import Settings


def open_web_chat(settings: Settings, http: web.Application) -> WebChannel:
    with guarding_new_routes(http, settings):
        add_page_routes(http)
        http.add_routes([*signing_in.ROUTES, *devices.ROUTES, *subscribing.ROUTES])
        return WebChannel(http, beside=[PushSender(http[SERVICES]).run])
