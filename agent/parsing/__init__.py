"""Reads names, figures and dates out of what people type."""
