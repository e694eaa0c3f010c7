"""Where a project's files lie and what its manifests say: all that an import rule may consult."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from graftwork.code.manifests import Manifest

Index = Callable[["Layout"], Mapping[str, list[str]]]
"""Builds a table over the whole layout, for a rule to look names up in."""


def folder_of(path: str) -> str:
    """The folder that holds a file or folder. Folders end in a slash, and the root is the empty string."""
    return path[: path.rfind("/", 0, -1) + 1]


def folders_above(path: str) -> Iterator[str]:
    """Nearest first."""
    while path:
        path = folder_of(path)
        yield path


def name_of(path: str) -> str:
    """The last step of a file's or folder's path."""
    return path[len(folder_of(path)) :].rstrip("/")


def is_folder(path: str) -> bool:
    return path[-1:] in ("/", "")


def is_within(path: str, prefix: str) -> bool:
    return not prefix or f"{path}/".startswith(f"{prefix}/")


def nearest(paths: list[str], to: str) -> list[str]:
    """Those of the paths that share the most folders with another."""
    for folder in folders_above(to):
        if within := [path for path in paths if path.startswith(folder)]:
            return within
    return paths


class Layout:
    """Each question that a rule asks leaves a key in `sought`. `differences` names the keys whose answers changed."""

    def __init__(self, name: str, paths: Iterable[str], manifests: Mapping[str, Manifest]) -> None:
        self.name = name
        self.paths = set(paths)
        self.manifests = manifests
        self.sought: set[str] = set()
        self._indexes: dict[Index, Mapping[str, list[str]]] = {}

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder that has code in it or below it."""
        folders: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            folder = folder_of(path)
            if folder not in folders:
                for above in folders_above(path):
                    if above in folders:
                        break
                    folders[above] = []
            folders[folder].append(path)
        return folders

    def first(self, *paths: str) -> list[str]:
        """The first of these files that exists, if any does."""
        for path in paths:
            self.sought.add(_existence_key(path))
            if path in self.paths:
                return [path]
        return []

    def has_folder(self, folder: str) -> bool:
        self.sought.add(_existence_key(folder))
        return folder in self.folders

    def look_up(self, index: Index, name: str) -> list[str]:
        self.sought.add(_index_key(index, name))
        return self._built(index).get(name, [])

    def differences(self, other: "Layout", indexes: Iterable[Index]) -> set[str]:
        if self.paths == other.paths and self.manifests == other.manifests:
            return set()
        moved = (self.paths ^ other.paths) | (self.folders.keys() ^ other.folders.keys())
        keys = set(map(_existence_key, moved))
        for index in indexes:
            ours = self._built(index)
            theirs = other._built(index)
            names = [name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name)]
            keys.update(_index_key(index, name) for name in names)
        return keys

    def _built(self, index: Index) -> Mapping[str, list[str]]:
        if index not in self._indexes:
            self._indexes[index] = index(self)
        return self._indexes[index]


def own_packages(layout: Layout) -> dict[str, list[str]]:
    """The folders of each package that the project itself holds, by `ecosystem:name`."""
    homes = defaultdict(list)
    for path, manifest in sorted(layout.manifests.items()):
        if manifest.name:
            homes[f"{manifest.ecosystem}:{manifest.name}"].append(folder_of(path))
    return homes


def declared_packages(layout: Layout) -> dict[str, list[str]]:
    """The name of each package that a manifest asks for, by `ecosystem:name`."""
    names = {}
    for manifest in layout.manifests.values():
        names.update({f"{manifest.ecosystem}:{name}": [name] for name in manifest.dependencies})
    return names


def _existence_key(path: str) -> str:
    """One key stands for a file under any suffix."""
    dot = path.find(".", path.rfind("/") + 1)
    return f"?{path[:dot]}" if dot >= 0 else f"?{path}"


def _index_key(index: Index, name: str) -> str:
    return f"{index.__name__}?{name}"
