"""Which local files may be read, and by whom."""

import hashlib
from pathlib import Path

from graftwork.code.listing import KEY_FILE, KEYS
from graftwork.core.engine import Engine
from graftwork.errors import SourceError
from graftwork.knowledge_packs import FOLDER
from graftwork.pipeline.sources.formats import opening

LARGEST = 256 << 20
"""Of a file that is read whole. Record files are streamed, and may be larger."""


def readable(engine: Engine, location: str) -> Path:
    """The real path. A remote caller learns nothing of what lies outside the allowed roots, not even if it exists."""
    try:
        named = Path(location).expanduser()
        path = named.resolve()
    except (ValueError, RuntimeError) as error:
        raise SourceError("it is not a usable path") from error
    if engine.actor.remote:
        roots = [
            Path(root).expanduser().resolve() for root in (*engine.settings.general.allowed_roots, str(FOLDER)) if root
        ]
        if not any(path.is_relative_to(root) for root in roots):
            raise SourceError("it lies outside the allowed roots (the setting allowed_roots)")
    if not path.exists():
        raise SourceError("no such file or folder")
    if not path.is_dir():
        if KEY_FILE.fullmatch(named.name) or KEY_FILE.fullmatch(path.name):
            raise SourceError(KEYS)
        if not path.is_file():
            raise SourceError("it is not an ordinary file")
    return path


def whole(path: Path, largest: int = LARGEST) -> bytes:
    if path.stat().st_size > largest:
        raise SourceError(f"it is larger than {largest >> 20} MB, which is the limit for this kind of file")
    return path.read_bytes()


def head(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return opening(file.read(size), size)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
