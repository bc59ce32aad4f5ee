"""Writes the man pages, the shells' completions and docs/reference, from what the program says of itself."""
