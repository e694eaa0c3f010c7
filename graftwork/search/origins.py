"""Which nodes come from a source, however it is written: as a hit shows it, or as it was given to `ingest`."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from graftwork.code.facts import file_id, symbol_id
from graftwork.code.lookup import symbols_in
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import CODE_LABELS, Where, where
from graftwork.graph.store import Store
from graftwork.pipeline.sources.ids import url_id
from graftwork.text.credentials import without_credentials

WEB = re.compile(r"(?i)https?://")
ADDRESS = re.compile(r"(?i)(?:https?://)?(?:[^/@\s]*@)?(?:www\.)?(\[[^]]*\]|[^/?#:\s]*)(?::(\d+))?(.*)", re.DOTALL)
PLACE = re.compile(r"(?::\d+|(?:, (?:line|page|record) [^,/]+)+)$")
"""What the command line prints after a hit's source."""
PAGE = 200


class Address(NamedTuple):
    host: str
    port: str
    rest: str

    def holds(self, other: "Address") -> bool:
        return self.host == other.host and self.port in ("", other.port) and other.rest.startswith(self.rest)


class Source(NamedTuple):
    """The things that one value of the filter may mean."""

    address: Address
    parts: set[str]
    """Whole names in a row, anywhere in a path, with a slash at each end."""
    in_project: str | None
    """Its path from the project's folder, if it lies there; empty if it holds the whole project."""

    def has(self, place: str) -> bool:
        if WEB.match(place):
            return self.address.holds(_address(place))
        return any(part in _enclosed(place) for part in self.parts)

    def has_file(self, path: str, by_start: bool) -> bool:
        if self.in_project is not None and _enclosed(path).startswith(_enclosed(self.in_project)):
            return True
        return self.has(path) or (by_start and any(f"/{path}".startswith(part[:-1]) for part in self.parts))


def nodes_from(engine: Engine, given: Sequence[str], labels: Sequence[str]) -> set[str]:
    """The ids of the items, files and symbols from any of these sources. `labels` only spares work."""
    store = engine.store
    sources = [_source(engine, text) for text in given]
    only_code = bool(labels) and set(labels) <= set(CODE_LABELS)
    ids: set[str] = set()
    if not labels or not set(labels).isdisjoint(CODE_LABELS):
        paths = [node.props["path"] for node in store.select(where("File"), fields=["path"])]
        ids |= _code_in(store, [path for path in paths if any(s.has_file(path, only_code) for s in sources)])
    if not only_code:
        ids |= _items_from(store, sources)
        for text in given:
            ids.update(store.group(url_id(text if WEB.match(text) else f"https://{text}")))  # a feed's entries
    return ids


def _source(engine: Engine, given: str) -> Source:
    text = without_credentials(given)
    if WEB.match(text):
        return Source(_address(text), set(), None)
    path = PLACE.sub("", text).removeprefix("./")
    parts = {_enclosed(text), _enclosed(path)}
    if "\0" not in path and not engine.actor.remote:  # a remote caller learns nothing of this machine's links
        path = os.path.realpath(os.path.expanduser(path))
        parts.update(map(_enclosed, project.every_path(engine, path)))
    root = project.load(engine).root
    return Source(_address(text), parts, _in_project(path, root) if root and os.path.isabs(path) else None)


def _in_project(path: str, root: str) -> str | None:
    if _enclosed(root).startswith(_enclosed(path)):
        return ""
    return path.removeprefix(root) if _enclosed(path).startswith(_enclosed(root)) else None


def _address(text: str) -> Address:
    host, port, rest = (ADDRESS.findall(text) or [("", "", "")])[0]
    return Address(host.lower(), port, rest.rstrip("/") if rest == "/" else rest)


def _enclosed(path: str) -> str:
    names = path.replace("\\", "/").strip("/")
    return f"/{names}/" if names else "/"


def _items_from(store: Store, sources: Sequence[Source]) -> set[str]:
    labels = tuple(label for label in store.tally() if label not in (*CODE_LABELS, "Concept", "Person"))
    ids = set()
    for node in store.select(Where(labels), fields=["source", "url"]) if labels else ():
        places = [str(place) for place in node.props.values()]
        if any(source.has(place) for source in sources for place in places):
            ids.add(node.id)
    return ids


def _code_in(store: Store, paths: Sequence[str]) -> set[str]:
    ids = {file_id(path) for path in paths}
    for start in range(0, len(paths), PAGE):
        starts = [symbol_id(path, "") for path in paths[start : start + PAGE]]
        ids.update(node.id for node in symbols_in(store, starts, ["name"]))
    return ids
