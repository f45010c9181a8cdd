"""Tools that work out costs, payouts and targets."""
