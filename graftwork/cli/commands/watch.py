"""Add, list, remove, run or suggest scheduled crawls."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from graftwork.cli.commands.jobs import job_lines
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.jobs.watches import Watch
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=["add", "list", "remove", "run", "suggest"])
    parser.add_argument("target", nargs="?")
    parser.add_argument("--every", metavar="INTERVAL", help="such as 30m, 1h or 7d")
    parser.add_argument("--cron", metavar="EXPRESSION", help="in UTC")
    parser.add_argument("--as", dest="kind", help="read the target as this kind")
    parser.add_argument("--all", dest="even_early", action="store_true", help="run every watch, due or not")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    if arguments.action == "suggest":
        found = execute(engine, "watch_suggest", {})
        lines = [
            f"graftwork watch add {shlex.quote(s['target'])} --every 1d  # {s['why']}" for s in found["suggestions"]
        ]
        terminal.show(
            found, lambda _: lines or ["Nothing new to suggest. It goes by the README, dependencies and interests."]
        )
        return 0
    found = execute(
        engine, "watch", {k: vars(arguments)[k] for k in ("action", "target", "every", "cron", "kind", "even_early")}
    )
    if arguments.action != "run":
        done = {"add": ["Watching:"], "remove": ["No longer watching:"]}.get(arguments.action, [])
        terminal.show(
            found, lambda _: [*done, *_lines(found["watches"])] or ["No watches. Try `graftwork watch suggest`."]
        )
        return 0
    jobs = found["jobs"] + found["follow_ups"]
    terminal.show(found, lambda _: job_lines(jobs) if jobs else ["No watch is due."])
    return 1 if any(job["error"] for job in jobs) else 0


def _lines(watches: Sequence[Watch]) -> Iterator[str]:
    for watch in watches:
        yield f"{watch['id']}  {watch['health']:<8}  {watch['target']}"
        yield f"    {watch['cron'] or 'every ' + str(watch['every'])}; next {watch['next_at']}; owner {watch['owner']}"
        yield f"    last success {watch['last_success'] or 'never'}; last new item {watch['last_new_item'] or 'never'}"
        if watch["last_error"]:
            yield f"    last error {watch['last_error_at']}: {watch['last_error']}"
