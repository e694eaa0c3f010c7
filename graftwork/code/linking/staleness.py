"""Which files must be linked again after some have changed."""

from collections.abc import Iterable, Mapping

import orjson

from graftwork.code import languages
from graftwork.code.facts import unnumbered
from graftwork.code.languages import language_name
from graftwork.code.layout import Index, Layout, declared_packages, folder_of
from graftwork.code.manifests import Manifest
from graftwork.code.names import name_key
from graftwork.graph import tables
from graftwork.graph.model import Patch
from graftwork.graph.store import Store


class Staleness:
    """Made before the first change is written."""

    def __init__(self, store: Store, name: str, paths: Iterable[str]) -> None:
        self._store = store
        self._before = layout_of(store, name, paths)
        self._edited: set[str] = set()
        self._touched: set[str] = set()
        """The keys, among those that links depend on, of all that has changed."""

    def note(self, patches: Mapping[str, Patch]) -> None:
        """Takes the patches by path, before they are written."""
        self._edited.update(patches)
        stored = tables.CODE_FACTS.get_many(self._store, patches)
        for path, patch in patches.items():
            self._touched |= _touched_by(path, stored.get(path), patch.state.get(tables.CODE_FACTS.at(path)))
            if patch.is_removal or not (path in stored or language_name(path)):
                self._touched.add(path)  # a document may name any file

    def paths(self, after: Layout) -> set[str]:
        """The files that were edited or removed, and those whose links depend on anything that changed."""
        indexes: set[Index] = {declared_packages}
        for name in {language_name(path) for path in self._before.paths | after.paths}:
            indexes.update(languages.load(name).indexes)
        touched = self._touched | after.differences(self._before, indexes)
        needs = tables.CODE_NEEDS.all(self._store) if touched else {}
        return self._edited | {path for path, keys in needs.items() if not touched.isdisjoint(keys)}


def layout_of(store: Store, name: str, paths: Iterable[str]) -> Layout:
    manifests = {path: Manifest(*fields) for path, fields in tables.CODE_MANIFESTS.all(store).items()}
    return Layout(name, filter(language_name, paths), manifests)


def _touched_by(path: str, before: str | None, after: str | None) -> set[str]:
    """Given a file's facts, where None means that there is no file."""
    if before == after:
        return set()
    if not language_name(path):
        return {path}
    names = {name_key(unnumbered(key)) for key in _keys(before) ^ _keys(after)}
    return {path, folder_of(path), *names}


def _keys(facts: str | None) -> set[str]:
    """A key that passes from an extension to a function, or the like, counts as another."""
    return {f"{symbol[0]}.{symbol[1]}" for symbol in orjson.loads(facts)[1]} if facts else set()
