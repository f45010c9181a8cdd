"""Statements that insert, change or delete many rows without keeping others waiting."""
