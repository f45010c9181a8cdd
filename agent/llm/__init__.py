"""Talks to the model: the prompt, the loop, the conversation and what it all costs."""
