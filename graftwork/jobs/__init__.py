"""Queued work. The store is the record of it; a broker only tells workers to look."""
