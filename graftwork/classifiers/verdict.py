"""The verdict, and the one function that turns scores into an action."""

from typing import Literal

from typing_extensions import TypedDict

SourceType = Literal["x_post", "x_article", "research_paper", "github_repo", "document", "memory"]
Tier = Literal["ephemeral", "standard", "high_value", "critical"]
Action = Literal["skip", "decay", "ingest", "ingest_and_evolve"]
Judged = Literal["unasked", "waiting", "answered"]
"""`waiting`: the LLM judge failed or the budget was spent, so the local verdict stands until it answers."""
THRESHOLD = 0.6
"""The potential that the scores are calibrated to give a text that just bears on the project."""
NO_PROFILE = "There is no project and no interest to compare with; run `graftwork init` or `graftwork interest add`."
TIERS: tuple[tuple[float, Tier], ...] = (0.9, "critical"), (0.7, "high_value"), (0.4, "standard"), (0.0, "ephemeral")


class Verdict(TypedDict):
    importance_score: float
    evolution_potential: float
    source_quality: float
    content_tier: Tier
    is_permanent: bool
    concepts: list[str]
    matching_kg_topics: list[str]
    evolution_reasoning: str
    action: Action
    profile_version: str
    judge: Judged


def wordless_verdict() -> Verdict:
    """For an item that only points at another. It names no profile, since none would score it differently."""
    return Verdict(
        importance_score=0.0,
        evolution_potential=0.0,
        source_quality=0.0,
        content_tier="ephemeral",
        is_permanent=False,
        concepts=[],
        matching_kg_topics=[],
        evolution_reasoning="It has no words of its own.",
        action="decay",
        profile_version="",
        judge="unasked",
    )


def tier_of(importance: float) -> Tier:
    return next(tier for floor, tier in TIERS if importance >= floor)


def action_of(importance: float, potential: float, threshold: float) -> Action:
    if potential >= threshold:
        return "ingest_and_evolve"
    if importance >= 0.4 or potential >= threshold / 2:
        return "ingest"
    return "decay" if importance >= 0.2 else "skip"
