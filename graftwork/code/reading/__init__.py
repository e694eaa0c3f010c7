"""Reads one file of code, with no knowledge of the others. `extract` runs the steps."""
