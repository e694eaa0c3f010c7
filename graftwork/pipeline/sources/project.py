"""The user's own project."""

from collections.abc import Iterator
from pathlib import Path

from graftwork.pipeline.code.sync import sync
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import Found, Ref


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    yield from sync(engine, Path(ref.location), dry_run=ref.data.get("dry_run", False))
