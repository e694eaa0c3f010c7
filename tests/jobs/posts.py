"""Invented posts, as X API JSON Lines."""

import random

from tests.conftest import write_lines

SUBJECTS = "An inverted index", "Our job queue", "The parser", "A bloom filter", "Write-ahead logging", "The scheduler"
VERBS = "cut", "doubled", "hid", "removed", "smoothed", "explained"
OBJECTS = "tail latency", "memory use", "lock contention", "cold start time", "cache misses", "duplicate work"


def write_posts(path, count, first=0):
    pick = random.Random(count).choice
    posts = [
        {
            "id": str(1_800_000_000_000_000_000 + number),
            "text": f"{pick(SUBJECTS)} {pick(VERBS)} {pick(OBJECTS)} in run {number}",
            "author_id": str(number % 50),
            "author": {"id": str(number % 50), "username": f"sample_{number % 50}", "name": "Invented sample"},
            "created_at": "2026-12-01T10:00:00.000Z",
            "referenced_tweets": [{"type": "quoted", "id": str(1_800_000_000_000_000_000 + (number * 7 + 1) % count)}],
        }
        for number in range(first, first + count)
    ]
    return write_lines(path, posts)
