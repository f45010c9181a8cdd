"""Reads a plain message as a command line, with no language model."""
