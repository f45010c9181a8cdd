"""The investor's own records."""

import compatibility  # noqa: F401
