"""Buttons and approval cards, and what a tap on one does."""
