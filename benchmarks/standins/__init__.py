"""Telegram, Slack and Anthropic on loopback.

Unlike the tests' fakes they check little and keep nothing, so the last turn of a long run costs
them as little as the first.
"""
