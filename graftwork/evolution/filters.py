"""Which candidates a list of ideas is drawn from."""

import posixpath
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from graftwork.classifiers.verdict import Kind
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import Node, Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import OPEN, Candidate, Status


class Filters(NamedTuple):
    status: Status | None = None
    """By default, the open ones."""
    path: str | None = None
    kind: Kind | None = None
    source: str | None = None
    since: str = ""
    """Only those whose item came in at or after this time."""
    without: frozenset[str] = frozenset()
    """Ideas to leave out, along with any that they have been merged into."""


def window(engine: Engine, filters: Filters, limit: int) -> tuple[list[Candidate], bool]:
    """The candidates that may be among the best, and whether others were left out."""
    size = 4 * limit + 60 + len(filters.without)
    found: list[Candidate] = []
    is_cut = False
    for status in [filters.status] if filters.status else OPEN:
        wanted = states.with_status(status) if status == "merged" else states.leads(status)
        if filters.kind:
            wanted = wanted.having("kind", "=", filters.kind)
        # Any number of advisories may come to one idea, so they take up no room.
        found += _matching(engine, wanted.having("upgrade", ">", ""), filters, None)
        others = _matching(engine, wanted.having("upgrade", "missing"), filters, size + 1)
        found += others[:size]
        is_cut |= len(others) > size
    return found, is_cut


def _matching(engine: Engine, wanted: Where, filters: Filters, enough: int | None) -> list[Candidate]:
    """Best first, by the filters that the store cannot apply."""
    is_narrowed_here = bool(filters.path or filters.source or filters.since)
    candidates = states.summaries(engine.store, wanted, None if is_narrowed_here else enough)
    if filters.path:
        path = _in_project(engine, filters.path)
        candidates = [candidate for candidate in candidates if _touches(candidate, path)]
    if filters.source or filters.since:
        items = _matching_items(engine.store, candidates, filters)
        candidates = [candidate for candidate in candidates if candidate.item in items]
    return candidates


def is_left_out(candidate: Candidate, supporters: Sequence[Candidate], filters: Filters) -> bool:
    return any(one.id in filters.without for one in (candidate, *supporters))


def _in_project(engine: Engine, path: str) -> str:
    root = project.load(engine).root
    given = PurePath(path)
    relative = given.relative_to(root) if root and given.is_relative_to(root) else given
    return posixpath.normpath(relative.as_posix())


def _touches(candidate: Candidate, path: str) -> bool:
    """By its plan or, until it has one, by the part of a monorepo that it is for."""
    folder = "" if path == "." else f"{path}/"
    places = candidate.props.get("paths") or filter(None, [candidate.props.get("part")])
    return any(place == path or place.startswith(folder) for place in places)


def _matching_items(store: Store, candidates: Sequence[Candidate], filters: Filters) -> set[str]:
    wanted = Where().having("id", "in", list({candidate.item for candidate in candidates}))
    if filters.since:
        wanted = wanted.having("ingested_at", ">=", filters.since)
    items = store.select(wanted, fields=["source", "url"])
    return {item.id for item in items if not filters.source or _is_from(item, filters.source.strip())}


def _is_from(item: Node, source: str) -> bool:
    """A source is an item's id, a local path, or any part of the item's address or path."""
    addresses = [str(item.props.get(key, "")).lower() for key in ("url", "source")]
    spellings = {source.lower(), str(Path(source).absolute()).lower()}
    return item.id == source or any(spelling in address for spelling in spellings for address in addresses)
