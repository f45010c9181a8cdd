"""How tasks get, share and queue for a database's connections."""
