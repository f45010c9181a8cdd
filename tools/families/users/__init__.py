"""Tools about access, conversations and the user's own data."""
