"""The inbox and the outbox, and how each is worked through."""
