"""What the IPO tools and notices share."""
