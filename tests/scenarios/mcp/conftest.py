import bots.mcp.client  # noqa: F401 (so that no test's time-out is spent on importing the SDK)
from tests.fakes.notes import http_server, local_notes, notes  # noqa: F401
