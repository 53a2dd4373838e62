"""The command that runs a change's tests with and without the change."""
