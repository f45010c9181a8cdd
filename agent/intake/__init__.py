"""Takes events from the adapters into the inbox, and works through them."""
