from typing_extensions import TypedDict

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution import locate as finder
from graftwork.pipeline.tool import Limit, Text, tool


class File(TypedDict):
    path: str
    score: float
    symbols: list[str]


class Files(TypedDict):
    files: list[File]


@tool()
def locate(engine: Engine, text: Text, limit: Limit = 5) -> Files:
    """Find the files and symbols of the project that a described change would touch."""
    places = finder.locate(engine, text, limit)
    return Files(files=[File(path=p.path, score=p.score, symbols=[s.name for s in p.symbols[:5]]) for p in places])
