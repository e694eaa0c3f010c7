"""Search the stored sources, notes and code."""

import re
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from graftwork.cli.terminal import Terminal, plain
from graftwork.core.engine import Engine
from graftwork.search.hits import Hit
from graftwork.search.memories import COMPANION
from graftwork.search.wording import stems, telling_stems
from graftwork.tools import execute
from graftwork.tools.graph_search import Mode

WIDEST = 100
INDENT = 4
LINES = 2
PIPED_EXCERPT = 200


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="a question, words or an identifier")
    modes = get_args(Mode)
    parser.add_argument("-m", "--mode", choices=modes, default="hybrid", metavar="MODE", help=", ".join(modes))
    parser.add_argument("-n", "--limit", type=int, default=10, metavar="N", help="the most hits to show (10)")
    parser.add_argument("--label", action="append", help="only nodes of this type, such as Article or Function")
    parser.add_argument("--source", action="append", help="only from this site, URL, file or folder")
    parser.add_argument("--since", metavar="WHEN", help="only what was published since a date, or an age such as 7d")
    parser.add_argument("--until", metavar="WHEN", help="only what was published until then")
    parser.add_argument("--companion", default=COMPANION, metavar="ID", help="whose memories --mode memory reads")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    query = " ".join(arguments.query)
    call = {"query": query, "mode": arguments.mode, "top_k": arguments.limit, "companion_id": arguments.companion}
    filters = {
        "labels": arguments.label,
        "sources": arguments.source,
        "since": arguments.since,
        "until": arguments.until,
    }
    found = execute(engine, "graph_search", call | filters)
    if terminal.as_json:
        terminal.print_json(found)
        return
    wanted = telling_stems(query)
    if sys.stdout.isatty():
        _print_for_reading(found["results"], wanted)
    else:
        terminal.show(found["results"], lambda hits: (_row(hit, wanted) for hit in hits))
    if "note" in found:
        terminal.say(found["note"])
    elif not found["results"]:
        terminal.say("Nothing matches with these filters." if any(filters.values()) else "Nothing matches.")
    if found["truncated"] and sys.stdout.isatty():
        terminal.say(f"These are the best {len(found['results'])}. --limit shows more.")


def _row(hit: Hit, wanted: set[str]) -> str:
    excerpt = _excerpt(hit["content"], wanted, PIPED_EXCERPT)
    cells = hit["document_id"], f"{hit['score']:.2f}", hit["metadata"]["title"], _place(hit), excerpt
    return "\t".join(map(_one_line, cells))


def _print_for_reading(hits: list[Hit], wanted: set[str]) -> None:
    from rich.console import Console
    from rich.text import Text

    width = min(shutil.get_terminal_size().columns, WIDEST)
    console = Console(width=width, highlight=False)
    room = max(width - INDENT, 10)
    titles = {hit["document_id"]: hit["metadata"]["title"] for hit in hits}
    for number, hit in enumerate(hits, 1):
        about = hit["metadata"]
        title = _one_line(about["title"])
        excerpt = _excerpt(hit["content"], wanted, LINES * room - 20)
        body = Text(excerpt)
        for word in re.finditer(r"[^\W_]+", excerpt):
            if stems(word[0]) & wanted:
                body.stylize("yellow", *word.span())
        facts = [about["label"], about.get("published_at", "")[:10], "relayed by a model" * ("relayed" in about)]
        lines = [
            *(body.wrap(console, room)[:LINES] if excerpt != title else ()),
            *(Text(_one_line(step), "dim") for step in _steps(hit, titles)),
            Text(_one_line(" · ".join(filter(None, [*facts, hit["document_id"]]))), "dim"),
        ]
        console.print(Text(f"{number:>2}. {title}", "bold"), no_wrap=True, overflow="ellipsis")
        if place := _one_line(_place(hit)):  # never cut, so that it can be clicked or copied
            console.print(Text(" " * INDENT + place, "cyan"), soft_wrap=True)
        for line in lines:
            line.rstrip()
            console.print(Text(" " * INDENT) + line, no_wrap=True, overflow="ellipsis")
        console.print()


def _steps(hit: Hit, titles: dict[str, str]) -> Iterator[str]:
    for step in hit.get("path", ()):
        source, target = (titles.get(id, id)[:28] for id in (step["source"], step["target"]))
        yield f"{source} -{step['type']}-> {target}"


def _place(hit: Hit) -> str:
    about = hit["metadata"]
    place = str(about["url"] or about["source"] or "").removeprefix(f"{Path.cwd()}/")
    if "path" in about and "match_line" in about:
        return f"{place}:{about['match_line']}"
    in_id = hit["document_id"].endswith(f":{about['record_id']}")
    record = f"record {about['record_id']}" if about["record_id"] and not (about["url"] or in_id) else ""
    return ", ".join(filter(None, [place, record, about.get("place")]))


def _excerpt(text: str, wanted: set[str], length: int) -> str:
    """The stretch that holds most of the query's words."""
    text = _one_line(text)
    if len(text) <= length:
        return text
    found = [(word.start(), held) for word in re.finditer(r"\S+", text) if (held := stems(word[0]) & wanted)]
    starts = [0, *(text.rfind(" ", 0, max(0, min(at - length // 5, len(text) - length))) + 1 for at, _ in found)]
    start = max(starts, key=lambda s: len({stem for at, held in found if s <= at < s + length - 15 for stem in held}))
    shown = text[start:] if start + length + 15 >= len(text) else f"{text[start : start + length].rsplit(' ', 1)[0]}…"
    return f"…{shown}" if start else shown


def _one_line(text: str) -> str:
    return " ".join(plain(text).split())
