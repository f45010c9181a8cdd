"""The figure check: no price, amount, percentage or volume reaches a user without a source."""
