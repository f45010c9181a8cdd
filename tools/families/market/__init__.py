"""Tools about prices, companies and the calendar."""
