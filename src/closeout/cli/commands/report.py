"""The command that reports on past changes."""
