"""Settings, and the data that people edit: rules, aliases, languages and the prompt."""

import compatibility  # noqa: F401
