"""Candidates, and the decisions that their status follows."""
