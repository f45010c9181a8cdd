"""Sources of current market figures, behind one protocol."""
