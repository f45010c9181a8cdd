"""Finding securities by their figures: the tool, the figures and the result."""
