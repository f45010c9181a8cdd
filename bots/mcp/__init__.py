"""The Model Context Protocol, both ways: serving our public tools, and reaching outside ones."""
