"""Attempts: the user's coding agent implements an accepted idea on a new branch, which is then tested.

`implementing.py` has the steps in order. This is the only package that runs the project's code.
"""
