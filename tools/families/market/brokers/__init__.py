"""Which brokers bought and sold: the tools, their result and its card."""
