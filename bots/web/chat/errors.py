"""The errors that the chat's routes answer with. The page has a sentence for each code."""

import json

from aiohttp import web


def http_error(kind: type[web.HTTPError], code: str, detail: str) -> web.HTTPError:
    return kind(text=json.dumps({"error": code, "detail": detail}), content_type="application/json")


class _TooLarge(web.HTTPClientError):
    status_code = 413  # aiohttp's own class for it insists on sizes


def bad_request(detail: str) -> web.HTTPError:
    return http_error(web.HTTPBadRequest, "bad_request", detail)


def not_found(what: str) -> web.HTTPError:
    return http_error(web.HTTPNotFound, "not_found", f"Your chat has no such {what}.")


def too_large(most: int) -> web.HTTPError:
    return http_error(_TooLarge, "too_large", f"No more than {most} bytes can be sent.")


def too_many_files(most: int) -> web.HTTPError:
    return http_error(_TooLarge, "too_many_files", f"A message can have {most} files.")


def turned_away() -> web.HTTPError:
    detail = "The message was not taken, because too many are arriving."
    return http_error(web.HTTPTooManyRequests, "turned_away", detail)


def busy(detail: str) -> web.HTTPError:
    error = http_error(web.HTTPServiceUnavailable, "busy", detail)
    error.headers["Retry-After"] = "1"
    return error
