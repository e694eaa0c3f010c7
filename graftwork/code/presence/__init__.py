"""Whether the project already has what a claim describes, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from graftwork.code import index as code_index
from graftwork.code.index import Index
from graftwork.code.presence import citing, signs
from graftwork.code.presence.citing import Mention
from graftwork.code.presence.copies import copied_share
from graftwork.code.presence.inquiry import Inquiry, inquiries, read_closely
from graftwork.core.engine import Engine
from graftwork.graph import tables

__all__ = ["Mention", "Presence", "check", "copied_share"]

STEP_BAR = 0.23
DESCRIPTION_BAR = 0.35
KNOWN_NAME_BAR = 0.4
CLEARLY_NEW = 0.7
"""From this novelty on, the close reading would change little, and is spared."""
UNKNOWN = 0.5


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
    close = close and bool(tables.EMBEDDER.get(engine.store))
    return [_presence(engine, index, inquiry, close) for inquiry in inquiries(index, claims)]


def _presence(engine: Engine, index: Index, inquiry: Inquiry, close: bool) -> Presence:
    found = citing.of_names(index, inquiry.sightings)
    missing = citing.missing(inquiry, engine.embedder if close else None)
    if not inquiry.wanted.terms:
        return Presence(UNKNOWN, False, found, missing)
    novelty = signs.lacking(index, inquiry)
    if close and novelty < CLEARLY_NEW:
        inquiry = read_closely(engine, index, inquiry)
        novelty = signs.lacking(index, inquiry)
    if novelty < bar_for(inquiry) and (proof := citing.proof(index, inquiry)):
        others = [mention for mention in found if (mention.path, mention.line) != (proof.path, proof.line)]
        return Presence(round(novelty, 3), True, [proof, *others], missing)
    return Presence(round(novelty, 3), False, found, missing)


def bar_for(inquiry: Inquiry) -> float:
    """The novelty under which a claim is set aside. Hiding a new idea costs more than showing an old one."""
    if inquiry.brings_known_name:
        return KNOWN_NAME_BAR
    return STEP_BAR if inquiry.is_step else DESCRIPTION_BAR
