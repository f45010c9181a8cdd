"""Finds the security or index that a name means."""
