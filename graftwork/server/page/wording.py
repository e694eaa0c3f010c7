"""Stored values in the words that the page shows."""

import re
import time
from datetime import UTC, datetime

from graftwork import knowledge_packs
from graftwork.core import clock
from graftwork.evolution.attempts.shapes import Attempt
from graftwork.evolution.shapes import Cycle, Idea
from graftwork.jobs import follow_up
from graftwork.text.plurals import counted

WEB = re.compile(r"https?://(?:[^/\s@]*@)?(?:www\.)?([^/?#\s]+)", re.IGNORECASE)
BUNDLED = re.compile(re.escape(str(knowledge_packs.FOLDER)) + r"[/\\]([\w-]+)\.\w+")
WORK = {
    follow_up.WORKFLOW: "Planning the new ideas",
    "workflow": "A workflow",
    "graph_orchestrate": "A task for the expert agent",
    "deps": "News of your dependencies",
}
STATUS = {None: "not an idea", "pending": "open", "analyzed": "open", "set_aside": "set aside", "implemented": "done"}


def site(source: str | None) -> str | None:
    """The host of an http or https address. Nothing else is ever made a link."""
    found = WEB.match(source or "")
    return found[1] if found else None


def relative(stamp: str) -> str:
    ahead = datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp() - time.time()
    for unit, name in ("d", "day"), ("h", "hour"), ("m", "minute"):
        if abs(ahead) >= clock.UNITS[unit]:
            length = counted(round(abs(ahead) / clock.UNITS[unit]), name)
            return f"in {length}" if ahead > 0 else f"{length} ago"
    return "in a moment" if ahead > 0 else "just now"


def without_install_path(value: object) -> object:
    """A bundled pack goes by the name that `ingest` takes, and not by where Graftwork is installed."""
    if isinstance(value, str) and BUNDLED.search(value):
        return type(value)(BUNDLED.sub(r"pack:\1", value))  # what was escaped stays marked as such
    return value


def work(name: str) -> str:
    """What a job or a watch is called."""
    return WORK.get(name, name)


def status(value: str | None) -> str:
    return STATUS.get(value, str(value))


def needs_plan(idea: Idea) -> bool:
    """Whether `evolve` would make or renew its plan."""
    if idea["status"] not in ("pending", "analyzed", "accepted"):
        return False
    return idea["plan"]["stale"] if idea["plan"] else not idea["set_aside_because"]


def outcome(cycle: Cycle) -> str:
    made = len(cycle["analyzed"])
    sentences = [f"Made {counted(made, 'plan')}." if made else "No new plan was made."]
    others = {
        "Renewed {}.": (cycle["refreshed"], "plan"),
        "Merged {}.": (cycle["merged"], "duplicate"),
        "Set aside {}.": (cycle["set_aside"], "idea"),
        "{} faded.": (cycle["faded"], "old idea"),
    }
    for sentence, (ids, noun) in others.items():
        if ids:
            sentences.append(sentence.format(counted(len(ids), noun)))
    if cycle["waiting"]:
        sentences.append(f"Still without a plan: {counted(cycle['waiting'], 'idea')}.")
    return " ".join([*sentences, *cycle["notes"]])


def test_result(attempt: Attempt) -> str:
    tests = attempt["tests"]
    if not tests or not tests["after"]:
        return "not tested"
    if tests["after"] == "passed":
        return "tests passed"
    if tests["new_failures"]:
        return f"tests failed: {counted(len(tests['new_failures']), 'new failure')}"
    return "tests failed, as they did before" if tests["before"] == "failed" else "tests failed"
