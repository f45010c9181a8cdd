"""Fiscal-year figures, and spreadsheets."""
