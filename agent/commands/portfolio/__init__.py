"""Commands about the user's own accounts and holdings, and about practice trading."""
