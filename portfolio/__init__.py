"""The investor's own records."""
