"""On which lines of the project's code and docs each term stands: one index for `locate`, presence and search."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property, reduce
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from graftwork.code.excerpts import sources
from graftwork.code.index import segments, upkeep
from graftwork.code.index.roles import Role, role_of
from graftwork.code.index.segments import NOTHING, Numbers, Shard
from graftwork.core import project
from graftwork.core.engine import CodeView, Engine
from graftwork.graph.store import Store
from graftwork.graph.tables import INDEX_MERGES, INDEX_SHARDS

K = TypeVar("K")
V = TypeVar("V")
GAP = 32
"""Unused line numbers between one file and the next, so that no window of lines spans two."""
KEPT_TERMS = 20_000
KEPT_SHARDS = 1500
KEPT_FILES = 1500


class Index:
    """A file is known by its position in `paths`, and a line by a number that runs through all the files."""

    def __init__(self, store: Store, version: str, parts: list[upkeep.Part]) -> None:
        self.store = store
        self.version = version
        self._parts = parts
        files = []
        for part in parts:
            segment = part.segment
            files += [(segment.paths[file], segment.heights[file], segment.lengths[file]) for file in part.live]
        files.sort()
        self.paths = [path for path, _, _ in files]
        self.positions = {path: position for position, path in enumerate(self.paths)}
        self.lengths = np.array([length for _, _, length in files], np.int64)
        """How many terms each file has."""
        self.starts = np.cumsum([GAP, *(height + GAP for _, height, _ in files)])
        """The number of each file's first line."""
        self._moves = [self._moves_of(part) for part in parts]
        self._lines: dict[str, Numbers] = {}
        self._shards: dict[str, Shard] = {}
        self._texts: dict[int, list[str]] = {}

    @cached_property
    def roles(self) -> NDArray[np.int8]:
        """The `Role` of each file."""
        return np.array([role_of(path) for path in self.paths], np.int8)

    @cached_property
    def is_code(self) -> NDArray[np.bool_]:
        return self.having_role(Role.CODE, Role.EXAMPLE, Role.TEST)

    def narrowed(self, view: CodeView) -> "Index":
        """The index of only these files. It has a version of its own."""
        parts = []
        for part in self._parts:
            parts.append(part._replace(live=[file for file in part.live if view.sees(part.segment.paths[file])]))
        return Index(self.store, f"{self.version}:{view.name}", parts)

    def having_role(self, *roles: Role) -> NDArray[np.bool_]:
        return np.isin(self.roles, roles)

    def lines(self, wanted: Iterable[str]) -> dict[str, Numbers]:
        """For each term, the line of each use, in order."""
        held = self._lines
        found = {term: held.get(term, NOTHING) for term in wanted}
        if unread := [term for term in found if term not in held]:
            fresh = self._read(unread)
            found |= fresh
            self._lines = _remembered(held, fresh, KEPT_TERMS)
        return found

    def has(self, term: str) -> bool:
        return len(self.lines([term])[term]) > 0

    def lines_with(self, wanted: Collection[str]) -> Numbers:
        """The lines that have all of these terms."""
        rows = sorted(self.lines(wanted).values(), key=len)
        return reduce(among, rows[1:], distinct(rows[0])) if rows else NOTHING

    def files_with(self, wanted: Collection[str]) -> list[str]:
        """The files of code that have all of these terms, those with most uses first."""
        if not wanted:
            return []
        uses = np.min([self.uses_by_file(lines) for lines in self.lines(wanted).values()], axis=0)
        files = np.flatnonzero((uses > 0) & self.is_code)
        return [self.paths[file] for file in files[np.argsort(-uses[files], kind="stable")]]

    def uses_by_file(self, lines: Numbers) -> Numbers:
        return np.diff(lines.searchsorted(self.starts))

    def in_file(self, lines: Numbers, file: int) -> Numbers:
        first, last = lines.searchsorted(self.starts[file : file + 2])
        return lines[first:last]

    def files_of(self, lines: Numbers) -> Numbers:
        return self.starts.searchsorted(lines, "right") - 1

    def place(self, line: int) -> tuple[int, int]:
        """The file that a line is in, and its position there, from 0."""
        file = int(self.starts.searchsorted(line, "right")) - 1
        return file, line - int(self.starts[file])

    def texts(self, files: Iterable[int]) -> dict[int, list[str]]:
        """Each file's stored lines, in which secrets are masked."""
        held = self._texts
        found = {file: held.get(file, []) for file in files}
        if unread := [file for file in found if file not in held]:
            stored = sources(self.store, [self.paths[file] for file in unread])
            fresh = {file: stored.get(self.paths[file], "").split("\n") for file in unread}
            found |= fresh
            self._texts = _remembered(held, fresh, KEPT_FILES)
        return found

    def text(self, line: int, height: int = 1) -> str:
        """That line, or so many lines from it on."""
        file, position = self.place(line)
        return "\n".join(self.texts([file])[file][position : position + height])

    def _moves_of(self, part: upkeep.Part) -> tuple[Numbers, Numbers]:
        """Where each file starts in the segment, and where in the index: -1 if it has changed since."""
        here = np.full(len(part.segment.paths), -1)
        here[part.live] = self.starts[[self.positions[part.segment.paths[file]] for file in part.live]]
        return np.cumsum([0, *part.segment.heights[:-1]]), here

    def _read(self, wanted: list[str]) -> dict[str, Numbers]:
        checksums = {term: segments.checksum_of(term) for term in wanted}
        found = {term: [NOTHING] for term in wanted}
        for part, (there, here) in zip(self._parts, self._moves, strict=True):
            numbers = {term: segments.shard_of(checksums[term], part.segment.shards) for term in wanted}
            shards = self._shards_of(part, set(numbers.values()))
            for term, number in numbers.items():
                lines = shards[number].lines(checksums[term]) if number in shards else NOTHING
                files = there.searchsorted(lines, "right") - 1
                found[term].append((lines - there[files] + here[files])[here[files] >= 0])
        return {term: np.sort(np.concatenate(rows), kind="stable") for term, rows in found.items()}

    def _shards_of(self, part: upkeep.Part, numbers: set[int]) -> dict[int, Shard]:
        """One is missing only if the code has changed since this index was opened, which outdates any answer."""
        held = self._shards
        keys = {upkeep.shard_key(part.name, number): number for number in numbers}
        found = {number: held[key] for key, number in keys.items() if key in held}
        if unread := [key for key in keys if keys[key] not in found]:
            if part.unsaved:
                rows = {key: part.unsaved[keys[key]] for key in unread}
            else:
                rows = INDEX_SHARDS.get_many(self.store, unread)
            fresh = {key: segments.unpacked(row) for key, row in rows.items()}
            found |= {keys[key]: shard for key, shard in fresh.items()}
            self._shards = _remembered(held, fresh, KEPT_SHARDS)
        return found


def current(engine: Engine) -> Index:
    """The index of the stored code. Never ask for it inside a transaction: it may have to catch up first."""
    store = engine.store
    version = project.load(engine).code_version
    # An edit that was undone leaves the version as it was, but another process may have merged segments meanwhile.
    state = version, INDEX_MERGES.get(store)
    whole = engine.cached("code_index", state, lambda: Index(store, version, upkeep.catch_up(store)))
    view = engine.code_view
    return engine.cached(f"code_index:{view.name}", state, lambda: whole.narrowed(view)) if view else whole


def distinct(lines: Numbers) -> Numbers:
    """Sorted numbers, each once."""
    is_first = np.ones(len(lines), bool)
    is_first[1:] = lines[1:] != lines[:-1]
    return lines[is_first]


def among(lines: Numbers, others: Numbers, reach: int = 0) -> Numbers:
    """Those of the lines that are among the sorted others, or within `reach` lines of one."""
    return lines[others.searchsorted(lines + reach, "right") > others.searchsorted(lines - reach)]


def rarity(holders: int, total: int) -> float:
    """BM25's weight for a term that so many of the total have."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _remembered(held: dict[K, V], fresh: dict[K, V], most: int) -> dict[K, V]:
    """A full cache is replaced and never emptied, since another thread may be reading it."""
    if len(held) > most:
        return fresh
    held.update(fresh)
    return held
