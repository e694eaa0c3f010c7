"""Looks claims up in the project: their names, the places where their words meet, and a close reading of those.

A changelog's entry is mostly a small *step* from something that exists, so that finding its words says little, and
finding its names says much. A *description* of what some product can do is the other way about: its names are that
product's own. The two are read and weighed differently.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graftwork.code.index import Index
from graftwork.code.index.windows import Scores
from graftwork.code.presence import names
from graftwork.code.presence.names import Sighting, State
from graftwork.code.presence.places import Places, places_for
from graftwork.code.presence.reading import Reading, read
from graftwork.code.presence.wanted import MOST_CHARACTERS, Wanted, in_own_words, wanted_by
from graftwork.core.engine import Engine
from graftwork.text.terms import terms

BATCH = 200


class Inquiry(NamedTuple):
    """All that was looked up for one claim."""

    wanted: Wanted
    sightings: list[Sighting]
    is_step: bool
    places: Places
    reading: Reading | None = None

    @property
    def emphasis(self) -> Scores:
        """How much each term matters to the claim."""
        return self.reading.salience if self.reading else self.places.earliness

    @property
    def telling_sightings(self) -> list[Sighting]:
        """A plain word late in a claim is mostly an example: "like `head`"."""
        return [*self.sightings[:1], *(seen for seen in self.sightings[1:] if seen.name.is_distinctive)]

    @property
    def brings_known_name(self) -> bool:
        """Whether the project has the very name that the claim announces, and those that it refers to."""
        telling = self.telling_sightings
        all_found = all(seen.state is State.FOUND for seen in telling)
        return all_found and any(seen.name.is_announced and seen.name.is_compound for seen in telling)


def inquiries(index: Index, claims: Sequence[str]) -> Iterator[Inquiry]:
    """Without the model, and with a few reads of the store for each batch of claims."""
    for start in range(0, len(claims), BATCH):
        batch = claims[start : start + BATCH]
        index.lines({term for claim in batch for term in terms(claim[:MOST_CHARACTERS])})
        all_wanted = [wanted_by(claim, index.has) for claim in batch]
        sightings = names.sightings(index, {name for wanted in all_wanted for name in wanted.names})
        for wanted in all_wanted:
            yield _inquiry(index, wanted, [sightings[name] for name in wanted.names if name in sightings])


def read_closely(engine: Engine, index: Index, inquiry: Inquiry) -> Inquiry:
    return inquiry._replace(reading=read(engine, index, inquiry.wanted, inquiry.places, inquiry.is_step))


def _inquiry(index: Index, wanted: Wanted, sightings: list[Sighting]) -> Inquiry:
    is_step = wanted.reports_change or any(map(_is_projects_own, sightings))
    foreign = [seen.name for seen in sightings if seen.name.is_code and seen.state is not State.FOUND]
    if foreign and not is_step:
        wanted = in_own_words(wanted, foreign)
    return Inquiry(wanted, sightings, is_step, places_for(index, wanted))


def _is_projects_own(seen: Sighting) -> bool:
    """Whether the name shows that the claim speaks of this very project."""
    return seen.state is State.FOUND and seen.name.is_code and (seen.name.is_compound or bool(seen.name.owner))
