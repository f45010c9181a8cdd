"""Tools that change the user's ledger."""
