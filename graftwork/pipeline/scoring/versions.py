"""What a verdict depends on, as short names. Working them out loads nothing heavy."""

from typing import NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.project import Project
from graftwork.graph import tables
from graftwork.graph.model import digest

METHOD = 2
"""Raise it with any change to the scoring or the background, so that stored verdicts and profiles are made again."""


class Versions(NamedTuple):
    code: str
    interests: str
    project: str
    """Everything but the decisions."""
    decisions: int
    whole: str


def versions(engine: Engine, settings: Project) -> Versions:
    code = digest(METHOD, engine.embedder_name, settings.code_version)
    interests = digest(engine.embedder_name, settings.interests)
    decisions = int(tables.DECISION_COUNT.get(engine.store) or 0) if engine.has_store else 0
    project = digest(code, interests, settings.threshold)
    return Versions(code, interests, project, decisions, digest(project, decisions)[:12])
