"""The user's own project."""

from collections.abc import Iterator
from pathlib import Path

from graftwork.code.sync import sync
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Ref
from graftwork.pipeline.candidates import trailers


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    root, dry_run = Path(ref.location), ref.data.get("dry_run", False)
    yield from sync(engine, root, dry_run)
    if not dry_run:
        yield from trailers.mark_implemented(engine.store, root)
