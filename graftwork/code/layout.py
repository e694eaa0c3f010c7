"""Where a project's files lie and what its manifests say: all that an import rule may consult."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from graftwork.code.manifests import Manifest


def folder_of(path: str) -> str:
    """The folder that holds a file or folder. Folders end in a slash, and the root is the empty string."""
    return path[: path.rfind("/", 0, -1) + 1]


def folders_above(path: str) -> Iterator[str]:
    """Nearest first."""
    while path:
        yield (path := folder_of(path))


def is_folder(path: str) -> bool:
    return path[-1:] in ("/", "")


def is_within(path: str, prefix: str) -> bool:
    return not prefix or f"{path}/".startswith(f"{prefix}/")


def stem_key(path: str) -> str:
    """Stands, among what links depend on, for every file whose name starts like this one's."""
    return f"\n{path.rpartition('/')[2].partition('.')[0]}"


class Layout:
    def __init__(self, name: str, paths: Iterable[str], manifests: Mapping[str, Manifest]) -> None:
        self.name, self.paths, self.manifests = name, set(paths), manifests
        self.sought: list[str] = []
        """The paths that `first` has been asked for. Links must be made again when such a file comes or goes."""

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder that has code in it or below it."""
        folders: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            if (folder := folder_of(path)) not in folders:
                folders |= {above: [] for above in folders_above(path) if above not in folders}
            folders[folder].append(path)
        return folders

    @cached_property
    def folders_named(self) -> dict[str, list[str]]:
        named = defaultdict(list)
        for folder in sorted(self.folders):
            named[folder[len(folder_of(folder)) : -1]].append(folder)
        return dict(named)

    @cached_property
    def packages(self) -> dict[tuple[str, str], str]:
        """The folder of each package that the project itself holds, by ecosystem and name."""
        return {(m.ecosystem, m.name): folder_of(path) for path, m in sorted(self.manifests.items()) if m.name}

    @cached_property
    def declared(self) -> set[tuple[str, str]]:
        """The ecosystem and name of each package that a manifest asks for."""
        return {(m.ecosystem, name) for m in self.manifests.values() for name in m.dependencies}

    def first(self, *paths: str) -> list[str]:
        """The first of these that exists, if any does."""
        self.sought += paths
        return next(([path] for path in paths if path in self.paths), [])
