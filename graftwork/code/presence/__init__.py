"""Whether the project already has what a claim describes, and where."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graftwork.code import index as code_index
from graftwork.code.index import Index
from graftwork.code.index.roles import Role
from graftwork.code.presence.copies import copied_share
from graftwork.code.presence.wanted import Name, wanted_by
from graftwork.core.engine import Engine
from graftwork.text.terms import terms

__all__ = ["Mention", "Presence", "check", "copied_share"]


class Mention(NamedTuple):
    term: str
    path: str
    line: int
    text: str


class Presence(NamedTuple):
    novelty: float
    """From 0 to 1: how likely it is that the project lacks the thing."""
    already_there: bool
    """If so, the first of `found` shows it."""
    found: list[Mention]
    missing: list[str]
    """Names and words of the claim that no line has."""


def check(engine: Engine, claims: Sequence[str], close: bool = True) -> list[Presence]:
    """For each claim, whether the project has it. Without `close`, no model is used. Not inside a transaction."""
    if not engine.has_store or not (index := code_index.current(engine)).paths:
        return [Presence(1.0, False, [], []) for _ in claims]
    return [_presence(index, claim) for claim in claims]


def _presence(index: Index, claim: str) -> Presence:
    wanted = wanted_by(claim)
    places = {name.written: _mention(index, name) for name in wanted.names}
    found = [place for place in places.values() if place]
    missing = [name for name, place in places.items() if not place]
    rows = index.lines(wanted.terms)
    weights = np.array([np.log(index.starts[-1] / (len(lines) + 1)) for lines in rows.values()])
    anchors = np.concatenate([[0], *sorted(rows.values(), key=len)])[:500].astype(int)
    held = np.array([r.searchsorted(anchors + 5) > r.searchsorted(anchors - 5) for r in rows.values()])
    cover = float((weights @ held).max() / weights.sum()) if rows else 0.0
    odds = 3.0 - 4.5 * cover + 3.0 * len(missing) / max(1, len(places))
    novelty = float(1 / (1 + np.exp(-odds)))
    return Presence(round(novelty, 3), novelty < 0.3 and bool(found), found, missing)


def _mention(index: Index, name: Name) -> Mention | None:
    lines = index.lines_with(terms(name.word))
    roles = index.roles[index.files_of(lines)]
    whole = re.compile(rf"(?<!\w){re.escape(name.word)}(?!\w)")
    for line in lines[np.argsort(roles, kind="stable")][: min(50, (roles < Role.ASIDE).sum())].tolist():
        if whole.search(text := index.text(line)):
            file, position = index.place(line)
            return Mention(name.written, index.paths[file], position + 1, text.strip()[:200])
    return None
