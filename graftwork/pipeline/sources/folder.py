"""A folder of documents."""

from collections.abc import Iterator
from pathlib import Path

from graftwork.pipeline import sources
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import Found, Outcome, Ref


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    for path in sorted(Path(ref.location).iterdir()):
        hidden = path.name.startswith(".") or path.is_symlink()
        yield Outcome("skipped", str(path), "it is hidden or a link") if hidden else sources.local(path)
