"""The user's own project as a target. It gives no items: its code graph is brought in line with its folder."""

from collections.abc import Iterator

from graftwork.code.sync import sync
from graftwork.core.engine import Engine
from graftwork.core.items import Outcome, Ref
from graftwork.pipeline import sources
from graftwork.pipeline.candidates import trailers
from graftwork.pipeline.sources import files


def sync_project(engine: Engine, ref: Ref, dry_run: bool) -> Iterator[Outcome]:
    root = files.readable(engine, ref.location)
    yield from sources.notes_of(ref)
    yield from sync(engine, root, dry_run)
    if not dry_run:
        yield from trailers.mark_implemented(engine.store, root)
