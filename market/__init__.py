"""What is known about the exchange: listings, prices, history and the calendar."""

import compatibility  # noqa: F401
