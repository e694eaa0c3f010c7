"""The embedded store: one SQLite file, with FTS5 for words and numpy for vectors."""
