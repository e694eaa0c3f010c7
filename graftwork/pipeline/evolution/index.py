"""Which of the project's files use each term. It is kept in the store, so that a new process reads only its terms."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from graftwork.errors import StoreError
from graftwork.pipeline import project
from graftwork.pipeline.code.excerpts import sources
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution.terms import WORD, terms, terms_of
from graftwork.pipeline.graph.model import digest, where
from graftwork.pipeline.graph.store import Store

LAYOUT = 1
"""Raise it when the terms or the rows change."""
SHARDS = 256
HEAD = "locate"
NOT_CODE = "document", "manifest"


class Index(NamedTuple):
    store: Store
    paths: list[str]
    lengths: list[int]
    shards: dict[str, dict[str, list[int]]]
    """Those read so far. A term's row holds, for each file: its position, the term's uses, and the names with it."""

    def postings(self, wanted: Collection[str]) -> dict[str, list[int]]:
        self.shards.update(self.store.get_many("cache", {_shard(term) for term in wanted} - self.shards.keys()))
        return {term: row for term in wanted if (row := self.shards.get(_shard(term), {}).get(term))}


def current(engine: Engine) -> Index:
    store, version = engine.store, digest(LAYOUT, project.load(engine).code_version)

    def load() -> Index:
        head = store.get("cache", HEAD)
        if head and head["version"] == version:
            return Index(store, head["paths"], head["lengths"], {})
        index = _build(store)
        rows: dict[str, Any] = {HEAD: {"version": version, "paths": index.paths, "lengths": index.lengths}}
        with suppress(StoreError):  # a store that cannot be written can still be asked
            store.put("cache", rows | index.shards)
        return index

    return engine.cached("locate_index", version, load)


def count_terms(text: str) -> Counter[str]:
    counts = Counter[str]()
    for word, times in Counter(WORD.findall(text)).items():
        for term in terms_of(word):
            counts[term] += times
    return counts


def _build(store: Store) -> Index:
    files = store.select(where("File").having("id", "prefix", ["file:"]), fields=["path", "language"])
    paths = [file.props["path"] for file in files if file.props.get("language") not in NOT_CODE]
    names = defaultdict[str, list[str]](list)
    for node in store.select(where("Class", "Function"), fields=["name", "path"]):
        names[node.props.get("path", "")] += terms(node.name)
    rows, lengths = defaultdict[str, list[int]](list), []
    for position, (path, text) in enumerate(_texts(store, paths)):
        counts, named = count_terms(text), Counter(names[path])
        lengths.append(counts.total())
        for term, times in counts.items():
            rows[term] += position, times, named.get(term, 0)
    shards: dict[str, dict[str, list[int]]] = {f"{HEAD}:{number}": {} for number in range(SHARDS)}
    for term, row in rows.items():
        shards[_shard(term)][term] = row
    return Index(store, paths, lengths, shards)


def _texts(store: Store, paths: list[str]) -> Iterable[tuple[str, str]]:
    for start in range(0, len(paths), 200):
        texts = sources(store, paths[start : start + 200])
        yield from ((path, texts.get(path, "")) for path in paths[start : start + 200])


def _shard(term: str) -> str:
    return f"{HEAD}:{zlib.crc32(term.encode()) % SHARDS}"
