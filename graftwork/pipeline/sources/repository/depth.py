"""Reads a repository in depth: an item for each page, changelog and module that is new or has changed."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Found, Item, Listing, Outcome, Rank, Ref
from graftwork.core.report import FORGOTTEN
from graftwork.errors import SourceError, TransientError, reason
from graftwork.graph import tables
from graftwork.graph.model import Edge, digest, where
from graftwork.pipeline import excerpts
from graftwork.pipeline.excerpts import Excerpt, Role, excerpt_id, excerpt_in
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.repository import pages
from graftwork.pipeline.sources.repository.pieces import Piece, assembled
from graftwork.pipeline.sources.repository.selection import select
from graftwork.pipeline.sources.repository.snapshot import Snapshot, text_of, version_of

MOST_IF_FOUND = 60
"""Of a repository that the user did not name, so many files are read."""


class Known(NamedTuple):
    """What earlier readings left in the store."""

    excerpts: dict[str, Excerpt]
    """By path, for those that are as good as this reading would make them."""
    barren: set[str]
    """The versions of the files that told of nothing."""


def read(engine: Engine, ref: Ref, snapshot: Snapshot, is_named: bool = True) -> Iterator[Found]:
    if _is_forgotten(engine, ref, snapshot.id):
        yield Outcome("skipped", snapshot.id, FORGOTTEN, times=0)
        return
    selection = select(snapshot.files)
    chosen = list(selection.roles)[: None if is_named else MOST_IF_FOUND]
    notes = list(selection.left_out)
    if unread := len(selection.roles) - len(chosen):
        notes.append(f"Not read: further files ({unread:,}). `graftwork compare` reads them.")
    yield from (Outcome("skipped", snapshot.name, note, times=0) for note in notes)
    known = _known(engine, ref, snapshot.id)
    barren = {}
    is_whole = True
    for path in chosen:
        try:
            version, found = _read_file(snapshot, ref, path, selection.roles[path], known)
        except TransientError:
            raise
        except (SourceError, OSError) as error:
            is_whole = False
            yield Outcome("failed", f"{snapshot.name}/{path}", reason(error), times=0)
            continue
        if found is None:
            barren[path] = version
        else:
            yield found
    if snapshot.is_complete:
        yield Listing(snapshot.id, [excerpt_id(snapshot.id, path) for path in selection.roles if path not in barren])
    record = {"edition": receipts.EDITION, "barren": sorted(set(barren.values()))}
    if is_whole:
        record |= {"asked": _asked(ref, snapshot.commit, is_named), "items": len(chosen) - len(barren)}
    yield Checkpoint(*tables.REPOSITORIES_READ.at(snapshot.id), record)


def unchanged(engine: Engine, ref: Ref, id: str, commit: str | None, is_named: bool) -> Outcome | None:
    """The outcome for its files, if this commit has been read in full and the store still has what it gave."""
    if not commit or ref.fresh or not engine.has_store:
        return None
    record = tables.REPOSITORIES_READ.get(engine.store, id) or {}
    if record.get("asked") != _asked(ref, commit, is_named) or len(engine.store.group(id)) < record["items"]:
        return None
    return Outcome("unchanged", id, times=record["items"]) if record["items"] else None


def _asked(ref: Ref, commit: str | None, is_named: bool) -> str:
    return digest(receipts.EDITION, commit, ref.discovered, is_named)


def _is_forgotten(engine: Engine, ref: Ref, id: str) -> bool:
    """A watch must not bring a forgotten repository back by way of its new files."""
    if not ref.discovered or not engine.has_store:
        return False
    return bool(tables.TOMBSTONES.get(engine.store, id)) and not engine.store.owners([id])


def _known(engine: Engine, ref: Ref, id: str) -> Known:
    record = tables.REPOSITORIES_READ.get(engine.store, id) if engine.has_store and not ref.fresh else None
    if not record or record["edition"] != receipts.EDITION:
        return Known({}, set())
    store = engine.store
    owners = store.group(id)
    good = [member for member, owner in owners.items() if ref.discovered or Rank.HANDED_IN in Rank(owner.rank)]
    nodes = store.select(where("Article").having("id", "in", good), fields=[excerpts.PROPERTY])
    stored = filter(None, (excerpt_in(node.props) for node in nodes))
    return Known({excerpt.path: excerpt for excerpt in stored}, set(record["barren"]))


def _read_file(snapshot: Snapshot, ref: Ref, path: str, role: Role, known: Known) -> tuple[str, Item | Outcome | None]:
    """Its version, and what it gives. A file that has not changed goes on citing the commit at which it was read."""
    id = excerpt_id(snapshot.id, path)
    data = None if snapshot.files[path].version else snapshot.read(path)
    version = snapshot.files[path].version if data is None else version_of(data)
    commit = snapshot.commit_of(path, version)
    stored = known.excerpts.get(path)
    if stored and stored.version == version and (stored.commit or not commit):
        return version, Outcome("unchanged", id)
    if version in known.barren:
        return version, None
    pieces = _pieces(path, role, text_of(snapshot.read(path) if data is None else data))
    if all(piece.text.startswith("#") for piece in pieces):
        return version, None
    text, lines = assembled(pieces)
    is_folder = snapshot.committed is not None
    source = os.path.join(snapshot.source, *path.split("/")) if is_folder else f"{snapshot.source}/{path}"
    title = f"{snapshot.package or snapshot.name}: {path}"
    item = Item(id, "Article", title, text, source, "github_repo", discovered=ref.discovered)
    item.group = snapshot.id
    item.edges.append(Edge(snapshot.id, "CONTAINS", id))
    item.url = snapshot.url_of(path)
    excerpt = Excerpt(snapshot.id, snapshot.product, path, role, commit, version, lines)
    item.props[excerpts.PROPERTY] = excerpt._asdict()
    return version, item


def _pieces(path: str, role: Role, text: str) -> list[Piece]:
    if role != "api":
        return pages.of_changelog(text) if role == "changelog" else pages.of_page(text)
    from graftwork.pipeline.sources.repository.modules import of_module

    try:
        return of_module(path, text)
    except Exception as error:  # one file never sinks the others
        raise SourceError(f"it cannot be parsed: {reason(error)}") from error
