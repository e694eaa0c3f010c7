"""Show what depends on a function, class, file or outside API, and the tests reached."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from graftwork.cli.terminal import Terminal
from graftwork.code.facts import split_id
from graftwork.code.lookup import Place
from graftwork.core.engine import Engine
from graftwork.tools import execute
from graftwork.tools.impact import Impact, Reached, Used

WIDTH = 80
VERBS = {"REFERENCES": "uses", "INHERITS": "extends", "DEPENDS_ON": "depends on", "ABOUT": "is about"}
USE_VERBS = {
    "import": "imports",
    "call": "calls",
    "new": "constructs",
    "base": "extends",
    "keyword": "passes",
    "override": "overrides",
    "assignment": "sets",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("symbol", help="a name such as Job.run or os.system, a path, path:line, a package or a concept")
    parser.add_argument("--depth", type=int, default=2, help="how many steps away to look (default: 2)")
    parser.add_argument("--limit", type=int, default=60, help="the most dependents, and tests, to list (default: 60)")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    found = execute(engine, "impact", {"symbol": arguments.symbol, "depth": arguments.depth, "limit": arguments.limit})
    if found["choices"]:
        terminal.say(f"graftwork: {arguments.symbol} is ambiguous; ask again with one of these places")
    terminal.show(found, _lines)
    return 2 if found["choices"] else 0


def _lines(found: Impact) -> Iterator[str]:
    target = found["target"]
    if target is None:
        yield from _choices(found)
        return
    yield from _fitted("", _where(target), target["name"] if "line" in target else "")
    yield from _all_uses(found["uses"])
    yield from _reach(found)
    yield from _remarks(found)


def _all_uses(uses: Sequence[Used]) -> Iterator[str]:
    sure = [use for use in uses if use["sure"]]
    yield from _uses("Used", [use for use in sure if not use["test"]])
    yield from _uses("Used in tests", [use for use in sure if use["test"]])
    yield from _uses("Perhaps used, where a type is not known", [use for use in uses if not use["sure"]])


def _reach(found: Impact) -> Iterator[str]:
    first_depth = 2 if found["uses"] else 1  # the uses say more than the symbols around them
    dependents = [dependent for dependent in found["dependents"] if dependent["depth"] >= first_depth]
    for depth, group in groupby(dependents, lambda dependent: dependent["depth"]):
        yield from _section("Directly" if depth == 1 else f"{depth} steps away", list(group))
    if not found["dependents"] and not found["blind_spots"]:
        yield from ("", "Nothing that was traced depends on it" + (", tests aside." if found["tests"] else "."))
    yield from _section("Tests", [test for test in found["tests"] if test["depth"] >= first_depth])


def _choices(found: Impact) -> Iterator[str]:
    for choice in found["choices"]:
        if choice["label"] == "OutsideApi":
            yield from _fitted("", choice["name"], choice["id"])
        else:
            yield from _fitted("", choice["name"] if "line" in choice else "", _where(choice))
    if found["truncated"]:
        yield "... and more"


def _remarks(found: Impact) -> Iterator[str]:
    if not found["tests"] and found["calls_read"]:
        yield from ("", "No test was traced to it.")
    if found["blind_spots"]:
        yield from ("", *found["blind_spots"], "Search the text for its name before you change it.")
    if found["truncated"]:
        yield from ("", "There is more: raise --limit to see it.")


def _uses(title: str, uses: Sequence[Used]) -> Iterator[str]:
    if uses:
        yield from ("", f"{title} ({len(uses)})")
    for path, group in groupby(uses, lambda use: use["path"]):
        yield f"  {path}"
        for use in group:
            name = "(the file)" if use["symbol"].startswith("file:") else _short(use["symbol"])
            yield from _fitted(f"{use['line']:>8}  ", name, f"{USE_VERBS.get(use['kind'], 'uses')} {use['name']}")


def _section(title: str, reached: Sequence[Reached]) -> Iterator[str]:
    if reached:
        yield from ("", f"{title} ({len(reached)})")
    ordered = sorted(reached, key=lambda one: (one.get("path", ""), one.get("line", 0)))
    for path, group in groupby(ordered, lambda one: one.get("path", "")):
        if path:
            yield f"  {path}"
        for one in group:
            name = "(the file)" if one["label"] == "File" else one["name"]
            verb = VERBS.get(one["relation"], one["relation"].lower())
            yield from _fitted(f"{one.get('line', ''):>8}  ", name, f"{verb} {_short(one['via'][1])}")


def _short(id: str) -> str:
    return split_id(id)[1] if id.startswith("code:") else id.rpartition(":")[2]


def _where(place: Place) -> str:
    if place["label"] == "OutsideApi":
        return place["name"]
    return f"{place['path']}:{place['line']}" if "line" in place else place.get("path", place["id"])


def _fitted(lead: str, first: str, second: str) -> list[str]:
    """On one line if both fit. Nothing is cut, since names and paths are there to be copied."""
    line = lead + "  ".join(filter(None, (first, second)))
    return [line] if len(line) <= WIDTH or not first else [lead + first, f"{' ' * len(lead)}  {second}"]
