"""Advisories: which package and versions one is about, and whether it touches the project."""
