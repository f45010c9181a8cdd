"""The guide for new investors: its articles, and finding the one that answers a question."""
