"""Turns replies into text that every platform can show safely."""
