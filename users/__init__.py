"""Who is admitted, and their preferences, e-mail addresses and digests."""

import compatibility  # noqa: F401
