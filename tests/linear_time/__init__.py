"""No text takes time out of proportion to its length. Steps are counted, and nothing is timed."""
