"""Sources: which reader a target needs, and running it. A reader is one module with `read(ref, engine)`."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from graftwork.errors import SourceError, UsageError
from graftwork.pipeline import project
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import Found, Ref
from graftwork.pipeline.sources import x

BY_SUFFIX = {".jsonl": "records", ".json": "records", ".csv": "records", ".yaml": "pack", ".yml": "pack"}
KINDS = {"document", "folder", "page", "pack", "records"}


def discover(engine: Engine, target: str, kind: str | None = None) -> Ref:
    if kind and kind not in KINDS:
        raise UsageError(f"--as takes one of: {', '.join(sorted(KINDS))}")
    if not kind and (ref := x.discover_name(target)):
        return ref
    if target.startswith(("http://", "https://")):
        return Ref("page", target, remote=True)
    path = Path(target).expanduser().resolve()
    if not path.exists():
        raise SourceError("no such file or folder")
    if not kind and str(path) == project.load(engine).root:
        return Ref("project", str(path))
    return Ref(kind, str(path)) if kind else local(path)


def web_ref(url: str, discovered: bool = False) -> Ref:
    """A reference to whatever is at a URL. A discovered one obeys robots.txt and may not be private."""
    return Ref("page", url, remote=True, discovered=discovered, data={"via": ""} if discovered else {})


def local(path: Path) -> Ref:
    kind = "folder" if path.is_dir() else BY_SUFFIX.get(path.suffix.lower(), "document")
    return x.discover_path(path) or Ref(kind, str(path))


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    found: Iterator[Found] = import_module(f"{__name__}.{ref.kind}").read(ref, engine)
    return found
