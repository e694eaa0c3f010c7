"""A file that is read whole: a document, or a saved feed, sitemap or list of links."""

from collections.abc import Iterator
from pathlib import Path

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Ref
from graftwork.pipeline.sources.content import Body, read_body
from graftwork.pipeline.sources.files import whole


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    yield from read_body(engine, ref, Body(whole(Path(ref.location))))
