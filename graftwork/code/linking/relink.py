"""Brings the stored links in line with the stored facts.

A file's links have an owner of their own, so that they can be replaced without touching its nodes and vectors.
"""

from collections.abc import Collection, Iterator, Mapping

import orjson

from graftwork.code import mentions
from graftwork.code.children import Children
from graftwork.code.facts import LINKS_GROUP, file_id, links_owner
from graftwork.code.kinds import DOCUMENT, kind_of
from graftwork.code.layout import Layout
from graftwork.code.messages import Unlinked
from graftwork.code.names import name_key
from graftwork.graph import tables
from graftwork.graph.model import Edge, Patch, digest, where
from graftwork.graph.store import Store

BATCH_EDGES = 6000
PAGE_FILES = 30


class _Stored:
    def __init__(self, store: Store, layout: Layout) -> None:
        self._store = store
        self._layout = layout

    def layout(self) -> Layout:
        return Layout(self._layout.name, self._layout.paths, self._layout.manifests)

    def facts(self, paths: Collection[str]) -> dict[str, str]:
        return tables.CODE_FACTS.get_many(self._store, paths)

    def functions(self, names: Collection[str]) -> list[tuple[str, str]]:
        return [(node.name, node.id) for node in self._store.named(names, where("Function"))]


def relink(
    store: Store, children: Children, layout: Layout, paths: Collection[str], stale: Collection[str] | None
) -> dict[str, str]:
    """Link the stale files, or with None all, and unlink those that are gone. Returns why any could not be linked."""
    fingerprints = _fingerprints(store, stale)
    kept = sorted(paths if stale is None else (path for path in stale if path in paths))
    batch = [Patch(owner) for owner in fingerprints.keys() - set(map(links_owner, kept))]
    code = [path for path in kept if path in layout.paths]
    failed = {}
    for page in children.link(_Stored(store, layout), _pages(store, code, fingerprints), len(code)):
        for file in page:
            if file.patch:
                batch.append(file.patch)
            elif file.failed:
                failed[file.path] = file.failed
        if sum(len(patch.edges) + 1 for patch in batch) >= BATCH_EDGES:
            store.apply(batch)
            batch = []
    for patch in _document_patches(store, paths, kept):
        if patch.fingerprint != fingerprints.get(patch.owner):
            batch.append(patch)
    store.apply(batch)
    return failed


def _fingerprints(store: Store, paths: Collection[str] | None) -> dict[str, str]:
    """Of the stored links of these files, or of all, by owner."""
    owners = store.group(LINKS_GROUP) if paths is None else store.owners([links_owner(path) for path in paths])
    return {owner: ownership.fingerprint for owner, ownership in owners.items()}


def _pages(store: Store, paths: list[str], fingerprints: Mapping[str, str]) -> Iterator[list[Unlinked]]:
    """A file that an earlier version stored, and that cannot be read now, has no body. It keeps its links."""
    for start in range(0, len(paths), PAGE_FILES):
        bodies = tables.CODE_BODIES.get_many(store, paths[start : start + PAGE_FILES])
        yield [Unlinked(path, bodies[path], fingerprints.get(links_owner(path), "")) for path in sorted(bodies)]


def _document_patches(store: Store, paths: Collection[str], stale: list[str]) -> Iterator[Patch]:
    facts = tables.CODE_FACTS.get_many(store, [path for path in stale if kind_of(path) == DOCUMENT])
    written = {path: orjson.loads(names) for path, names in facts.items()}
    for path, ids in mentions.mentioned(store, written, paths).items():
        edges = [Edge(file_id(path), "MENTIONS", id) for id in ids if id != file_id(path)]
        needs = sorted({*map(name_key, written[path]), *filter(kind_of, written[path])})
        state = {tables.CODE_NEEDS.at(path): needs}
        yield Patch(links_owner(path), digest(edges, needs), group=LINKS_GROUP, edges=edges, state=state)
