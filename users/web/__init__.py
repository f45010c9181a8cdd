"""Signing in to the web chat, and its devices' push subscriptions."""
