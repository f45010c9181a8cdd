"""The commands that serve tools over MCP, and attach outside ones."""

import typer

app = typer.Typer(help="Serve the public tools over MCP, or manage attached MCP servers.")
