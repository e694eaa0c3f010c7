"""Reads what a text says has changed. Nothing here knows the project."""
