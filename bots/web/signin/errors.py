"""The errors of signing in. The page has a sentence for each code."""

import math
from datetime import timedelta

from aiohttp import hdrs, web

from bots.web.chat.errors import http_error


def signed_out() -> web.HTTPError:
    return http_error(web.HTTPUnauthorized, "signed_out", "Sign in first.")


def wrong_origin() -> web.HTTPError:
    detail = "The request did not come from the page at MITRA_WEB_URL."
    return http_error(web.HTTPForbidden, "wrong_origin", detail)


def link_expired() -> web.HTTPError:
    return http_error(web.HTTPGone, "link_expired", "The link is used, expired or unknown.")


def other_account() -> web.HTTPError:
    return http_error(web.HTTPConflict, "other_account", "Someone else is signed in here.")


def no_mail() -> web.HTTPError:
    return http_error(web.HTTPNotFound, "no_mail", "The operator has not set up e-mail.")


def bad_address() -> web.HTTPError:
    return http_error(web.HTTPBadRequest, "bad_address", "That is not an e-mail address.")


def wrong_code() -> web.HTTPError:
    detail = "The code is wrong, expired, or has been guessed at too often."
    return http_error(web.HTTPForbidden, "wrong_code", detail)


def invitation_only() -> web.HTTPError:
    return http_error(web.HTTPForbidden, "invitation_only", "New users need an invitation.")


def not_admin() -> web.HTTPError:
    return http_error(web.HTTPForbidden, "not_admin", "Only an admin can invite someone.")


def no_such_device() -> web.HTTPError:
    return http_error(web.HTTPNotFound, "not_found", "You have no such device.")


def too_many(limit: str, wait: timedelta) -> web.HTTPError:
    error = http_error(web.HTTPTooManyRequests, "too_many", f"The limit {limit} is reached.")
    error.headers[hdrs.RETRY_AFTER] = str(max(1, math.ceil(wait.total_seconds())))
    return error
