"""What `setup` asks, and how the operator lets themselves in."""
