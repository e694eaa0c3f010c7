"""Brings the stored links in line with the stored facts.

A file's links have an owner of their own, so that they can be replaced without touching its nodes and vectors.
"""

from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import orjson

from graftwork.code import mentions
from graftwork.code.facts import file_id, unnumbered
from graftwork.code.kinds import DOCUMENT, kind_of
from graftwork.code.languages import language_name
from graftwork.code.layout import Layout, folder_of, stem_key
from graftwork.code.library import Library
from graftwork.code.links import Link, links_of
from graftwork.code.manifests import Manifest, package_id
from graftwork.errors import StoreError, reason
from graftwork.graph import tables
from graftwork.graph.model import Edge, Patch, digest
from graftwork.graph.store import Store

GROUP = "links:project"
BATCH_EDGES = 4000
READ_AHEAD = 200

Linked = Iterator[tuple[str, list[Link], list[str]]]
"""Each file's path, its edges, and what they depend on."""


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


def relink(store: Store, name: str, paths: Collection[str], touched: set[str] | None) -> dict[str, str]:
    """Link the files that depend on what was touched; with None, all of them. Returns why any could not be."""
    stored, failed = store.group(GROUP), dict[str, str]()
    if touched is None:
        stale = sorted(paths)
    else:
        needing = {path for path, needs in tables.CODE_NEEDS.all(store).items() if not touched.isdisjoint(needs)}
        stale = sorted((needing | touched).intersection(paths))
    batch, size = [Patch(owner) for owner in stored.keys() - {f"links:{path}" for path in paths}], 0
    writing: Future[set[str]] | None = None
    linked = chain(_code_links(store, name, paths, stale, failed), _document_links(store, paths, stale))
    with ThreadPoolExecutor(1, "link") as writer:
        for path, links, needs in linked:
            owner, fingerprint = f"links:{path}", digest(links, needs)
            if owner not in stored or stored[owner].fingerprint != fingerprint:
                edges = [Edge(*link) for link in links]
                batch.append(
                    Patch(owner, fingerprint, group=GROUP, edges=edges, state={tables.CODE_NEEDS.at(path): needs})
                )
                size += len(links) + 1
            if size >= BATCH_EDGES:
                if writing:
                    writing.result()
                writing, batch, size = writer.submit(store.apply, batch), [], 0
        if writing:
            writing.result()
    store.apply(batch)
    return failed


def _code_links(store: Store, name: str, paths: Collection[str], stale: list[str], failed: dict[str, str]) -> Linked:
    manifests = {path: Manifest(*fields) for path, fields in tables.CODE_MANIFESTS.all(store).items()}
    packages = {package_id(m.ecosystem, name) for m in manifests.values() for name in m.dependencies}
    ahead: Mapping[str, str] = {}
    layout = Layout(name, filter(language_name, paths), manifests)
    library = Library(layout, lambda path: ahead.get(path) or tables.CODE_FACTS.require(store, path))
    stale = [path for path in stale if path in layout.paths]
    for start in range(0, len(stale), READ_AHEAD):
        ahead = tables.CODE_FACTS.get_many(store, page := stale[start : start + READ_AHEAD])
        for path in page:
            try:
                yield path, *links_of(library, path, packages)
            except StoreError:
                raise
            except Exception as error:  # one file never sinks the others
                failed[path] = f"its calls could not be linked ({reason(error)})"


def _document_links(store: Store, paths: Collection[str], stale: list[str]) -> Linked:
    facts = tables.CODE_FACTS.get_many(store, [path for path in stale if kind_of(path) == DOCUMENT])
    written = {path: orjson.loads(names) for path, names in facts.items()}
    for path, ids in mentions.mentioned(store, written, paths).items():
        links = [(file_id(path), "MENTIONS", id) for id in ids if id != file_id(path)]
        yield path, links, sorted({*map(mentions.name_key, written[path]), *filter(kind_of, written[path])})
