"""Whether a claim speaks of a library that the project depends on already."""

import re

from graftwork.code.dependencies import installed
from graftwork.core.engine import Engine
from graftwork.graph.model import Node


def named_in(engine: Engine, words: str) -> list[str]:
    """A name may be an ordinary word, so it counts only where it is written as a name: as code, or capitalised."""
    names = {
        dependency.name.lower(): dependency.name
        for dependency in installed(engine)
        if dependency.direct and not dependency.runtime
    }
    written = re.findall(r"`([\w.-]+)`|(?<![.!?:] )(?<!^)\b([A-Z][\w-]+|\w+[A-Z\d_-]\w*)", words)
    found = (names.get((as_code or as_name).lower()) for as_code, as_name in written)
    return list(dict.fromkeys(filter(None, found)))


def depended_on(engine: Engine, item: Node) -> str:
    """An objection, if the item is the repository of a direct dependency."""
    name = item.name.rpartition("/")[2].lower()
    if item.label == "Repository":
        for dependency in installed(engine):
            if dependency.direct and dependency.name.lower().rpartition("/")[2] == name:
                return f"the project already depends on {dependency.name}."
    return ""
