"""Checks what the model wrote against the facts of the conversation, before a user sees it."""
