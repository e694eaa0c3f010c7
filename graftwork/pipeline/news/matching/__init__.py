"""Joins an API, as a text names it, to the project's uses of it."""
