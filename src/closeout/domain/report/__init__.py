"""What became of past changes, and the counts that the report makes of them."""
