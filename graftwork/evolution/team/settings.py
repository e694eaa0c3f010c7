"""Merges a teammate's interests and watches. Each is offered once: what we remove afterwards stays removed."""

import re
from dataclasses import replace

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.evolution.team.teammate import Teammate
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.jobs import watches
from graftwork.jobs.records import actor_from

ADDRESS = re.compile(r"(?i)(https?|git|ssh)://|(arxiv|github|x):|[\w.-]+@[\w.-]+:|deps$")
"""Any other target is taken for a path, and an export must not make us read files outside the project."""


def merge_interests(engine: Engine, teammate: Teammate) -> list[str]:
    """Returns the new ones. Each joins the pillar that it has in their store."""
    ours = project.load(engine)
    known = {text.casefold() for text in ours.interests}
    offered = [text for text in teammate.project.interests if _is_first_offer(engine.store, text.casefold())]
    new = [text for text in offered if text.casefold() not in known]
    if not new:
        return []
    pillars = dict(ours.pillars)
    for name, members in teammate.project.pillars.items():
        if joining := [text for text in members if text in new]:
            pillars[name] = pillars.get(name, []) + joining
    project.change(engine, interests=ours.interests + new, pillars=pillars)
    return new


def merge_watches(engine: Engine, teammate: Teammate) -> tuple[list[str], list[str]]:
    """Returns the targets of the new ones, and why any were left out. They start afresh, with the caller's rights."""
    added = []
    notes = []
    for row in tables.WATCHES.all(teammate.store).values():
        ref = Ref.from_json(row["ref"])
        location = ref.location if ref.remote and ADDRESS.match(ref.location) else teammate.our_path(ref.location)
        ref = replace(ref, location=location or ref.location)
        id = watches.id_of(engine, ref)
        if not _is_first_offer(engine.store, id) or tables.WATCHES.get(engine.store, id):
            continue
        if location is None:
            notes.append(f"the watch on {row['target']} was left out: it is a path outside the project")
        elif ref.kind.startswith("x.") and ref.remote:
            notes.append(f"the watch on {row['target']} was left out: it may cost money, so add it yourself")
        else:
            added.append(_add_watch(engine, row, ref))
    return sorted(added), notes


def _add_watch(engine: Engine, row: watches.Row, ref: Ref) -> str:
    """One that a remote caller gave them must not gain the operator's reach by coming here."""
    theirs = actor_from(row["actor"])
    owner = engine.actor._replace(rights=engine.actor.rights & theirs.rights, remote=theirs.remote)
    return watches.add(engine.acting_as(owner), row["target"], ref, row["every"], row["cron"])["target"]


def _is_first_offer(store: Store, name: str) -> bool:
    key = digest(name)
    is_first = not tables.OFFERED.get(store, key)
    tables.OFFERED.put(store, {key: True})
    return is_first
