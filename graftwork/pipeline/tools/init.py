from pathlib import Path

from graftwork.errors import UsageError
from graftwork.pipeline import project
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.ingest import ingest
from graftwork.pipeline.report import Report
from graftwork.pipeline.tool import tool


@tool(["admin"])
def init(engine: Engine, path: str = ".", interests: list[str] | None = None, embed: bool = True) -> Report:
    """Name the user's project, and ingest it.

    Args:
        interests: What the user wants to hear about. They are added to those already stored.
    """
    root = Path(path).expanduser().resolve()
    if not root.is_dir():
        raise UsageError(f"{path} is not a folder")
    wanted = [*project.load(engine).interests, *(text.strip() for text in interests or () if text.strip())]
    project.change(engine, name=root.name, root=str(root), interests=list(dict.fromkeys(wanted)))
    return ingest(engine, [str(root)], embed=embed)
