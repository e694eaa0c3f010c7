"""Whether the project already has what a claim describes, and where."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graftwork.code import index as code_index
from graftwork.code.index import Index
from graftwork.code.presence import citing, names, reading, signs
from graftwork.code.presence.citing import Mention
from graftwork.code.presence.copies import copied_share
from graftwork.code.presence.names import Sighting, State
from graftwork.code.presence.places import places_for
from graftwork.code.presence.signs import Inquiry
from graftwork.code.presence.wanted import MOST_CHARACTERS, Wanted, wanted_by
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.text.terms import terms

__all__ = ["Mention", "Presence", "check", "copied_share"]

STEP_BAR = 0.185
DESCRIPTION_BAR = 0.3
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
            seen = [sightings[name] for name in wanted.names if name in sightings]
            yield _inquiry(engine, index, wanted, seen, close)


def _inquiry(engine: Engine, index: Index, wanted: Wanted, sightings: list[Sighting], close: bool) -> Inquiry:
    is_step = signs.is_step(wanted, sightings)
    foreign = [seen.name.word for seen in sightings if seen.name.is_code and seen.state is not State.FOUND]
    places = places_for(index, wanted, () if is_step else foreign)
    read = reading.read(engine, index, wanted, places, is_step) if close and wanted.terms else None
    return Inquiry(wanted, sightings, is_step, places, read)


def _presence(index: Index, inquiry: Inquiry) -> Presence:
    found = citing.of_names(index, inquiry.sightings)
    missing = citing.missing(inquiry)
    novelty = round(signs.lacking(index, inquiry), 3) if inquiry.wanted.terms else UNKNOWN
    if novelty < bar_for(inquiry) and (proof := proof_of(index, inquiry)):
        others = [mention for mention in found if (mention.path, mention.line) != (proof.path, proof.line)]
        return Presence(novelty, True, [proof, *others], missing)
    return Presence(novelty, False, found, missing)


def bar_for(inquiry: Inquiry) -> float:
    """The novelty under which a claim is set aside. Hiding a new idea costs more than showing an old one."""
    return STEP_BAR if inquiry.is_step else DESCRIPTION_BAR


def proof_of(index: Index, inquiry: Inquiry) -> Mention | None:
    """The line that would show the thing to be there. A name that the claim only refers to shows nothing."""
    brought = [seen for seen in inquiry.sightings if seen.name.is_announced and seen.name.is_code]
    return next(iter(citing.of_names(index, brought)), None) or citing.of_words(index, inquiry)
