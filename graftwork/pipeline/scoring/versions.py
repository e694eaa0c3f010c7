"""What a verdict depends on, as short names. Working them out loads nothing heavy."""

from typing import NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.project import Project
from graftwork.graph import tables
from graftwork.graph.model import digest

METHOD = 4
"""Raise it with any change to the scoring or the background, so that stored verdicts and profiles are made again."""


class Versions(NamedTuple):
    code: str
    interests: str
    aims: str
    """All that a text is appraised against, but for the code."""
    appraisal: str
    """All that a text is appraised against."""
    decisions: int

    @property
    def whole(self) -> str:
        """A verdict's `profile_version`."""
        return profile_version(self.appraisal, self.decisions)


def versions(engine: Engine, settings: Project) -> Versions:
    code = digest(METHOD, engine.embedder_name, settings.code_version)
    interests = digest(engine.embedder_name, settings.interests)
    aims = digest(METHOD, interests, settings.threshold)
    decisions = int(tables.DECISION_COUNT.get(engine.store) or 0) if engine.has_store else 0
    return Versions(code, interests, aims, digest(code, aims)[:10], decisions)


def profile_version(appraisal: str, decisions: int) -> str:
    return f"{appraisal}.{decisions}"


def appraisal_in(profile_version: str) -> str:
    return profile_version.partition(".")[0]
