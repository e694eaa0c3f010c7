"""A project's folder can be renamed, and its store can be opened in another clone. What lies inside it stays the same.

A file's item is known by the file's path. So the store remembers each folder that the project has had, and a path
inside any of them counts as the same path inside the first.
"""

from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import SOURCED, STORE_FOLDER, digest, where
from graftwork.graph.store import Store

SAMPLED_FILES = 200
SHARED_LINES = 0.6
"""A clone has at least this share of the lines of the stored files, each at the same path."""


def follow_folder(store: Store, location: str) -> None:
    """A store that lies in its project moves with it."""
    if "://" in location or not tables.IN_PROJECT.get(store):
        return
    folder = str(Path(location).parent)
    if stored_root(store) not in ("", folder):
        with suppress(StoreError):  # a store that is read-only can still be read
            move(store, location, folder)


def move(store: Store, location: str, new: str) -> None:
    """Make `new` the project's folder, and the folder of what was read from inside the old one."""

    def write() -> None:
        settings = tables.PROJECT.get(store) or {}
        old = stored_root(store)
        if not old or old == new:
            return
        homes = tables.HOMES.get(store) or {}
        first = homes.get(old, old)
        tables.HOMES.set(store, homes | {old: first, new: first})
        tables.PROJECT.set(store, settings | {"root": new})
        _move_sources(store, old, new)
        _move_groups(store, old, new)
        if not _is_left_to_others(store, location, old):
            _move_rows(store, old, new)
        mark_place(store, location, new)

    store.atomically(write)


def mark_place(store: Store, location: str, root: str) -> None:
    tables.IN_PROJECT.set(store, Path(location) == Path(root, STORE_FOLDER))
    tables.PROJECT_MACHINE.set(store, _machine())


def stored_root(store: Store) -> str:
    return str((tables.PROJECT.get(store) or {}).get("root", ""))


def is_clone(store: Store, folder: Path) -> bool:
    """Whether a folder holds the stored project, perhaps at another commit. Git is not asked: a copy counts too."""
    files = store.select(where("File"), limit=SAMPLED_FILES, fields=["path"])
    paths = {file.id: folder / file.props["path"] for file in files}
    present = {id for id, path in paths.items() if path.is_file()}
    if 2 * len(present) < len(paths):
        return False
    stored = shared = 0
    for id, text in tables.SOURCE.get_many(store, paths).items():
        lines = _lines(text)
        stored += len(lines)
        if id in present:
            with suppress(OSError), paths[id].open(encoding="utf-8", errors="replace") as file:
                shared += len(lines & _lines(file.read(2 * len(text) + 10_000)))
    return stored > 0 and shared >= SHARED_LINES * stored


def rebased(path: str, old: str, new: str) -> str | None:
    """The same path inside another folder, or None if it is not inside `old`. Either may be of another system."""
    if not path.startswith(old) or not _pure(path).is_relative_to(old):
        return None
    return str(_pure(new).joinpath(*_pure(path).relative_to(old).parts))


def inside(folder: str) -> str:
    """What the path of everything inside a folder starts with."""
    separator = "/" if folder.startswith("/") else "\\"
    return folder.rstrip(separator) + separator


def _is_left_to_others(store: Store, location: str, old: str) -> bool:
    """On a shared store the workers go on reading the old folder, unless it was on this machine and is gone."""
    is_gone = tables.PROJECT_MACHINE.get(store) in (None, _machine()) and not Path(old).exists()
    return "://" in location and not is_gone


def _move_sources(store: Store, old: str, new: str) -> None:
    within = SOURCED.having("source", "prefix", [inside(old)])
    nodes = store.select(within, fields=["source"])
    store.update({node.id: {"source": rebased(node.props["source"], old, new)} for node in nodes})


def _move_groups(store: Store, old: str, new: str) -> None:
    """The group of what a list of links brought is that list's path."""
    for group in store.groups(inside(old)):
        patches = store.patches(store.group(group))
        for patch in patches:
            patch.group = with_paths_moved(group, old, new)
        store.apply(patches)


def _move_rows(store: Store, old: str, new: str) -> None:
    for table in tables.declared():
        if table.holds_paths:
            rows = table.all(store)
            moved = with_paths_moved(rows, old, new)
            table.put(store, dict.fromkeys(rows.keys() - moved.keys()) | moved)


def with_paths_moved(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {with_paths_moved(key, old, new): with_paths_moved(inner, old, new) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_paths_moved(inner, old, new) for inner in value]
    if isinstance(value, str):
        return rebased(value, old, new) or value
    return value


def _pure(path: str) -> PurePath:
    return PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.splitlines())) - {""}


def _machine() -> str:
    import socket

    return digest(socket.gethostname())
