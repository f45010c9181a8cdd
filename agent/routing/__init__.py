"""Decides what answers an event: a command, a card, a file, a quick answer or the model."""
