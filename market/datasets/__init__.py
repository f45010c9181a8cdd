"""Saved market data: reading it, cleaning it and loading it into the store."""
