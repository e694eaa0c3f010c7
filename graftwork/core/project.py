"""The store's one project: its folder, the user's interests and pillars, and the threshold for candidates."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from graftwork.core.engine import Engine
from graftwork.graph import STORE_FOLDER, moving, tables

PROJECT_ID = "repository:project"


@dataclass(frozen=True)
class Project:
    name: str = ""
    root: str = ""
    interests: list[str] = field(default_factory=list)
    pillars: dict[str, list[str]] = field(default_factory=dict)
    threshold: float = 0.6
    code_version: str = ""
    """Changes whenever the ingested code or docs do."""


def load(engine: Engine) -> Project:
    """In another clone of the project, `root` is that clone. The store learns of it with the next `change`."""
    if not engine.has_store:
        return Project()
    project = _stored(engine)
    if not project.root:
        return project
    here = _working_folder()
    root = engine.cached("project root", (project.root, here), lambda: _root_seen_from(here, engine, project.root))
    return replace(project, root=root)


def change(engine: Engine, **changes: Any) -> Project:
    store = engine.store
    root = changes.get("root") or load(engine).root
    has_moved = _stored(engine).root not in ("", root) and moving.is_clone(store, Path(root))

    def write() -> Project:
        if has_moved:
            moving.move(store, engine.location, root)
        project = replace(_stored(engine), **changes)
        tables.PROJECT.set(store, asdict(project))
        moving.mark_place(store, engine.location, project.root)
        return project

    return store.atomically(write)


def settle_here(engine: Engine) -> None:
    """Record the clone that the store is in, or else the one that the caller is in, as the project's folder."""
    location = Path(engine.location)
    root = load(engine).root
    if root and location.name == STORE_FOLDER and moving.is_clone(engine.store, location.parent):
        root = str(location.parent)
    if root != _stored(engine).root or location == Path(root, STORE_FOLDER):
        change(engine, root=root)


def first_path(engine: Engine, path: str) -> str:
    """What a file's ids are made from: its path when the project was still in its first folder."""
    homes = _homes(engine)
    for home, first in homes.items():
        if moved := moving.rebased(path, home, first):
            return moved
    return path


def every_path(engine: Engine, path: str) -> set[str]:
    """A path as it is spelt in each folder that the project has had."""
    original = first_path(engine, path)
    spellings = {moving.rebased(original, first, home) for home, first in _homes(engine).items()}
    return {path, *filter(None, spellings)}


def _homes(engine: Engine) -> dict[str, str]:
    """Each folder that the project has had, today's first, with the folder that it began in."""
    root = load(engine).root
    if not root:
        return {}
    homes = tables.HOMES.get(engine.store) or {}
    stored = _stored(engine).root
    first = homes.get(stored, stored)
    return {root: first, stored: first} | homes


def _stored(engine: Engine) -> Project:
    return Project(**tables.PROJECT.get(engine.store) or {})


def _root_seen_from(here: Path | None, engine: Engine, root: str) -> str:
    if here is None or here.is_relative_to(root):
        return root
    for folder in _up_to_repository(here):
        if moving.is_clone(engine.store, folder):
            return str(folder)
    return root


def _up_to_repository(here: Path) -> list[Path]:
    """This folder and, within a repository, those above it. The project may be one part of a repository."""
    folders = [here, *here.parents]
    for depth, folder in enumerate(folders, 1):
        if (folder / ".git").exists():
            return folders[:depth]
    return [here]


def _working_folder() -> Path | None:
    try:
        return Path.cwd()
    except OSError:  # it has been deleted
        return None
