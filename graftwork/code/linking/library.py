"""The facts of the project's files, loaded as linking asks for them, and the indexes over them."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from itertools import starmap
from typing import NamedTuple

import orjson

from graftwork.code import languages
from graftwork.code.facts import EXTENSION, Facts, Symbol, split_id
from graftwork.code.languages.description import Language
from graftwork.code.layout import folder_of
from graftwork.code.messages import Stored

FILES_HELD = 500
NEIGHBOURS = 32


class Folder(NamedTuple):
    exporting: dict[str, list[str]]
    """The files that export each name."""
    extending: dict[str, list[str]]
    """The files that add members to a class of each name."""


class Library:
    def __init__(self, stored: Stored) -> None:
        self.layout = stored.layout()
        self._stored = stored
        self._written: dict[str, str] = {}
        """The facts that have been fetched, as JSON."""
        self._functions: dict[str, list[tuple[str, str]]] = {}
        self.headers_read: set[str] = set()
        """Those whose functions have been asked for together."""
        self.facts = lru_cache(FILES_HELD)(self._facts)
        self.positions = lru_cache(FILES_HELD)(self._positions)
        self.extensions = cache(self._extensions)
        self.folder = cache(self._folder)
        self.ask = lru_cache(1 << 14)(self._ask)

    def read_ahead(self, paths: Collection[str]) -> None:
        if len(self._written) > 4 * FILES_HELD:
            self._written = {}
        if unread := [path for path in paths if path not in self._written]:
            self._written |= self._stored.facts(unread)

    def functions_named(self, names: Collection[str]) -> dict[str, list[tuple[str, str]]]:
        """The path and key of every function in the project that has each of these names."""
        unknown = {name for name in names if name not in self._functions}
        if unknown:
            self._functions.update({name: [] for name in unknown})
            for name, id in sorted(self._stored.functions(unknown)):
                if name in unknown and id.startswith("code:"):
                    self._functions[name].append(split_id(id))
        return {name: self._functions[name] for name in names}

    def _facts(self, path: str) -> tuple[Facts, Language]:
        if path not in self._written:  # its neighbours are likely to be wanted too
            neighbours = self.layout.folders[folder_of(path)]
            position = neighbours.index(path)
            self.read_ahead(neighbours[position - position % NEIGHBOURS :][:NEIGHBOURS])
        terms, symbols, exports, wildcards, *_ = orjson.loads(self._written[path])  # an earlier version wrote more
        facts = Facts(terms, list(starmap(Symbol, symbols)), exports, wildcards)
        return facts, languages.load(languages.language_name(path))

    def _positions(self, path: str) -> dict[str, int]:
        symbols = self.facts(path)[0].symbols
        return {symbol.key: position for position, symbol in enumerate(symbols) if symbol.kind != EXTENSION}

    def _extensions(self, path: str) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, symbol in enumerate(self.facts(path)[0].symbols):
            if symbol.kind == EXTENSION:
                positions[symbol.key].append(position)
        return positions

    def _folder(self, folder: str) -> Folder:
        index = Folder(defaultdict(list), defaultdict(list))
        for path in self.layout.folders.get(folder, ()):
            for name in self.facts(path)[0].exports:
                index.exporting[name].append(path)
            for name in self.extensions(path):
                index.extending[name].append(path)
        return index

    def _ask(self, rule: Callable[..., list[str]], *question: str) -> tuple[list[str], set[str]]:
        """What one of a language's rules says of the layout, and the keys of what it sought."""
        self.layout.sought = set()
        answer = rule(self.layout, *question)
        return answer, self.layout.sought
