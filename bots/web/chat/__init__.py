"""The web chat's messages: storing them, and the routes that read and write them."""
