"""What the model and the commands can do, and the one runner that guards it."""

import compatibility  # noqa: F401
