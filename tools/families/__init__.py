"""The built-in tools, grouped by subject."""
