"""The platforms, the command line, and the wiring that joins the layers."""

import compatibility  # noqa: F401
