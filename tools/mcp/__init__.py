"""The tools of MCP servers that the operator attaches. Nothing that a server says is trusted."""
