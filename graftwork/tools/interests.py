from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from annotated_types import Interval
from typing_extensions import TypedDict

from graftwork.core import project
from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.core.items import one_line
from graftwork.core.project import Project
from graftwork.core.tool import tool
from graftwork.errors import NotFound, UsageError
from graftwork.pipeline.scoring import pillars, verdicts


class Interests(TypedDict):
    interests: list[str]
    pillars: dict[str, list[str]]
    threshold: float


def _needs(arguments: Mapping[str, Any]) -> Collection[Right]:
    return ["read"] if arguments["action"] == "list" else ["write"]


@tool(_needs, destructive=True)
def interests(
    engine: Engine,
    action: Literal["list", "add", "remove", "set_threshold"] = "list",
    texts: list[str] | None = None,
    pillar: str = "",
    threshold: Annotated[float, Interval(gt=0, le=1)] | None = None,
) -> Interests:
    """List or change what the user wants to hear about: interests, the pillars that group them, and the potential from
    which an item becomes an idea. Stored items are scored again.

    Args:
        action: What to do.
        texts: The interests to add or remove, each a short phrase such as "faster incremental indexing".
        pillar: With add, the group that they join. With remove, the group that they leave; with no texts, it ends.
        threshold: For set_threshold. The default is 0.6.
    """
    named = [text for text in map(one_line, texts or ()) if text]
    if (action == "set_threshold") != (threshold is not None):
        raise UsageError("interests: a threshold and the action set_threshold go together")
    if (named or pillar) and action not in ("add", "remove"):
        raise UsageError("interests: texts and pillar are for the actions add and remove")
    if not named and (action == "add" or (action == "remove" and not one_line(pillar))):
        raise UsageError(f"interests: name an interest to {action}")

    def change() -> tuple[Project, Project]:
        before = project.load(engine)
        if action == "set_threshold":
            return before, project.change(engine, threshold=threshold)
        edited = _added if action == "add" else _removed
        after = edited(before, named, _spelt(one_line(pillar), before.pillars))
        groups = {name: members for name, members in after.pillars.items() if members}
        return before, project.change(engine, interests=after.interests, pillars=groups)

    if action != "list":
        before, after = engine.store.atomically(change)
        verdicts.refresh(engine)
        if before.pillars != after.pillars:
            pillars.label_all(engine)
    now = project.load(engine)
    return Interests(interests=now.interests, pillars=now.pillars, threshold=now.threshold)


def _added(settings: Project, named: list[str], pillar: str) -> Project:
    """An interest belongs to one pillar at most."""
    known = list(settings.interests)
    for text in named:
        if _spelt(text, known) not in known:
            known.append(text)
    if not pillar:
        return replace(settings, interests=known)
    joining = list(dict.fromkeys(_spelt(text, known) for text in named))
    groups = _without(settings.pillars, joining)
    groups[pillar] = groups.get(pillar, []) + joining
    return replace(settings, interests=known, pillars=groups)


def _removed(settings: Project, named: list[str], pillar: str) -> Project:
    if pillar and pillar not in settings.pillars:
        raise NotFound(f"there is no pillar {pillar!r}")
    known = settings.pillars[pillar] if pillar else settings.interests
    named = [_spelt(text, known) for text in named] or known
    if unknown := [text for text in named if text not in known]:
        raise NotFound(f"there is no interest {unknown[0]!r}" + (f" in {pillar}" if pillar else ""))
    left = [text for text in settings.interests if pillar or text not in named]
    return replace(settings, interests=left, pillars=_without(settings.pillars, named))


def _without(groups: Mapping[str, list[str]], named: list[str]) -> dict[str, list[str]]:
    return {name: [text for text in members if text not in named] for name, members in groups.items()}


def _spelt(text: str, known: Collection[str]) -> str:
    """As it is already stored, if that differs only in case."""
    return next((other for other in known if other.casefold() == text.casefold()), text)
