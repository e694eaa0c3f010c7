from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool

MOST_LISTED = 100


class Forgotten(TypedDict):
    forgotten: int
    ids: list[str]
    truncated: bool
    dry_run: bool


@tool(["admin"], destructive=True)
def forget(engine: Engine, target: Text, dry_run: bool = False) -> Forgotten:
    """Delete an item, everything from a source, or everything by a person, with its vectors, full text, ideas and
    plans. No watch or search brings it back. It cannot be undone, and never touches the project's own code.

    Args:
        target: An item's or pack's id, a post's or page's URL, a file or folder, @handle, or a Person's id.
        dry_run: Only list what would be deleted.
    """
    from graftwork.pipeline import forget as removal

    ids = [node.id for node in removal.forget(engine, target, dry_run)]
    return Forgotten(forgotten=len(ids), ids=ids[:MOST_LISTED], truncated=len(ids) > MOST_LISTED, dry_run=dry_run)
