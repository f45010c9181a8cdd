"""The web chat: a page that a browser opens, and the routes behind it."""
