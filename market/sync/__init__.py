"""Keeps the board and the store up to date from the feeds and data sets."""
