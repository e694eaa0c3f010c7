"""The facts of the project's files, loaded as linking asks for them, and the indexes over them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import orjson

from graftwork.code import languages
from graftwork.code.facts import EXTENSION, Facts, Symbol
from graftwork.code.languages.description import Language
from graftwork.code.layout import Layout, stem_key

FILES_HELD = 1500


class Folder(NamedTuple):
    exporting: dict[str, list[str]]
    """The files that export each name."""
    extending: dict[str, list[str]]
    """The files that add members to a class of each name."""


class Library:
    def __init__(self, layout: Layout, read: Callable[[str], str]) -> None:
        """`read` gives a file's facts as JSON."""
        self.layout, self._read = layout, read
        self.facts = lru_cache(FILES_HELD)(self._facts)
        self.extensions = cache(self._extensions)
        self.folder = cache(self._folder)
        self.ask = lru_cache(1 << 14)(self._ask)
        self.language = cache(self._language)

    def _language(self, path: str) -> Language:
        return languages.load(languages.language_name(path))

    def _facts(self, path: str) -> Facts:
        terms, symbols, exports, wildcards, *_ = orjson.loads(self._read(path))
        return Facts(terms, list(map(Symbol._make, symbols)), exports, wildcards)

    def _extensions(self, path: str) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, symbol in enumerate(self.facts(path).symbols):
            if symbol.kind == EXTENSION:
                positions[symbol.key].append(position)
        return positions

    def _folder(self, folder: str) -> Folder:
        index = Folder(defaultdict(list), defaultdict(list))
        for path in self.layout.folders.get(folder, ()):
            for name in self.facts(path).exports:
                index.exporting[name].append(path)
            for name in self.extensions(path):
                index.extending[name].append(path)
        return index

    def _ask(self, rule: Callable[..., list[str]], *question: str) -> tuple[list[str], set[str]]:
        """What one of a language's rules says of the layout, and the keys of the files that it sought."""
        self.layout.sought.clear()
        return rule(self.layout, *question), set(map(stem_key, self.layout.sought))
