"""Show what depends on a function, class or file, and the tests reached."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from graftwork.cli.terminal import Terminal
from graftwork.code.facts import split_id
from graftwork.code.lookup import Place
from graftwork.core.engine import Engine
from graftwork.tools import execute
from graftwork.tools.impact import Impact, Reached

WIDTH = 80
VERBS = {"REFERENCES": "uses", "INHERITS": "extends", "DEPENDS_ON": "depends on", "ABOUT": "is about"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("symbol", help="a name such as Job.run, a path, path:line, a package or a concept")
    parser.add_argument("--depth", type=int, default=2, help="how many steps away to look (default: 2)")
    parser.add_argument("--limit", type=int, default=60, help="the most dependents, and tests, to list (default: 60)")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    found = execute(engine, "impact", {"symbol": arguments.symbol, "depth": arguments.depth, "limit": arguments.limit})
    if found["choices"]:
        terminal.say(f"graftwork: {arguments.symbol} is ambiguous; ask again with one of these places")
    terminal.show(found, _lines)
    return 2 if found["choices"] else 0


def _lines(found: Impact) -> Iterator[str]:
    if found["target"] is None:
        for choice in found["choices"]:
            yield from _fitted("", choice["name"] if "line" in choice else "", _where(choice))
        yield from ["... and more"] * found["truncated"]
        return
    yield from _fitted("", _where(found["target"]), found["target"]["name"] if "line" in found["target"] else "")
    for depth, group in groupby(found["dependents"], lambda dependent: dependent["depth"]):
        yield from _section("Directly" if depth == 1 else f"{depth} steps away", list(group))
    if not found["dependents"]:
        yield from ("", "Nothing that was traced depends on it" + (", tests aside." if found["tests"] else "."))
    yield from _section("Tests", found["tests"]) if found["tests"] else ("", "No test was traced to it.")
    if found["truncated"]:
        yield from ("", "There is more: raise --limit to see it.")


def _section(title: str, reached: Sequence[Reached]) -> Iterator[str]:
    yield from ("", f"{title} ({len(reached)})")
    ordered = sorted(reached, key=lambda one: (one.get("path", ""), one.get("line", 0)))
    for path, group in groupby(ordered, lambda one: one.get("path", "")):
        yield from [f"  {path}"] * bool(path)
        for one in group:
            name = "(the file)" if one["label"] == "File" else one["name"]
            verb, next = VERBS.get(one["relation"], one["relation"].lower()), one["via"][1]
            yield from _fitted(f"{one.get('line', ''):>8}  ", name, f"{verb} {_short(next)}")


def _short(id: str) -> str:
    return split_id(id)[1] if id.startswith("code:") else id.rpartition(":")[2]


def _where(place: Place) -> str:
    return f"{place['path']}:{place['line']}" if "line" in place else place.get("path", place["id"])


def _fitted(lead: str, first: str, second: str) -> list[str]:
    """On one line if both fit. Nothing is cut, since names and paths are there to be copied."""
    line = lead + "  ".join(filter(None, (first, second)))
    return [line] if len(line) <= WIDTH or not first else [lead + first, f"{' ' * len(lead)}  {second}"]
