"""Joins the classifier to the store: the project's profile, and keeping verdicts current."""
