"""Which of the project's files use each term. It is kept in the store, so that a new process reads only its terms."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from graftwork.code.excerpts import sources
from graftwork.code.facts import file_id
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import digest, where
from graftwork.graph.store import Store
from graftwork.text.terms import terms

LAYOUT = 2
"""Raise it when the terms or the rows change."""
SHARDS = 256
PAGE = 200
HEAD = "locate"
NOT_CODE = "document", "manifest", "lockfile"


class Index(NamedTuple):
    """Files are known by their position in `paths`."""

    store: Store
    version: str
    paths: list[str]
    lengths: list[int]
    imports: list[tuple[int, int]]
    """The importing file, and the imported one."""
    shards: dict[str, dict[str, list[int]]]
    """Those read so far. A term's row alternates between a file and how often that uses the term."""

    def postings(self, wanted: Collection[str]) -> dict[str, dict[int, int]]:
        """For each of these terms that the code has, its uses in each file."""
        self.shards.update(
            tables.LOCATE_INDEX.get_many(self.store, {self._key(term) for term in wanted} - self.shards.keys())
        )
        rows = {term: self.shards.get(self._key(term), {}).get(term) for term in wanted}
        return {term: dict(zip(row[::2], row[1::2], strict=True)) for term, row in rows.items() if row}

    def files_with(self, wanted: Collection[str]) -> list[str]:
        """The files that have all of these terms, those with most uses first."""
        rows = list(self.postings(wanted).values())
        common = set(rows[0]).intersection(*rows) if rows and len(rows) == len(set(wanted)) else set()
        return [self.paths[file] for file in sorted(common, key=lambda file: (-min(row[file] for row in rows), file))]

    def _key(self, term: str) -> str:
        # With the version in the key, no process reads the rows of one index by the positions of another.
        return f"{HEAD}:{self.version}:{zlib.crc32(term.encode()) % SHARDS}"


def current(engine: Engine) -> Index:
    store, version = engine.store, digest(LAYOUT, project.load(engine).code_version)

    def load() -> Index:
        if (head := tables.LOCATE_INDEX.get(store, HEAD)) and head["version"] == version:
            return Index(store, **head, shards={})
        index = _build(store, version)
        with suppress(StoreError):  # a store that cannot be written can still be asked
            store.atomically(lambda: _save(index))
        return index

    return engine.cached("locate_index", version, load)


def _save(index: Index) -> None:
    head = {"version": index.version, "paths": index.paths, "lengths": index.lengths, "imports": index.imports}
    old = tables.LOCATE_INDEX.get(index.store, HEAD)
    outdated = [f"{HEAD}:{old['version']}:{number}" for number in range(SHARDS)] if old else []
    tables.LOCATE_INDEX.put(index.store, {**dict.fromkeys(outdated), **index.shards, HEAD: head})


def _build(store: Store, version: str) -> Index:
    files = store.select(where("File").having("id", "prefix", [file_id("")]), fields=["path", "language"])
    positions = {f.id: n for n, f in enumerate(f for f in files if f.props.get("language") not in NOT_CODE)}
    edges = store.edges(positions, "out", ["IMPORTS"])
    imports = [(positions[edge.source], positions[edge.target]) for edge in edges if edge.target in positions]
    index = Index(store, version, [f.props["path"] for f in files if f.id in positions], [], imports, {})
    rows = defaultdict[str, list[int]](list)
    for position, text in enumerate(_texts(store, index.paths)):
        counts = Counter(terms(text))
        index.lengths.append(counts.total())
        for term, times in counts.items():
            rows[term] += position, times
    for term, row in rows.items():
        index.shards.setdefault(index._key(term), {})[term] = row
    return index


def _texts(store: Store, paths: list[str]) -> Iterator[str]:
    for start in range(0, len(paths), PAGE):
        texts = sources(store, paths[start : start + PAGE])
        yield from (texts.get(path, "") for path in paths[start : start + PAGE])
