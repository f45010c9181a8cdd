"""PostgreSQL, through psycopg. It is an optional extra, so import this only when it is wanted."""
