"""Which brokers bought and sold what: reading, storing, checking and summing the floorsheet."""
