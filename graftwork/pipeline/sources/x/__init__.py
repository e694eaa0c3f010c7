"""X: which targets belong to it. This module stays light, since every ingest asks it."""

from pathlib import Path

from graftwork.pipeline.items import Ref


def discover_name(target: str) -> Ref | None:
    """A reference for a target that names something on X."""
    return Ref("x.lines", str(Path(target[7:]).resolve())) if target.startswith("x-file:") else None


def discover_path(path: Path) -> Ref | None:
    """A reference for a file or folder of posts."""
    if path.suffix.lower() != ".jsonl" or not path.is_file():
        return None
    with path.open("rb") as file:
        return Ref("x.lines", str(path)) if b'"author_id"' in file.read(1 << 16) else None
