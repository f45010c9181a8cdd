"""Reads a text into sentences, clauses and the claims that they make. It judges nothing."""
