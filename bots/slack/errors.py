"""What Slack's error codes mean for whoever sent the request."""

import aiohttp
from slack_sdk.errors import SlackClientError

from messaging.channel import Rejected, TryLater, Unreachable

NETWORK_ERRORS = (SlackClientError, aiohttp.ClientError, TimeoutError)
BAD_TOKEN = {"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired"}
WRONG_TOKEN = BAD_TOKEN | {"missing_scope", "not_allowed_token_type"}
"""At the start, these too mean that the operator must give another."""
_PASSING = {
    "external_channel_migrating", "fatal_error", "internal_error", "message_limit_exceeded",
    "org_login_required", "rate_limited", "ratelimited", "request_timeout", "service_unavailable",
    "team_added_to_org",
}  # fmt: skip
_UNREACHABLE = {
    "cannot_dm_bot", "channel_not_found", "is_archived", "messages_tab_disabled", "not_in_channel",
    "restricted_action", "restricted_action_read_only_channel", "user_disabled", "user_not_found",
}  # fmt: skip


def code_of(error: Exception) -> str:
    reply = getattr(getattr(error, "response", None), "data", None)
    return str(reply.get("error", "")) if isinstance(reply, dict) else ""


def meaning(error: Exception) -> Exception:
    code = code_of(error)
    if code in _UNREACHABLE:
        return Unreachable(code)
    if code and code not in _PASSING | BAD_TOKEN:
        return Rejected(code)
    headers = getattr(getattr(error, "response", None), "headers", {})
    wait = headers.get("Retry-After") or headers.get("retry-after")
    return TryLater(code or type(error).__name__, float(wait) if wait else None)


def is_final(error: Exception) -> bool:
    """Whether the same request would be refused again."""
    return not isinstance(meaning(error), TryLater)
