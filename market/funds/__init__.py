"""Mutual funds and debentures."""
