"""`import --merge`: adds a teammate's decisions, interests and watches to a store that is in use."""

from pathlib import Path

from typing_extensions import TypedDict

from graftwork.access import policy
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import UsageError
from graftwork.evolution.team import decisions, settings
from graftwork.evolution.team.teammate import Teammate
from graftwork.graph import moving, tables
from graftwork.graph.store import Store
from graftwork.graph.transfer.importing import check_tenant


class Merged(TypedDict):
    """What was new to this store."""

    decisions: int
    """The number of ideas whose record grew."""
    items: int
    interests: list[str]
    watches: list[str]
    notes: list[str]


def merge(engine: Engine, theirs: Store, change_tenant: bool = False) -> Merged:
    """It takes one transaction, and removes nothing. The new items have no vectors yet."""
    store = engine.store
    check_tenant(policy.tenant(engine), None if change_tenant else tables.TENANT.get(theirs))
    teammate = Teammate(engine, theirs)
    _check_project(project.load(engine), teammate)

    def write() -> Merged:
        ideas, items = decisions.merge(store, teammate)
        watches, notes = settings.merge_watches(engine, teammate)
        interests = settings.merge_interests(engine, teammate)
        return Merged(decisions=ideas, items=items, interests=interests, watches=watches, notes=notes)

    return store.atomically(write)


def _check_project(ours: project.Project, teammate: Teammate) -> None:
    """Decisions on another project's ideas would teach this one the wrong taste."""
    theirs = teammate.project
    if not theirs.root:
        return
    if not ours.root:
        raise UsageError(f"this export is of the project {theirs.name}; run `graftwork init` in your clone of it first")
    if theirs.name != ours.name and not moving.is_clone(teammate.store, Path(ours.root)):
        raise UsageError(f"this export is of the project {theirs.name}, and this store is that of {ours.name}")
