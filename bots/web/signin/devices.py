"""The routes that list a user's devices, add one, sign one out, and invite someone."""

from datetime import timedelta

import segno
from aiohttp import web
from pydantic import BaseModel

from bots.http_server import SERVICES
from bots.web.chat.addresses import PLATFORM
from bots.web.signin import allowances, cookies, errors
from bots.web.signin.requests import body_of
from bots.web.site import site_of
from store.scopes import of_user, subject
from tools.runtime.limits import MINUTE
from users import people
from users.web import invitations, sign_in_links, sign_ins, sign_outs

ROUTES = web.RouteTableDef()


class _Invitee(BaseModel):
    name: invitations.Name


@ROUTES.get("/api/devices")
async def _list(request: web.Request) -> web.Response:
    services, sign_in = request.app[SERVICES], await cookies.signed_in(request)
    devices = await sign_ins.devices_of(services.database, sign_in.user, services.clock())
    listed = [
        {
            "id": device.id,
            "name": device.name,
            "signed_in_at": device.signed_in_at.isoformat(),
            "last_seen_at": device.last_seen_at.isoformat(),
            "current": device.id == sign_in.id,
            "push": device.has_push,
        }
        for device in sorted(devices, key=lambda device: device.id != sign_in.id)
    ]
    return web.json_response({"devices": listed})


@ROUTES.post("/api/devices/link")
async def _add(request: web.Request) -> web.Response:
    services, sign_in = request.app[SERVICES], await cookies.signed_in(request)
    await allowances.count_change(request, sign_in.user)
    site, life = site_of(services.settings), sign_in_links.OWN_LINK_LIFE
    async with services.database.write(of_user(sign_in.user)) as tx:
        if not await sign_ins.exists(tx, sign_in.id):  # it was signed out while this waited
            raise errors.signed_out()
        link = await sign_in_links.make(tx, site, sign_in.user, services.clock() + life)
    return _with_qr_code(link, life)


@ROUTES.delete("/api/devices/{id:[0-9a-f]+}")
async def _remove(request: web.Request) -> web.Response:
    services, sign_in = request.app[SERVICES], await cookies.signed_in(request)
    async with services.database.write(of_user(sign_in.user)) as tx:
        if not await sign_outs.end(tx, sign_in.user, request.match_info["id"]):
            raise errors.no_such_device()
    return web.Response(status=204)


@ROUTES.post("/api/sign-out")
async def _sign_out(request: web.Request) -> web.Response:
    services, sign_in = request.app[SERVICES], await cookies.sign_in_of(request)
    response = web.Response(status=204)
    if sign_in and not cookies.is_expected(request, sign_in):
        return response  # the page's own user is signed out already
    if sign_in:
        async with services.database.write(of_user(sign_in.user)) as tx:
            await sign_outs.end_by_token(tx, cookies.token_in(request))
    cookies.set_cookie(response, services.settings, "")
    return response


@ROUTES.post("/api/invitations")
async def _invite(request: web.Request) -> web.Response:
    name = (await body_of(request, _Invitee)).name  # first, as a sign-in can end while it arrives
    services, sign_in = request.app[SERVICES], await cookies.signed_in(request)
    database, site = services.database, site_of(services.settings)
    if (await people.find(database, sign_in.user)).role != "admin":
        raise errors.not_admin()
    await allowances.count_change(request, sign_in.user)
    async with database.write(subject("invitations")) as tx:
        invitation = await invitations.invite(database, tx, site, PLATFORM, name, services.clock())
    return _with_qr_code(invitation.link, sign_in_links.INVITATION_LIFE)


def _with_qr_code(link: str, life: timedelta) -> web.Response:
    code = segno.make_qr(link, mask=0)  # trying all eight masks would hold up the event loop
    rows = ["".join(map(str, row)) for row in code.matrix]
    return web.json_response({"url": link, "minutes": life // MINUTE, "qr": rows})
