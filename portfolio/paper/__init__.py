"""Practice trading with virtual cash. It shares nothing with the real ledger."""
