"""Bundled knowledge packs and sample posts, as data."""

from pathlib import Path

FOLDER = Path(__file__).parent


def bundled() -> list[Path]:
    """The packs, then the sample posts."""
    return [*sorted(FOLDER.glob("*.yaml")), *sorted(FOLDER.glob("*.jsonl"))]
