from pathlib import Path

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.report import Report
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.graph import STORE_FOLDER, moving
from graftwork.pipeline.ingest import ingest


@tool(["admin"])
def init(
    engine: Engine, path: str = ".", interests: list[str] | None = None, embed: bool = True, replace: bool = False
) -> Report:
    """Name the user's project, and ingest it.

    Args:
        interests: What the user wants to hear about. They are added to those already stored.
        replace: Make this the project even if the store has another, whose code then leaves the graph.
    """
    root = Path(path).expanduser().resolve()
    if not root.is_dir():
        raise UsageError(f"{path} is not a folder")
    old = project.load(engine)
    is_another = old.root and Path(old.root).is_dir() and not root.samefile(old.root)
    if is_another and not replace and not moving.is_clone(engine.store, root):
        raise UsageError(
            f"the store {engine.location} is that of the project {old.root}; "
            f"give this one its own with --store {root / STORE_FOLDER}, or pass --replace"
        )
    wanted = [*old.interests, *(text.strip() for text in interests or () if text.strip())]
    project.change(engine, name=root.name, root=str(root), interests=list(dict.fromkeys(wanted)))
    return ingest(engine, [str(root)], embed=embed)
