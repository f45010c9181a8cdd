"""Runs the program with the demo market on the database in MITRA_DATABASE_URL.

The program itself keeps the demo in SQLite, so that made-up prices never reach a real database.
"""

import os

if __name__ == "__main__":
    from bots.cli import main
    from config.settings import Settings

    Settings.database = property(lambda _: os.environ["MITRA_DATABASE_URL"])
    main()
