"""Turns each event into replies: access, commands and the model loop."""

import compatibility  # noqa: F401
