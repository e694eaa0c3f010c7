"""The lines that are shown as evidence. Each mention's term stands in its line, letter for letter."""

import re
from itertools import pairwise
from typing import NamedTuple

from graftwork.code.index import Index
from graftwork.code.presence.names import Sighting, State, pattern_for
from graftwork.code.presence.places import best_lines
from graftwork.code.presence.signs import Inquiry
from graftwork.text.terms import WORD, parts, terms_of

SHOWN_CHARACTERS = 200
MOST_MISSING = 5
JOINT = re.compile(r"[ /-]")
"""What may stand between the words of a phrase."""
NOT_A_THING = re.compile(r"[a-z]+(?:ly|ed|ous|ive|ble|est)|\d.*|..")
KEY_WORD = 0.5
"""The salience from which a plain word is worth reporting as missing."""


class Mention(NamedTuple):
    term: str
    path: str
    line: int
    text: str


def of_names(index: Index, sightings: list[Sighting]) -> list[Mention]:
    """The names that were found, with what the claim brings first. A plain word is a name only where it is defined."""
    mentions = []
    for seen in sorted(sightings, key=lambda seen: not seen.name.is_announced):
        is_telling = seen.name.is_compound or seen.name.owner or seen.is_defined
        if seen.state is State.FOUND and is_telling and (found := pattern_for(seen.name).search(index.text(seen.line))):
            mentions.append(_mention(index, seen.line, found[0]))
    return mentions


def of_words(index: Index, inquiry: Inquiry) -> Mention | None:
    """The line that says most of the claim, if any has enough of it."""
    places = inquiry.places
    weights = dict(zip(places.rows, (places.weights * inquiry.emphasis).tolist(), strict=True))
    likeness = inquiry.reading.likeness if inquiry.reading else {}
    lines = sorted(likeness, key=lambda line: -likeness[line]) or best_lines(index, places, inquiry.emphasis)
    for line in lines:
        if phrase := _best_phrase(index.text(line), weights, set(pairwise(inquiry.wanted.terms))):
            return _mention(index, line, phrase)
    return None


def missing(inquiry: Inquiry) -> list[str]:
    """The claim's names that no line has, and then its key words."""
    sightings = inquiry.sightings
    names = [seen.name.written for seen in sightings if seen.state is State.MISSING]
    looked_up = {seen.name.word for seen in sightings}
    words = []
    for (term, lines), emphasis in zip(inquiry.places.rows.items(), inquiry.emphasis.tolist(), strict=True):
        word = inquiry.wanted.spellings[term]
        if len(lines) or word in looked_up or len(terms_of(word)) > 1 or NOT_A_THING.fullmatch(word):
            continue
        is_proper = not word.islower() and not inquiry.wanted.text.lstrip("*-> ").startswith(word.title())
        if is_proper or (inquiry.reading and emphasis >= KEY_WORD):
            words.append(word)
    return [*names, *words][: max(MOST_MISSING, len(names))]


def _best_phrase(line: str, weights: dict[str, float], neighbours: set[tuple[str, str]]) -> str:
    """The weightiest run of the claim's words, in its order, as the line writes them."""
    best = ""
    most = weight = 0.0
    start = end = 0
    previous = ""
    for word in WORD.finditer(line):
        own = [term for term in terms_of(word[0])[-1:] if term in weights] or parts(word[0])
        if not own or not weights.keys() >= set(own) or not neighbours >= set(pairwise(own)):
            previous = ""
            continue
        if (previous, own[0]) not in neighbours or not JOINT.fullmatch(line, end, word.start()):
            start = word.start()
            weight = 0.0
        weight += sum(weights[term] for term in own)
        end = word.end()
        previous = own[-1]
        if weight > most:
            best = line[start:end]
            most = weight
    return best


def _mention(index: Index, line: int, term: str) -> Mention:
    file, position = index.place(line)
    text = index.text(line).strip()
    start = max(0, text.find(term) - SHOWN_CHARACTERS // 2) if len(text) > SHOWN_CHARACTERS else 0
    return Mention(term, index.paths[file], position + 1, text[start : start + max(SHOWN_CHARACTERS, 2 * len(term))])
