"""Turns the facts of many files into edges.

`staleness` says which files need it, and `relink` writes the result. For one file, `links` and `usage` ask a
`resolver` what each term may be.
"""
