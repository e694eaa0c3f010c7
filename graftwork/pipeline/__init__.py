"""The ingest path: from a target to stored items, their verdicts and their candidates."""
