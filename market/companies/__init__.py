"""What companies have announced, and what is known about each."""
