"""The verdict, and the one function that turns scores into an action."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

SourceType = Literal["x_post", "x_article", "research_paper", "github_repo", "document", "memory"]
Tier = Literal["ephemeral", "standard", "high_value", "critical"]
Action = Literal["skip", "decay", "ingest", "ingest_and_evolve"]
Judged = Literal["unasked", "waiting", "answered"]
"""`waiting`: the LLM judge failed or the budget was spent, so the local verdict stands until it answers."""
Kind = Literal["dependency", "capability", "technique"]
THRESHOLD = 0.6
"""The relevance of a text that just bears on the project, and the potential of one that is just worth acting on."""
WHOLE = ""
"""The key of the claim that stands for its whole item."""
NO_PROFILE = "There is no project and no interest to compare with; run `graftwork init` or `graftwork interest add`."
TIERS: tuple[tuple[float, Tier], ...] = (0.9, "critical"), (0.7, "high_value"), (0.4, "standard"), (0.0, "ephemeral")


class Mention(TypedDict):
    """One of a claim's terms, and where the project has it."""

    term: str
    path: str
    line: int


class Use(TypedDict):
    path: str
    line: int
    symbol: str
    """The id of the function or class around the line, if there is one."""


class DependencyChange(TypedDict):
    package: str
    version: str
    """The project's version of the package, or the range that it allows."""
    change: Literal["advisory", "removal", "deprecation", "behaviour"]
    replacement: str
    urgent: bool
    aliases: list[str]
    """Further identities, where an advisory has several ids."""
    uses: list[Use]


class ClaimVerdict(TypedDict):
    key: str
    """Tells it from the item's other claims. It is empty where the item makes one claim."""
    identity: str
    """Equal in two items where they make the very same claim."""
    name: str
    kind: Kind
    quote: str
    """The sentence that states it, exactly as the item has it."""
    start: int
    context: list[int]
    """Where the quote starts and ends in the item's text once the sentences that explain it are added."""
    support: list[list[int]]
    """The like spans of other passages that say more about it."""
    headings: list[str]
    statement: str
    """The claim as plain words that stand alone."""
    relevance: float
    novelty: float
    substance: float
    already_there: bool
    found: list[Mention]
    """Where the project has the claim's terms. If it is already there, the first shows it."""
    missing: list[str]
    package: str
    """The dependency that it is about, if any."""
    dependency: DependencyChange | None
    evidence: str
    """The grounds for the three scores, in sentences."""
    prior: float
    """Its worth before decisions and the judge are counted."""
    evolution_potential: float
    remarks: str
    """What decisions and the judge add to the evidence."""
    is_idea: bool
    is_set_aside: bool
    """It would be an idea, if the project did not have it."""
    part: NotRequired[str]
    """In a monorepo, the folder of the part that it is for."""


class Verdict(TypedDict):
    importance_score: float
    evolution_potential: float
    """How far it is worth acting on: the potential of its best claim."""
    relevance: float
    novelty: float
    already_there: bool
    claims: list[ClaimVerdict]
    """Best first."""
    relevance_reasoning: str
    ruled_out: str
    """Why nothing in it can be an idea, if that is so."""
    dependency_news: bool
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
        relevance=0.0,
        novelty=0.0,
        already_there=False,
        claims=[],
        relevance_reasoning="",
        ruled_out="",
        dependency_news=False,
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


def has_it_already(claim: ClaimVerdict) -> str:
    """The evidence for a claim that is already there, as the rest of a sentence about the project."""
    return "has it already: “{term}” is at {path}:{line}.".format(**claim["found"][0])


def tier_of(importance: float) -> Tier:
    return next(tier for floor, tier in TIERS if importance >= floor)


def action_of(importance: float, relevance: float, potential: float, threshold: float) -> Action:
    if potential >= threshold:
        return "ingest_and_evolve"
    if importance >= 0.4 or max(relevance, potential) >= threshold / 2:
        return "ingest"
    return "decay" if importance >= 0.2 else "skip"
