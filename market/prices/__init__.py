"""Past prices: stored, adjusted for book closes, and summed up."""
