from collections import Counter

from typing_extensions import TypedDict

from graftwork.access import spend
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.graph import tables
from graftwork.graph.model import FORMAT, where
from graftwork.jobs import queue, watches
from graftwork.pipeline.scoring import judging


class Status(TypedDict):
    format: int
    embedder: str | None
    project: str
    interests: list[str]
    threshold: float
    nodes: dict[str, int]
    ideas: dict[str, int]
    jobs: dict[str, int]
    watches: dict[str, int]
    """By health."""
    needs_vectors: bool
    awaiting_judge: int
    judge_failure: str
    spent_today_usd: float
    daily_budget_usd: float


@tool()
def status(engine: Engine) -> Status:
    """Say what the store holds: the project, nodes by label, ideas and jobs by status, and today's spend."""
    store = engine.store
    settings = project.load(engine)
    return Status(
        format=FORMAT,
        embedder=tables.EMBEDDER.get(store),
        project=settings.name,
        interests=settings.interests,
        threshold=settings.threshold,
        nodes=store.tally(),
        ideas=store.tally(where("EvolutionCandidate"), "status"),
        jobs=queue.depth(store),
        watches=dict(Counter(watch["health"] for watch in watches.listing(store))),
        needs_vectors=bool(store.unembedded(1)),
        awaiting_judge=judging.waiting(store),
        judge_failure=judging.last_failure(store),
        spent_today_usd=spend.today(engine),
        daily_budget_usd=engine.settings.read(spend.Budget).daily_usd,
    )
