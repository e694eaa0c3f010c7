"""Finds the code that a user or an agent asks about, and says where it is."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath, PureWindowsPath
from typing import NotRequired

from typing_extensions import TypedDict

from graftwork.code import apis, coverage
from graftwork.code.facts import PROTOTYPE, file_id, split_id, symbol_id, unnumbered
from graftwork.code.names import SEPARATOR, symbols_named
from graftwork.code.uses import outside_uses
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import CODE_LABELS, Node, where
from graftwork.graph.store import Store

MOST_CHOICES = 30
DRIVE = re.compile(r"[A-Za-z]:[\\/]")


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
    store = code_store(engine)
    asked = asked.strip().removesuffix("()")
    for find in _by_id, _by_path, _by_name, _by_ending, _package_or_concept:
        if ids := find(engine, asked):
            return _meant(store, ids)
    if outside := apis.apis_named(outside_uses(engine), asked):
        return outside
    if in_another_case := store.named([asked], where("Class", "Function")):
        return _meant(store, [node.id for node in in_another_case])
    raise NotFound(f"nothing in the project is named {asked!r}{_hint(store, asked)}")


def look_up_code(engine: Engine, asked: str) -> list[Node]:
    meant = [node for node in look_up(engine, asked) if node.label in CODE_LABELS and "path" in node.props]
    if not meant:
        raise NotFound(f"{asked!r} is not a function, class or file of the project")
    return meant


def is_one(store: Store, nodes: Sequence[Node]) -> bool:
    """The overloads of a function count as one, and so do the definitions of one prototype for several platforms."""
    if len({unnumbered(node.id) for node in nodes}) == 1:
        return True
    definitions = defaultdict(set)
    for edge in store.edges([node.id for node in nodes], "out", ["DEFINES"]):
        definitions[unnumbered(edge.target)].add(unnumbered(edge.source))
    return {unnumbered(node.id) for node in nodes} in definitions.values()


def relative(engine: Engine, path: str) -> str:
    """A path as the graph spells it: from the project's folder, and with forward slashes on every system."""
    root = project.load(engine).root
    flavour = PureWindowsPath if PureWindowsPath(root).drive else PurePosixPath
    given = flavour(path.replace("\\", "/"))
    if given.is_absolute() and given.is_relative_to(root):
        given = given.relative_to(root)
    return posixpath.normpath(given.as_posix())


def symbol_at(symbols: Sequence[Node], line: int) -> Node | None:
    """The innermost of a file's symbols around a line."""
    around = [node for node in symbols if node.props["line"] <= line <= node.props["end_line"]]
    return max(around, key=lambda node: (node.props["line"], len(node.id)), default=None)


def symbols_in(store: Store, prefixes: Sequence[str], fields: Sequence[str] | None = None) -> list[Node]:
    """The symbols whose ids start in one of these ways."""
    return store.select(where().having("id", "prefix", list(prefixes)), fields=fields) if prefixes else []


def _meant(store: Store, ids: Collection[str]) -> list[Node]:
    """A prototype stands for its definitions. Tests count only if nothing else fits."""
    nodes = store.nodes(ids)
    prototypes = [id for id, node in nodes.items() if node.props.get("kind") == PROTOTYPE]
    edges = store.edges(prototypes, "in", ["DEFINES"])
    nodes |= store.nodes([edge.source for edge in edges])
    defined = {edge.target for edge in edges}
    meant = sorted((node for id, node in nodes.items() if id not in defined), key=lambda node: split_id(node.id))
    return [node for node in meant if "test" not in node.props] or meant


def _hint(store: Store, asked: str) -> str:
    near = store.search_name(SEPARATOR.split(asked)[-1] or asked, where(*CODE_LABELS), 5)
    unread = coverage.unread_code(store)
    hint = f" in the code that is read ({unread} not read)" if unread else ""
    if near:
        hint += f"; did you mean {', '.join(dict.fromkeys(place(node)['name'] for node in near))}?"
    return hint


def _by_id(engine: Engine, asked: str) -> list[str]:
    return list(engine.store.nodes([asked]))


def _by_path(engine: Engine, asked: str) -> list[str]:
    drive = asked[:2] if DRIVE.match(asked) else ""
    path, _, inside = asked.removeprefix(drive).partition(":")
    path = relative(engine, drive + path)
    files = _by_id(engine, file_id(path))
    inside = inside.strip(":")
    if not inside:
        return files
    found = []
    for id in files or _by_ending(engine, path):
        found += _in_file(engine, id.removeprefix("file:"), inside)
    return found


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
    endings = [f"/{relative(engine, asked)}", f"/{module}.py", f"/{module}/__init__.py"]
    files = engine.store.named([ending.rpartition("/")[2] for ending in endings], where("File"))
    return [file.id for file in files if f"/{file.id.removeprefix('file:')}".endswith(tuple(endings))]


def _package_or_concept(engine: Engine, asked: str) -> list[str]:
    from graftwork.classifiers.names import concept_name

    store = engine.store
    found = store.named([asked], where("Package")) or store.named([asked, concept_name(asked)], where("Concept"))
    return [node.id for node in found]
