"""Reads the five MeroShare and TMS exports. Only symbols, dates and figures are kept."""
