"""The signs that a project has or lacks what a claim describes, and the odds that they add up to."""

import math
from functools import cache
from pathlib import Path

import orjson

from graftwork.code.index import Index, among, exact
from graftwork.code.index.roles import Role
from graftwork.code.presence.inquiry import Inquiry
from graftwork.code.presence.names import State

WEIGHTS = Path(__file__).with_name("weights.json")
"""Log odds that the thing is lacking, fitted by benchmarks/fit_presence.py."""


def model_for(inquiry: Inquiry) -> str:
    """The name of the weights that suit it."""
    return f"{'step' if inquiry.is_step else 'description'}, {'close' if inquiry.reading else 'cheap'}"


def lacking(index: Index, inquiry: Inquiry) -> float:
    """The probability that the project lacks the thing."""
    weights = _weights()[model_for(inquiry)]
    odds = sum(weights[name] * value for name, value in signs_of(index, inquiry).items())
    return 1 / (1 + math.exp(-odds))


def signs_of(index: Index, inquiry: Inquiry) -> dict[str, float]:
    places = inquiry.places
    early = places.weights * places.earliness
    signs = {"constant": 1.0, "in_one_place": math.log1p(places.spread.within(4, early).max(initial=0))}
    signs |= _of_step(index, inquiry) if inquiry.is_step else _of_description(inquiry)
    if inquiry.reading:
        signs["standout"] = inquiry.reading.standout
    return {name: float(value) for name, value in signs.items()}


def _of_step(index: Index, inquiry: Inquiry) -> dict[str, float]:
    places = inquiry.places
    telling = inquiry.telling_sightings
    states = {seen.state for seen in telling}
    is_absent = State.MISSING in states or State.DENIED in states
    found = [seen.name for seen in telling] if states == {State.FOUND} else []
    return {
        "length": math.log(len(places.rows)),
        "on_one_line": math.log1p(places.spread.within(0, places.weights * places.earliness).max(initial=0)),
        "share": places.shares(inquiry.emphasis).max(initial=0),
        "name_absent": is_absent,
        "name_elsewhere": State.ELSEWHERE in states and not is_absent,
        "announced_name_found": inquiry.brings_known_name,
        "names_apart": _apart(index, [name.word for name in found]),
    }


def _of_description(inquiry: Inquiry) -> dict[str, float]:
    places = inquiry.places
    emphasis = inquiry.emphasis
    uses = places.uses
    signs = {
        "share_in_code": places.shares(emphasis)[places.roles == Role.CODE].max(initial=0),
        "familiar": emphasis @ (uses / (uses + 5)) / emphasis.sum(),
    }
    if inquiry.reading:
        signs["likeness"] = max(inquiry.reading.likeness.values(), default=0.0)
    return signs


def _apart(index: Index, words: list[str]) -> float:
    """The share of the names that never stand beside the rarest: the project has each, but not the two together."""
    if len(words) < 2:
        return 0.0
    rarest, *others = sorted((exact.candidates(index, word) for word in words), key=len)
    return sum(not len(among(rarest, lines, reach=1)) for lines in others) / len(others)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = orjson.loads(WEIGHTS.read_bytes())
    return weights
