"""Lets `python -m bots` stand in for `nepse-mitra`."""

from bots.cli import main

main()
