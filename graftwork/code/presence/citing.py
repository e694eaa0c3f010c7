"""The lines that are shown as evidence. Each mention's term stands in its line, letter for letter."""

import re
from typing import TYPE_CHECKING, NamedTuple

from graftwork.code.index import Index
from graftwork.code.presence.inquiry import Inquiry
from graftwork.code.presence.names import Sighting, State, pattern_for
from graftwork.code.presence.phrases import best_phrase
from graftwork.code.presence.places import best_lines
from graftwork.text.stopwords import BOILERPLATE, FILLERS, GENERIC, PRAISE
from graftwork.text.terms import terms_of

if TYPE_CHECKING:
    from graftwork.classifiers.embedder import Embedder

SHOWN_CHARACTERS = 200
MOST_MISSING = 5
NOT_A_NOUN = re.compile(r"\w+(?:ly|ed|ing|ous|ive|ble|est|ful|less|ic|al)|.{,3}")
PLAIN_WORDS = BOILERPLATE | FILLERS | GENERIC | PRAISE
VERB = re.compile(r"\b(?i:to|can|will|may|should|must|not|we|you|it|they|that|which|also|now|then) (?=(\w+))")
WITHIN_SENTENCE = re.compile(r"[a-z,(] \W?(?=(\w+))")
TELLING = 0.7
"""A word with this share of the weightiest one's weight matters when it is absent."""
MOST_ABSENT = 0.3
"""The share of a claim's weight that words unknown to the project may have."""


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


def proof(index: Index, inquiry: Inquiry) -> Mention | None:
    """The line that would show the thing to be there. A name that the claim only refers to shows nothing."""
    if _lacks_key_name(inquiry):
        return None
    brought = [seen for seen in inquiry.sightings if seen.name.is_announced and seen.name.is_code]
    if inquiry.is_step and (by_name := of_names(index, brought)):
        return by_name[0]
    return None if _lacks_key_word(inquiry) else _of_words(index, inquiry)


def missing(inquiry: Inquiry, embedder: "Embedder | None") -> list[str]:
    """The claim's names that no line has, and then its words, the most telling first. Everyday words tell nothing."""
    names = [seen.name for seen in inquiry.sightings if seen.state is State.MISSING]
    names.sort(key=lambda name: not name.is_announced)
    looked_up = {seen.name.word for seen in inquiry.sightings}
    telling = {}
    for (term, lines), emphasis in zip(inquiry.places.rows.items(), inquiry.emphasis.tolist(), strict=True):
        word = inquiry.wanted.spellings[term]
        if len(lines) or word in looked_up or not _may_be_a_thing(word, inquiry.wanted.text):
            continue
        is_proper = _is_proper(word, inquiry.wanted.text)
        if is_proper or inquiry.wanted.terms.count(term) > 1 or (embedder and _is_rare(embedder, word)):
            telling[word] = (is_proper, emphasis)
    words = sorted(telling, key=telling.__getitem__, reverse=True)
    return [*(name.written for name in names), *words][: max(MOST_MISSING, len(names))]


def _lacks_key_name(inquiry: Inquiry) -> bool:
    """Another product's identifier is not one, since a description also says in words what it does."""
    states = {seen.name: seen.state for seen in inquiry.sightings}
    for name in inquiry.wanted.names:
        is_key = not name.is_code or (inquiry.is_step and name.is_distinctive)
        if is_key and states.get(name, State.MISSING) in (State.MISSING, State.DENIED):
            return True
    return False


def _lacks_key_word(inquiry: Inquiry) -> bool:
    weights = inquiry.places.weights * inquiry.emphasis
    absent = weights[inquiry.places.uses == 0]
    return bool(absent.max(initial=0) >= TELLING * weights.max() or absent.sum() >= MOST_ABSENT * weights.sum())


def _of_words(index: Index, inquiry: Inquiry) -> Mention | None:
    """The line that says most of the claim, if any has enough of it."""
    places = inquiry.places
    weights = dict(zip(places.rows, (places.weights * inquiry.emphasis).tolist(), strict=True))
    proper = {word for word in inquiry.wanted.spellings.values() if _is_proper(word, inquiry.wanted.text)}
    likeness = inquiry.reading.likeness if inquiry.reading else {}
    for line in sorted(likeness, key=lambda line: -likeness[line]) or best_lines(index, places, inquiry.emphasis):
        if phrase := best_phrase(index.text(line), weights, proper):
            return _mention(index, line, phrase)
    return None


def _is_proper(word: str, claim: str) -> bool:
    """Whether it is written as a name, and not with a capital only because it opens a sentence."""
    if word.istitle() and word.isalpha():
        return word in WITHIN_SENTENCE.findall(claim)
    return not word.islower() or "_" in word


def _is_rare(embedder: "Embedder", word: str) -> bool:
    """The model has a token for each everyday word, and puts the rest together from pieces."""
    return all(embedder.count_tokens(form) > 1 for form in (word, word.removesuffix("s")))


def _may_be_a_thing(word: str, claim: str) -> bool:
    if len(terms_of(word)) > 1 or word[0].isdigit():
        return False
    if _is_proper(word, claim):
        return len(word) > 2
    is_plain = word.lower().removesuffix("s") in PLAIN_WORDS or NOT_A_NOUN.fullmatch(word)
    return not is_plain and word not in VERB.findall(claim)


def _mention(index: Index, line: int, term: str) -> Mention:
    file, position = index.place(line)
    text = index.text(line).strip()
    start = max(0, text.find(term) - SHOWN_CHARACTERS // 2) if len(text) > SHOWN_CHARACTERS else 0
    return Mention(term, index.paths[file], position + 1, text[start : start + max(SHOWN_CHARACTERS, 2 * len(term))])
