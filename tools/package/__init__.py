"""Builds the packages. scripts/package installs its tools and runs it."""
