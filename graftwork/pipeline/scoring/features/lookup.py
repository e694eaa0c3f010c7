"""Looks another product's feature up in the project.

That product's identifiers are its own, so their absence says nothing. What counts is the words in which it tells of
the feature, the standards and products that it names, and what the project's nearest code and docs are about.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from graftwork.classifiers.claims.worth import log_odds
from graftwork.classifiers.vectors import Vectors
from graftwork.classifiers.verdict import Mention
from graftwork.code.facts import path_of, split_id
from graftwork.code.index import Index
from graftwork.code.index.roles import Role, role_of
from graftwork.code.index.segments import Numbers
from graftwork.code.presence.denials import DENIAL
from graftwork.graph.model import ANY, CODE, PROJECT_DOCS, Match, Passage
from graftwork.pipeline.scoring.features.splitting import Feature
from graftwork.pipeline.scoring.features.wording import COMPOUND, key_terms, proper_names
from graftwork.text.terms import WORD, parts, stem, stems, terms_of
from graftwork.text.words import split

NEAREST = 16
USUAL_COSINE = 0.5
BIAS, ABSENT_WORD, UNSAID, SAID, WORDS_APART, COSINE = -1.1, 3.0, 0.6, -1.0, 0.45, -7.0
"""Log odds that the feature is lacking. Set by hand."""
PROPER, RECURRING, SINGLE, PASSING = 1.2, 0.8, 0.5, 0.25
"""How much an absent word says: a name, a word that the text keeps to, one that it has once, and a mere verb or
part of an identifier."""
EVERYDAY = 4.5
"""A word of less rarity than this has other words that would do as well, so its absence says little."""
ONLY_IN_DOCS = 0.65
"""The share of that which is left if the project's docs have the word, though its code does not."""
MOST_MENTIONS = 40
"""Docs that have a word more often than this are about it."""
FEW_COMMENTS = 2
COMMENT = re.compile(r"\s*(?://|#|/?\*)")
THERE = 0.3
"""Under this novelty, a feature that a line of the project shows is there."""
ALIKE = 0.57
"""The least cosine of a place that shows a feature."""
LEAST_SHARE = 0.66
"""Of the feature's terms, that place must have so many."""
NUMBERED = re.compile(r"\b[A-Z]{3,}/[2-9]\b")
"""A later version of a protocol, which code spells without the slash."""
INNER_CAPITAL = re.compile(r".[A-Z]")
MINOR = re.compile(r"^_|\.|Error$|Exception$")
"""The name of a member, an error, or something private. A reader would rather be shown the class that does it."""
SHORT_LINE = 60
LABEL = re.compile(r"\s*\.\. ")
"""A line of reStructuredText that no reader sees."""
VERB = re.compile(r"\w+ing\b|\w+(?= (?:the|a|an|your)\b)")
"""At the start of a heading."""


class Lookup(NamedTuple):
    novelty: float
    missing: list[str]
    """The telling words that the project's code lacks, the most telling first."""
    evidence: Mention | None
    """Set if the project has the feature."""


class Told(NamedTuple):
    """A feature, with what is known of it before the project is asked."""

    feature: Feature
    vector: Vectors
    words_novelty: float
    """How far apart its words stand in the project, as a chance that it is lacking."""
    product: Collection[str]
    prose: Counter[str]
    """How often its whole text has each term, outside of identifiers."""
    rarity: Callable[[str], float]
    """Of a term in ordinary text."""


def prose_terms(text: str) -> Counter[str]:
    return Counter(stems(COMPOUND.sub(" ", text)))


def look_up(index: Index, told: Told) -> Lookup:
    feature = told.feature
    terms = key_terms(feature.label or feature.words, told.product)
    absent = _absent_words(index, told, terms)
    missing = [word for word in sorted(absent, key=lambda word: -absent[word]) if absent[word] > PASSING]
    nearest = index.store.search_vector(told.vector, [CODE, PROJECT_DOCS], ANY, NEAREST)
    matches = [match for match in nearest if path_of(match.passage.node) in index.positions]
    nearest_cosine = matches[0].score if matches else 0.0
    # If the telling word is missing, it says little that the others stand together.
    words_apart = _between(-1.0 if missing else -2.5, log_odds(told.words_novelty), 2.0)
    odds = BIAS + ABSENT_WORD * max(absent.values(), default=0.0) + WORDS_APART * words_apart
    odds += COSINE * _between(-0.15, nearest_cosine - USUAL_COSINE, 0.15)
    if len(index.lines_with(terms)) and not missing:
        odds += SAID
    elif feature.label:
        odds += UNSAID
    novelty = round(1 / (1 + math.exp(-odds)), 3)
    may_be_there = novelty < THERE and not missing and (bool(feature.label) or len(terms) > 1)
    return Lookup(novelty, missing, _evidence(index, terms, matches) if may_be_there else None)


def _between(least: float, value: float, most: float) -> float:
    return min(max(value, least), most)


def _absent_words(index: Index, told: Told, terms: Sequence[str]) -> dict[str, float]:
    """How much each word says that the project's code does not have."""
    wanted = _plain_words(told, terms) | _names(index, told, terms)
    absent: dict[str, float] = {}
    for term, lines in index.lines(wanted).items():
        strength, word = wanted[term]
        roles = index.roles[index.files_of(lines)]
        mentions = int((roles == Role.DOCS).sum())
        if mentions <= MOST_MENTIONS and not _is_in_code(index, lines[roles == Role.CODE], strength):
            absent[word] = max(absent.get(word, 0.0), strength * (ONLY_IN_DOCS if mentions else 1.0))
    return absent


def _is_in_code(index: Index, lines: Numbers, strength: float) -> bool:
    """A standard that a comment or two name is not one that the code implements."""
    if strength < PROPER or len(lines) > FEW_COMMENTS:
        return len(lines) > 0
    return not all(COMMENT.match(index.text(line)) for line in lines.tolist())


def _plain_words(told: Told, terms: Sequence[str]) -> dict[str, tuple[float, str]]:
    """For each of these terms: how much its absence would say, and the word that has it."""
    feature = told.feature
    text = f"{feature.label} {feature.words}"
    opening_verb = VERB.match(feature.label or feature.words)
    of_identifiers = set(stems(" ".join(found[0] for found in COMPOUND.finditer(text))))
    wanted: dict[str, tuple[float, str]] = {}
    for word in WORD.findall(text):
        for term in set(parts(word)).intersection(terms):
            if len(parts(word)) > 1 or (opening_verb and word == opening_verb[0]):
                strength = PASSING
            elif term in of_identifiers:
                strength = SINGLE
            elif told.rarity(term) < EVERYDAY:
                strength = SINGLE if told.prose[term] > 2 else PASSING
            else:
                strength = RECURRING if told.prose[term] > 1 else SINGLE
            wanted[term] = max(wanted.get(term, (0.0, "")), (strength, word))
    return wanted


def _names(index: Index, told: Told, terms: Sequence[str]) -> dict[str, tuple[float, str]]:
    """The like for the standards and other products that it names."""
    feature = told.feature
    wanted = {}
    for name in (*proper_names(feature.words), *filter(INNER_CAPITAL.search, proper_names(feature.label))):
        is_own = _is_identifier(index, name) or (feature.label.startswith("`") and name in feature.label)
        is_aside = feature.is_section and set(parts(name)).isdisjoint(terms)
        if key_terms(name, told.product) and not is_own and not is_aside:
            wanted[terms_of(name)[-1]] = (PROPER, name)
    for name in NUMBERED.findall(feature.label or feature.words):
        wanted[terms_of(name.replace("/", ""))[-1]] = (PROPER, name)
    return wanted


def _is_identifier(index: Index, name: str) -> bool:
    """`ErrorTracker` ends in a whole word that the project has. `OpenTelemetry`, `WebSub` and `XPath` do not."""
    pieces = split(name)
    if len(pieces) != 2:
        return len(pieces) > 2
    return len(pieces[0]) > 1 and len(pieces[1]) > 3 and index.has(stem(pieces[1].lower()))


def _evidence(index: Index, terms: Sequence[str], matches: Sequence[Match]) -> Mention | None:
    """Of the definitions and passages of docs that are nearest in meaning, the one that best names the feature."""
    options = []
    for passage, cosine in matches:
        path = path_of(passage.node)
        in_title = _share(terms, f"{path} {passage.title}")
        in_all = _share(terms, f"{path} {passage.title} {passage.text}")
        is_about_it = in_title >= 0.5 and in_all >= LEAST_SHARE and cosine + in_title / 10 >= ALIKE
        if is_about_it and role_of(path) in (Role.CODE, Role.DOCS):
            is_minor = bool(MINOR.search(split_id(passage.node)[1]))
            options.append((cosine + 0.2 * in_title + 0.1 * in_all - 0.1 * is_minor, path, passage))
    for _, path, passage in sorted(options, key=lambda option: -option[0]):
        node = index.store.node(passage.node)
        if node and "qualname" in node.props:
            return Mention(term=node.props["qualname"].rpartition(".")[2], path=path, line=node.props["line"])
        if mention := _best_line(index, terms, path, passage):
            return mention
    return None


def _share(terms: Sequence[str], text: str) -> float:
    return len(set(terms).intersection(stems(text))) / len(terms)


def _best_line(index: Index, terms: Sequence[str], path: str, passage: Passage) -> Mention | None:
    """The passage's first line with most of the terms. A short one is quoted whole."""
    file = index.positions.get(path)
    lines = [] if file is None else index.texts([file])[file]
    shares = {}
    for number, line in enumerate(lines, 1):
        if line.strip() and line.strip() in passage.text and not DENIAL.search(line) and not LABEL.match(line):
            shares[number] = _share(terms, line)
    best = max(shares, key=shares.__getitem__, default=None)
    if best is None or not shares[best]:
        return None
    line = lines[best - 1].strip()
    words = [word for word in WORD.finditer(line) if not set(parts(word[0])).isdisjoint(terms)]
    term = line if len(line) <= SHORT_LINE else line[words[0].start() : words[-1].end()]
    return Mention(term=term, path=path, line=best)
