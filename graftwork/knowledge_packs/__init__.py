"""Bundled knowledge packs and sample posts, as data."""

from pathlib import Path

FOLDER = Path(__file__).parent
