"""Reads past changes, and has the rules and the proofs say what became of them."""
