"""Comparing the project with an outside repository."""
