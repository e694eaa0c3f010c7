"""The store's one project: its folder, the user's interests and pillars, and the threshold for candidates."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from graftwork.core.engine import Engine
from graftwork.graph import STORE_FOLDER, tables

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
    if not engine.has_store:
        return Project()
    project = Project(**tables.PROJECT.get(engine.store) or {})
    # A store that lies in its project moves with it.
    moved = project.root and tables.IN_PROJECT.get(engine.store)
    return replace(project, root=str(Path(engine.location).parent)) if moved else project


def change(engine: Engine, **changes: Any) -> Project:
    def write() -> Project:
        project = replace(load(engine), **changes)
        tables.PROJECT.set(engine.store, asdict(project))
        tables.IN_PROJECT.set(engine.store, Path(engine.location) == Path(project.root, STORE_FOLDER))
        return project

    return engine.store.atomically(write)
