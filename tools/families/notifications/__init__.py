"""Tools that choose what the bot sends unasked, and when."""
