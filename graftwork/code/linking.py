"""Brings the stored links in line with the stored facts.

A file's links have an owner of their own, so that they can be replaced without touching its nodes and vectors.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import orjson

from graftwork.code import mentions
from graftwork.code.facts import (
    Body,
    Site,
    api_id,
    file_id,
    unnumbered,
)
from graftwork.code.kinds import DOCUMENT, kind_of
from graftwork.code.languages import family_of, language_name
from graftwork.code.layout import Layout, folder_of, stem_key
from graftwork.code.library import Library
from graftwork.code.links import Linked, links_of
from graftwork.code.manifests import Manifest, package_id
from graftwork.errors import StoreError, reason
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, digest
from graftwork.graph.store import Store

GROUP = "links:project"
BATCH_EDGES = 4000
READ_AHEAD = 200


def touched_by(path: str, before: str | None, after: str | None) -> set[str]:
    """Of what links may depend on, the things that change with a file's facts. None means that there is no file."""
    if before == after:
        return set()
    if not language_name(path):
        return {path}
    keys = [{symbol[1] for symbol in orjson.loads(facts)[1]} if facts else set() for facts in (before, after)]
    names = {mentions.name_key(unnumbered(key)) for key in keys[0] ^ keys[1]}
    return {path, folder_of(path), *names, *([] if before and after else [stem_key(path)])}


def code_folders(paths: Collection[str]) -> set[str]:
    return {folder_of(path) for path in paths if language_name(path)}


def relink(
    store: Store, name: str, paths: Collection[str], edited: set[str], touched: set[str] | None
) -> dict[str, str]:
    """Link the edited files and those that depend on what was touched; with None, all. Returns why any could not be."""
    stored = store.group(GROUP)
    failed: dict[str, str] = {}
    stale = sorted(paths if touched is None else (edited | _needing(store, touched)).intersection(paths))
    batch = [Patch(owner) for owner in stored.keys() - {f"links:{path}" for path in paths}]
    size = 0
    writing: Future[set[str]] | None = None
    with ThreadPoolExecutor(1, "link") as writer:
        for linked in chain(_code_links(store, name, paths, stale, failed), _document_links(store, paths, stale)):
            patch = _patch(linked)
            if patch.owner not in stored or stored[patch.owner].fingerprint != patch.fingerprint:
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
    return failed


def _needing(store: Store, touched: set[str]) -> set[str]:
    if not touched:
        return set()
    return {path for path, needs in tables.CODE_NEEDS.all(store).items() if not touched.isdisjoint(needs)}


def _patch(linked: Linked) -> Patch:
    path = linked.path
    patch = Patch(f"links:{path}", digest(*linked), group=GROUP, edges=[Edge(*link) for link in linked.links])
    patch.state[tables.CODE_NEEDS.at(path)] = linked.needs
    if not linked.usages:
        return patch
    lines: dict[str, set[int]] = defaultdict(set)
    for usage in linked.usages:
        if usage.sure:
            lines[usage.name].update(usage.places[1::2])
    family = family_of(path)
    for name, used_at in lines.items():
        api = Node(api_id(family, name), "OutsideApi", {"name": name, "language": family})
        patch.shared.append(api)
        patch.edges.append(Edge(file_id(path), "USES", api.id, {"lines": sorted(used_at)}))
    unsure = {usage.name for usage in linked.usages} - lines.keys()
    patch.state[tables.CODE_USED_NAMES.at(path)] = [sorted(lines), sorted(unsure), linked.modules]
    patch.state[tables.CODE_USES.at(path)] = orjson.dumps([linked.keys, linked.tests, linked.usages], tuple).decode()
    return patch


def _code_links(
    store: Store, name: str, paths: Collection[str], stale: list[str], failed: dict[str, str]
) -> Iterator[Linked]:
    manifests = {path: Manifest(*fields) for path, fields in tables.CODE_MANIFESTS.all(store).items()}
    packages = {package_id(m.ecosystem, name) for m in manifests.values() for name in m.dependencies}
    ahead: Mapping[str, str] = {}
    layout = Layout(name, filter(language_name, paths), manifests)
    library = Library(layout, lambda path: ahead.get(path) or tables.CODE_FACTS.require(store, path))
    stale = [path for path in stale if path in layout.paths]
    for start in range(0, len(stale), READ_AHEAD):
        page = stale[start : start + READ_AHEAD]
        ahead = tables.CODE_FACTS.get_many(store, page)
        # A file that an earlier version stored, and that cannot be read now, has no body. It keeps its links.
        for path, body in sorted(tables.CODE_BODIES.get_many(store, page).items()):
            try:
                terms, sites, tests = orjson.loads(body)
                yield links_of(library, path, Body(terms, list(map(Site._make, sites)), tests), packages)
            except StoreError:
                raise
            except Exception as error:  # one file never sinks the others
                failed[path] = f"its calls could not be linked ({reason(error)})"


def _document_links(store: Store, paths: Collection[str], stale: list[str]) -> Iterator[Linked]:
    facts = tables.CODE_FACTS.get_many(store, [path for path in stale if kind_of(path) == DOCUMENT])
    written = {path: orjson.loads(names) for path, names in facts.items()}
    for path, ids in mentions.mentioned(store, written, paths).items():
        links = [(file_id(path), "MENTIONS", id) for id in ids if id != file_id(path)]
        yield Linked(path, links, sorted({*map(mentions.name_key, written[path]), *filter(kind_of, written[path])}))
