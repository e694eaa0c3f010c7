from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool


class File(TypedDict):
    path: str
    score: float
    symbols: list[str]


class Files(TypedDict):
    files: list[File]


@tool()
def locate(engine: Engine, text: Text, limit: Limit = 5) -> Files:
    """Find the files and symbols of the project that a described change would touch, likeliest first. A score
    compares the files with each other; it does not say that the change belongs in this project.

    Args:
        text: The change, bug or idea, in words. Put what matters most first.
        limit: The most files to return.
    """
    from graftwork.code.locate.ranking import locate as find

    files = [
        File(path=p.path, score=p.score, symbols=[s.props["qualname"] for s in p.symbols if "qualname" in s.props])
        for p in find(engine, text, limit)
    ]
    return Files(files=files)
