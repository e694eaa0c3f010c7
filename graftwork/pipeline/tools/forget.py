from typing_extensions import TypedDict

from graftwork.pipeline import removal
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tool import Text, tool


class Forgotten(TypedDict):
    forgotten: int


@tool(["admin"], destructive=True)
def forget(engine: Engine, target: Text) -> Forgotten:
    """Delete an item, or everything from a file, folder or URL. No watch brings it back."""
    return Forgotten(forgotten=len(removal.forget(engine, target)))
