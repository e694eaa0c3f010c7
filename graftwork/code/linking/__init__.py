"""Brings the stored links in line with the stored facts.

A file's links have an owner of their own, so that they can be replaced without touching its nodes and vectors.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import blake2b
from itertools import chain

import orjson

from graftwork.code import mentions
from graftwork.code.facts import Body, api_id, file_id
from graftwork.code.kinds import DOCUMENT, kind_of
from graftwork.code.languages import family_of
from graftwork.code.layout import Layout
from graftwork.code.linking.library import Library
from graftwork.code.linking.links import Linked, links_of
from graftwork.code.names import name_key
from graftwork.errors import StoreError, reason
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch
from graftwork.graph.store import Store

GROUP = "links:project"
BATCH_EDGES = 4000
READ_AHEAD = 200


def relink(store: Store, layout: Layout, paths: Collection[str], stale: Collection[str] | None) -> dict[str, str]:
    """Link the stale files, or with None all, and unlink those that are gone. Returns why any could not be linked."""
    if stale is None:
        stored = store.group(GROUP)
        stale = paths
    else:
        stored = store.owners([_owner(path) for path in stale])
    kept = sorted(path for path in stale if path in paths)
    failed: dict[str, str] = {}
    removals = [Patch(owner) for owner in stored.keys() - set(map(_owner, kept))]
    patches = map(_patch, chain(_code_links(store, layout, kept, failed), _document_links(store, paths, kept)))
    fingerprints = {owner: ownership.fingerprint for owner, ownership in stored.items()}
    _write(store, chain(removals, (patch for patch in patches if fingerprints.get(patch.owner) != patch.fingerprint)))
    return failed


def _owner(path: str) -> str:
    return f"links:{path}"


def _write(store: Store, patches: Iterable[Patch]) -> None:
    """One batch is written while the next is worked out."""
    batch: list[Patch] = []
    size = 0
    writing: Future[set[str]] | None = None
    with ThreadPoolExecutor(1, "link") as writer:
        for patch in patches:
            batch.append(patch)
            size += len(patch.edges) + 1
            if size >= BATCH_EDGES:
                if writing:
                    writing.result()
                writing = writer.submit(store.apply, batch)
                batch = []
                size = 0
        if writing:
            writing.result()
    store.apply(batch)


def _patch(linked: Linked) -> Patch:
    path = linked.path
    patch = Patch(_owner(path), blake2b(orjson.dumps(tuple(linked)), digest_size=10).hexdigest(), group=GROUP)
    direct = set(linked.super_calls)
    patch.edges = [Edge(*link, {"super": True} if link in direct else None) for link in linked.links]
    patch.state[tables.CODE_NEEDS.at(path)] = linked.needs
    if linked.usages:
        _add_uses(patch, linked)
    return patch


def _add_uses(patch: Patch, linked: Linked) -> None:
    path = linked.path
    lines: dict[str, set[int]] = defaultdict(set)
    unsure = set()
    for name, _, sure, places in linked.usages:
        if sure:
            lines[name].update(places[1::2])
        else:
            unsure.add(name)
    family = family_of(path)
    source = file_id(path)
    for name, used_at in lines.items():
        api = api_id(family, name)
        patch.shared.append(Node(api, "OutsideApi", {"name": name, "language": family}))
        patch.edges.append(Edge(source, "USES", api, {"lines": sorted(used_at)}))
    patch.state[tables.CODE_USED_NAMES.at(path)] = [sorted(lines), sorted(unsure - lines.keys()), linked.modules]
    patch.state[tables.CODE_USES.at(path)] = orjson.dumps([linked.keys, linked.tests, linked.usages]).decode()


def _code_links(store: Store, layout: Layout, stale: list[str], failed: dict[str, str]) -> Iterator[Linked]:
    library = Library(layout, store)
    stale = [path for path in stale if path in layout.paths]
    for start in range(0, len(stale), READ_AHEAD):
        page = stale[start : start + READ_AHEAD]
        library.read_ahead(page)
        # A file that an earlier version stored, and that cannot be read now, has no body. It keeps its links.
        for path, body in sorted(tables.CODE_BODIES.get_many(store, page).items()):
            try:
                yield links_of(library, path, Body(*orjson.loads(body)))
            except StoreError:
                raise
            except Exception as error:  # one file never sinks the others
                failed[path] = f"its calls could not be linked ({reason(error)})"


def _document_links(store: Store, paths: Collection[str], stale: list[str]) -> Iterator[Linked]:
    facts = tables.CODE_FACTS.get_many(store, [path for path in stale if kind_of(path) == DOCUMENT])
    written = {path: orjson.loads(names) for path, names in facts.items()}
    for path, ids in mentions.mentioned(store, written, paths).items():
        links = [(file_id(path), "MENTIONS", id) for id in ids if id != file_id(path)]
        yield Linked(path, links, sorted({*map(name_key, written[path]), *filter(kind_of, written[path])}))
