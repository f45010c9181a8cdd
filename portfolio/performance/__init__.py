"""How a portfolio has done over a period: its cash flows, and the returns on them."""
