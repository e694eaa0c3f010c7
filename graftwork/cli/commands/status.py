"""Say what the store holds."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from textwrap import wrap

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute
from graftwork.tools.status import Status


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> None:
    none = ["There is no store here yet. Run `graftwork init` in your project."]
    exists = engine.has_store
    terminal.show(execute(engine, "status", {}), lambda status: _lines(engine.location, status) if exists else none)


def _lines(location: str, status: Status) -> Iterator[str]:
    rows = {
        "Store": location,
        "Project": status["project"] or "none; run `graftwork init`",
        "Interests": "; ".join(status["interests"]) or "none; add one with `graftwork interest add`",
        "Graph": _counts(status["nodes"]) or "empty",
        "Ideas": _counts(status["ideas"]) or "none yet; ingest something, then run `graftwork evolve`",
        "Jobs": _counts(status["jobs"]),
        "Watches": _counts(status["watches"]),
        "Model": status["embedder"] or "",
        "Vectors": "some are missing; the next ingest makes them" if status["needs_vectors"] else "",
        "Judge": f"{status['awaiting_judge']} items wait. {status['judge_failure']}"
        if status["awaiting_judge"]
        else "",
        "Spend": f"${status['spent_today_usd']:.2f} of ${status['daily_budget_usd']:.2f} today",
    }
    for name, text in rows.items():
        lines = wrap(
            text,
            80,
            initial_indent=f"{name:<11}",
            subsequent_indent=" " * 11,
            break_long_words=False,
            break_on_hyphens=False,
        )
        yield from (line.replace("\xa0", " ") for line in lines)


def _counts(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{count:,}\xa0{name}" for name, count in ranked if count)
