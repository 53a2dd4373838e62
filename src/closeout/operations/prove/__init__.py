"""Runs a change's tests with and without the change, in a copy of the checkout."""
