"""The bots that ours is measured against, written as their libraries teach."""
