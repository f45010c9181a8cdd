"""What happens around every tool call: the runner, approvals, limits and the log."""
