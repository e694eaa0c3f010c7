from typing_extensions import TypedDict

from graftwork.pipeline import project
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import FORMAT, where
from graftwork.pipeline.tool import tool


class Status(TypedDict):
    format: int
    embedder: str | None
    project: str
    interests: list[str]
    nodes: dict[str, int]
    ideas: dict[str, int]


@tool()
def status(engine: Engine) -> Status:
    """Say what the store holds."""
    store, settings = engine.store, project.load(engine)
    return Status(
        format=FORMAT,
        embedder=store.get("meta", "embedder"),
        project=settings.name,
        interests=settings.interests,
        nodes=store.tally(),
        ideas=store.tally(where("EvolutionCandidate"), "status"),
    )
