"""Decides which tests to run on which code, and what their results show about a change."""
