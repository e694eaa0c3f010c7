"""List what another repository has that the project lacks."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from graftwork.cli.idea_text import SHORT_ID, wrap
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.evolution.comparing.shapes import Citation, Comparison, Gap
from graftwork.evolution.comparing.tables import NO_GAPS, NO_PLACE, SOURCES_SHOWN, licence_sentence
from graftwork.tools import execute

MARGIN = " " * (SHORT_ID + 2)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a folder, a git URL or a GitHub URL")
    parser.add_argument("--limit", type=int, default=20, help="the most features in each list (default: 20)")
    parser.add_argument("--format", choices=("text", "markdown"), default="text", help="markdown suits an issue")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    found: Comparison = execute(engine, "compare", {"target": arguments.target, "limit": arguments.limit})
    terminal.show(found, _text if arguments.format == "text" else lambda _: [found["markdown"].rstrip()])
    for error in found["report"]["errors"]:
        terminal.say(f"failed: {error['item']}: {error['reason']}")
    return 1 if found["report"]["failed"] else 0


def _text(found: Comparison) -> Iterator[str]:
    at = f" at {found['commit'][:7]}" if found["commit"] else ""
    yield from wrap(f"{found['repository']}{at}. {licence_sentence(found['licence'])}")
    if warning := found["licence"]["warning"]:
        yield from wrap(f"Warning: {warning}")
    yield ""
    yield "They have, and you lack:" if found["ideas"] else NO_GAPS
    for gap in found["ideas"]:
        yield ""
        yield from _gap(gap)
    if found["shared"]:
        yield from ("", "You both have:", "")
    for shared in found["shared"]:
        yield from wrap(shared["name"], "- ", "  ", most=2)
        yield from wrap("yours: “{term}” at {path}:{line}".format(**shared["evidence"]), "  ")
    yield ""
    for sentence in found["left_out"]:
        yield from wrap(sentence)
    if found["truncated"]:
        yield "There are more; see --limit."


def _gap(gap: Gap) -> Iterator[str]:
    accepted = " (accepted)" if gap["status"] == "accepted" else ""
    yield from wrap(gap["name"] + accepted, f"{gap['id'].removeprefix('idea:')[:SHORT_ID]}  ", MARGIN, most=2)
    yield from wrap(f"theirs: {_sources(gap['sources'])}", MARGIN)
    where = "{name} ({path}:{line})".format(**gap["where"]) if gap["where"] else NO_PLACE
    yield from wrap(f"{where}, for {gap['part']}" if gap["part"] else where, f"{MARGIN}→ ", f"{MARGIN}  ")


def _sources(citations: Sequence[Citation]) -> str:
    places = ["{path}:{line}".format(**citation) for citation in citations[:SOURCES_SHOWN]]
    more = len(citations) - len(places)
    return ", ".join(places) + (f" and {more} more" if more else "")
