"""The watchlist, and alerts on what is in it."""
