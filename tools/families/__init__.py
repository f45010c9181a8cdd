"""The tools themselves, one file for each family."""
