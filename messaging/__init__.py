"""Platform-neutral events and replies, and the queues that carry them."""

import compatibility  # noqa: F401
