"""Finds the code that a user or an agent asks about, and says where it is."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from graftwork.code.facts import file_id, split_id, symbol_id, unnumbered
from graftwork.code.names import SEPARATOR, symbols_named
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import CODE_LABELS, Node, where
from graftwork.graph.store import Store

MOST_CHOICES = 30


class Place(TypedDict):
    id: str
    label: str
    name: str
    """A symbol's qualname, or a file's path."""
    path: NotRequired[str]
    line: NotRequired[int]


def place(node: Node) -> Place:
    found = Place(id=node.id, label=node.label, name=node.props.get("qualname") or node.name)
    if node.label in CODE_LABELS and "path" in node.props:
        found["path"] = node.props["path"]
        if "line" in node.props:
            found["line"] = node.props["line"]
        else:
            found["name"] = found["path"]
    return found


def code_store(engine: Engine) -> Store:
    if not engine.has_store:
        raise UsageError("there is no project here yet; run `graftwork init` in its folder")
    return engine.store


def look_up(engine: Engine, asked: str) -> list[Node]:
    """What an id, a name, a path, `path:line` or `path::name` may mean. Raises NotFound if that is nothing."""
    store, asked = code_store(engine), asked.strip().removesuffix("()")
    for find in _by_id, _by_path, _by_name, _by_ending, _by_other_name:
        if ids := find(engine, asked):
            nodes = sorted(store.nodes(ids).values(), key=lambda n: ("test" in n.props, split_id(n.id)[0], n.id))
            return [node for node in nodes if "test" not in node.props] or nodes
    near = store.search_name(SEPARATOR.split(asked)[-1] or asked, where(*CODE_LABELS), 5)
    hint = f"; did you mean {', '.join(dict.fromkeys(place(node)['name'] for node in near))}?" if near else ""
    raise NotFound(f"nothing in the project is named {asked!r}{hint}")


def look_up_code(engine: Engine, asked: str) -> list[Node]:
    meant = [node for node in look_up(engine, asked) if node.label in CODE_LABELS and "path" in node.props]
    if not meant:
        raise NotFound(f"{asked!r} is not a function, class or file of the project")
    return meant


def is_one(nodes: Sequence[Node]) -> bool:
    """The overloads of a function count as one."""
    return len({unnumbered(node.id) for node in nodes}) == 1


def relative(engine: Engine, path: str) -> str:
    """A path as the graph spells it."""
    with suppress(ValueError):
        path = Path(path).relative_to(project.load(engine).root).as_posix() if posixpath.isabs(path) else path
    return posixpath.normpath(path)


def symbol_at(symbols: Sequence[Node], line: int) -> Node | None:
    """The innermost of a file's symbols around a line."""
    around = [node for node in symbols if node.props["line"] <= line <= node.props["end_line"]]
    return max(around, key=lambda node: (node.props["line"], len(node.id)), default=None)


def symbols_in(store: Store, prefixes: Sequence[str], fields: Sequence[str] | None = None) -> list[Node]:
    """The symbols whose ids start in one of these ways."""
    return store.select(where().having("id", "prefix", list(prefixes)), fields=fields) if prefixes else []


def _by_id(engine: Engine, asked: str) -> list[str]:
    return list(engine.store.nodes([asked]))


def _by_path(engine: Engine, asked: str) -> list[str]:
    path, _, inside = asked.partition(":")
    files, inside = _by_id(engine, file_id(relative(engine, path))), inside.strip(":")
    if not inside:
        return files
    paths = [id.removeprefix("file:") for id in files or _by_ending(engine, path)]
    return [id for path in paths for id in _in_file(engine, path, inside)]


def _in_file(engine: Engine, path: str, inside: str) -> list[str]:
    if (line := inside.partition(":")[0]).isdecimal():  # compilers and editors add a column
        found = symbol_at(symbols_in(engine.store, [symbol_id(path, "")]), int(line))
        return [found.id if found else file_id(path)]
    named = list(engine.store.nodes([symbol_id(path, inside)])) or _by_name(engine, inside)
    return [id for id in named if split_id(id)[0] == path]


def _by_name(engine: Engine, asked: str) -> list[str]:
    return symbols_named(engine.store, [asked])[asked]


def _by_ending(engine: Engine, asked: str) -> list[str]:
    """The end of a path, or a dotted module."""
    module = asked.replace(".", "/")
    endings = [f"/{posixpath.normpath(asked)}", f"/{module}.py", f"/{module}/__init__.py"]
    files = engine.store.named([ending.rpartition("/")[2] for ending in endings], where("File"))
    return [file.id for file in files if f"/{file.id.removeprefix('file:')}".endswith(tuple(endings))]


def _by_other_name(engine: Engine, asked: str) -> list[str]:
    """A package, a concept, or a symbol in another case."""
    from graftwork.classifiers.names import concept_name

    store = engine.store
    found = store.named([asked], where("Package")) or store.named([asked, concept_name(asked)], where("Concept"))
    return [node.id for node in found or store.named([asked], where("Class", "Function"))]
