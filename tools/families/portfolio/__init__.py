"""Tools about the user's real and practice holdings."""
