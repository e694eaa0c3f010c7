"""The signs that a project has or lacks what a claim describes, and the odds that they add up to.

A changelog's entry is mostly a small step from something that exists, so that finding its words says little, and
finding its names says much. A description of what some product can do is the other way about: its names are that
product's own. The two are weighed differently.
"""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import orjson

from graftwork.code.index import Index, among, exact
from graftwork.code.presence.names import Sighting, State
from graftwork.code.presence.places import Places, breadth, paired
from graftwork.code.presence.reading import Reading
from graftwork.code.presence.wanted import Wanted

WEIGHTS = Path(__file__).with_name("weights.json")
"""Log odds that the thing is lacking, fitted by benchmarks/fit_presence.py."""


class Inquiry(NamedTuple):
    """All that was looked up for one claim."""

    wanted: Wanted
    sightings: list[Sighting]
    places: Places
    reading: Reading | None


def lacking(signs: Mapping[str, float], close: bool) -> float:
    """The probability that the project lacks the thing."""
    weights = _weights()["close" if close else "cheap"]
    return 1 / (1 + math.exp(-sum(weight * signs[name] for name, weight in weights.items())))


def signs_of(index: Index, inquiry: Inquiry) -> dict[str, float]:
    wanted, sightings, places, reading = inquiry
    is_native = any(map(_is_projects_own, sightings))
    is_step = wanted.reports_change or is_native
    describes = float(not is_step)
    weights = places.weights
    signs = {
        "constant": 1.0,
        "describes": describes,
        "on_one_line": math.log1p(places.spread.within(0, weights).max(initial=0)),
        "in_one_place": math.log1p(places.spread.within(4, weights).max(initial=0)),
        "share_in_one_place": places.spread.within(4, weights).max(initial=0) / weights.sum(),
        "breadth": breadth(index, places),
        "described_pairs": describes * paired(wanted, places),
        **_of_names(index, sightings, is_step, is_native),
    }
    if reading:
        salient = places.rarity * reading.salience
        signs["salient_share"] = places.spread.near(salient).max(initial=0) / salient.sum()
        signs["likeness"] = max(reading.likeness.values(), default=0.0)
        signs["described_likeness"] = describes * signs["likeness"]
        signs["standout"] = reading.standout
    return {name: float(value) for name, value in signs.items()}


def _of_names(index: Index, sightings: list[Sighting], is_step: bool, is_native: bool) -> dict[str, float]:
    found = [seen.name for seen in sightings if seen.state is State.FOUND]
    absent = [seen.name for seen in sightings if seen.state in (State.MISSING, State.DENIED)]
    all_found = len(found) == len(sightings)
    return {
        "step_name_absent": is_step and bool(absent),
        "announced_name_absent": is_step and any(name.is_announced for name in absent),
        "own_name_absent": is_native and bool(absent),
        "name_elsewhere": not absent and not all_found,
        "announced_name_found": all_found and any(name.is_announced and name.is_compound for name in found),
        "names_apart": _apart(index, [name.word for name in found]) if all_found else 0.0,
    }


def _is_projects_own(seen: Sighting) -> bool:
    """Whether the name shows that the claim speaks of this very project."""
    return seen.state is State.FOUND and seen.name.is_code and (seen.name.is_compound or bool(seen.name.owner))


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
