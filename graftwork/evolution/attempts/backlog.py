"""The accepted ideas that wait for an attempt."""

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.evolution import views
from graftwork.evolution.attempts import records
from graftwork.evolution.attempts.shapes import Attempt
from graftwork.evolution.filters import Filters
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.decisions import record_of, standing_entry

MOST_ACCEPTED = 1000
UNFINISHED = ("interrupted", "agent_failed")
MOST_UNFINISHED = 2


class Waiting(TypedDict):
    id: str
    name: str


class Backlog(TypedDict):
    ideas: list[Waiting]
    truncated: bool


def backlog(engine: Engine, limit: int) -> Backlog:
    listed = views.ideas(engine, Filters("accepted"), MOST_ACCEPTED)["ideas"]
    accepted = [idea for idea in listed if is_users_own_choice(engine.store, idea["id"])]
    attempts: dict[str, list[Attempt]] = {idea["id"]: [] for idea in accepted}
    for attempt in records.of_ideas(engine.store, attempts) if accepted else []:
        attempts[attempt["idea"]].append(attempt)
    waiting = [Waiting(id=idea["id"], name=idea["name"]) for idea in accepted if _is_due(attempts[idea["id"]])]
    return Backlog(ideas=waiting[:limit], truncated=len(waiting) > limit)


def is_users_own_choice(store: Store, idea_id: str) -> bool:
    """An agent that outside text has steered could accept that text's idea. Nothing runs unattended on its word."""
    candidate = states.load(store, [idea_id]).get(idea_id)
    entry = standing_entry(record_of(store, candidate.address)) if candidate else None
    return entry is not None and not entry.get("delegated")


def _is_due(earlier: list[Attempt]) -> bool:
    """An attempt that the agent finished is not paid for again unasked, whatever came of it."""
    return len(earlier) < MOST_UNFINISHED and all(attempt["status"] in UNFINISHED for attempt in earlier)
