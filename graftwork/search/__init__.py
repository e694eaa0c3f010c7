"""Ranking and traversal, written once for both stores."""
