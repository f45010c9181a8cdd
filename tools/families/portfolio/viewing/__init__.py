"""Tools that show the user's holdings, returns and tax."""
