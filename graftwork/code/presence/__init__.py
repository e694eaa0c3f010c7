"""Whether the project already has what a claim describes, and where."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graftwork.code import index as code_index
from graftwork.code.index import Index
from graftwork.code.presence import citing, names, reading, signs
from graftwork.code.presence.citing import Mention
from graftwork.code.presence.copies import copied_share
from graftwork.code.presence.places import places_for
from graftwork.code.presence.signs import Inquiry
from graftwork.code.presence.wanted import MOST_CHARACTERS, wanted_by
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.text.terms import terms

__all__ = ["Mention", "Presence", "check", "copied_share"]

THERE_BELOW = 0.175
"""The novelty under which a claim is set aside. Hiding a new idea costs more than showing an old one."""
UNKNOWN = 0.5
BATCH = 200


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
    return [_presence(index, inquiry) for inquiry in inquiries(engine, index, claims, close)]


def inquiries(engine: Engine, index: Index, claims: Sequence[str], close: bool) -> Iterator[Inquiry]:
    """Look the claims up, with a few reads of the store for each batch of them."""
    close = close and bool(tables.EMBEDDER.get(engine.store))
    for start in range(0, len(claims), BATCH):
        batch = claims[start : start + BATCH]
        index.lines({term for claim in batch for term in terms(claim[:MOST_CHARACTERS])})
        wishes = [wanted_by(claim, index.has) for claim in batch]
        sightings = names.sightings(index, {name for wanted in wishes for name in wanted.names})
        for wanted in wishes:
            places = places_for(index, wanted)
            seen = [sightings[name] for name in wanted.names if name in sightings]
            yield Inquiry(
                wanted, seen, places, reading.read(engine, index, wanted, places) if close and wanted.terms else None
            )


def _presence(index: Index, inquiry: Inquiry) -> Presence:
    found = citing.of_names(index, inquiry.sightings)
    missing = citing.missing(inquiry)
    if not inquiry.wanted.terms:
        return Presence(UNKNOWN, False, found, missing)
    novelty = round(signs.lacking(signs.signs_of(index, inquiry), close=inquiry.reading is not None), 3)
    if novelty >= THERE_BELOW:
        return Presence(novelty, False, found, missing)
    if not _is_shown_by_name(inquiry) and (said := citing.of_words(index, inquiry)):
        return Presence(novelty, True, [said, *found], missing)
    return Presence(novelty, _is_shown_by_name(inquiry) and bool(found), found, missing)


def _is_shown_by_name(inquiry: Inquiry) -> bool:
    """Whether the very name that the claim brings was found. One that it only refers to shows nothing."""
    found = [seen.name for seen in inquiry.sightings if seen.state is names.State.FOUND]
    return any(name.is_announced and (name.is_compound or name.owner) for name in found)
