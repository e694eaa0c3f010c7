"""Splits a text into claims: each entry of a list, and the point of each section. A short text makes one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

from graftwork.classifiers.claims import cues
from graftwork.classifiers.claims.naming import is_stock, name_of, topic_of, without_credits
from graftwork.classifiers.verdict import WHOLE
from graftwork.text.blocks import Block, blocks
from graftwork.text.markup import plain
from graftwork.text.sentences import sentences
from graftwork.text.terms import stems

QUOTE_LENGTH = 600
METHOD_LENGTH = 1000
"""A paper takes a few sentences to tell its method."""
ONE_POINT_LENGTH = 2500
"""Prose up to this long with no sections, such as a post or an abstract, makes one point."""
PARAGRAPHS_PER_POINT = 6
"""Longer prose with no headings, as from a PDF, is taken to make a point in so many paragraphs."""
SENTENCES_READ = 16
"""A section states its point early."""
FEWEST_WORDS = 3
FEWEST_WORDS_OF_PROSE = 6
DETAIL = -1.0
"""An entry in any other list is mostly a detail of its section."""
ROUTINE = -3.0
ROUTINE_OPENING = 6
ROUTINE_REPEATS = 4
"""Entries that open with the same so many words, in so many sections, are recurring upkeep."""
SPEAKS_TO_READER = 3
"""A page with "you" so many times is a guide, and no list of things to do."""
RELEASE = re.compile(r"(?<![\w.])v?\d+\.\d+(?:\.\d+|$| \()|(?i:changelog|release notes|unreleased)")
WORD = re.compile(r"[^\W\d_]{2,}")
ONLY_LINKS = re.compile(r"(?:\W{0,4}!?\[[^\]]{0,300}\]\([^)]{0,2000}\))+\W*")
FIELD = re.compile(r":?[A-Z]?[\w-]{1,20}: .*\n\s*:?[\w-]{1,20}: |:[\w-]+:\s|!!! |\{[{%]|import \w+ from ")
"""A header of fields, or a template's instruction."""


@dataclass(frozen=True, slots=True)
class Claim:
    key: str
    """Tells it from the text's other claims, and outlasts edits elsewhere in the text."""
    start: int
    end: int
    """The sentence that states it."""
    context_start: int
    context_end: int
    """That sentence with the ones around it that explain it."""
    words: str
    """The sentence without its markup."""
    headings: tuple[str, ...]
    is_entry: bool
    phrasing: float
    """How much it reads as a proposal, in log odds."""
    is_change: bool = False
    """It is an entry in a list of changes or features, and so stands apart from the rest of its text."""
    is_opening: bool = False
    """It stands in the text's first section, and so tells what the whole is about."""

    whole_words: str = ""
    """All of a text that is short enough to be one claim, without its markup."""

    @property
    def topic(self) -> str:
        return topic_of(self.headings)

    @property
    def name(self) -> str:
        return name_of(self.words, "" if self.is_entry else self.topic)

    @property
    def statement(self) -> str:
        """The claim as a text that stands alone."""
        return self.said if self.is_entry or not self.topic else f"{self.topic}: {self.said}"

    @property
    def said(self) -> str:
        """What is looked up in the code."""
        return self.whole_words or self.words


class Sentence(NamedTuple):
    start: int
    end: int
    words: str
    block: Block


def claims_of(title: str, text: str) -> list[Claim]:
    """In the text's order, and all of them, however little each proposes."""
    prose = _prose(text)
    entries = [_entry(title, text, block) for block in prose if block.kind == "entry"]
    found = _discount_routine([claim for claim in entries if claim])
    sections = {block.section_start for block in prose}
    lists_changes = sum(claim.is_change for claim in found) > 1 or len(found) == len(prose) > 1
    if len(text) <= ONE_POINT_LENGTH and len(sections) <= 1 and not lists_changes:
        return _one_point(title, text, prose)
    found += _points(title, text, prose)
    if len(cues.ADDRESSES_READER.pattern.findall(text.lower())) >= SPEAKS_TO_READER:
        found = [_as_instruction(claim) if _is_command(claim) else claim for claim in found]
    distinct = {claim.key: claim for claim in reversed(found)}
    return sorted(distinct.values(), key=lambda claim: claim.start)


def whole_claim(title: str, text: str) -> Claim:
    """The text as one claim: the one that most reads as a proposal, else its opening."""
    if found := claims_of(title, text):
        best = max(found, key=lambda claim: claim.phrasing + claim.is_opening)
        return replace(best, key=WHOLE)
    end = len(text) if len(text) <= QUOTE_LENGTH else len(text[:QUOTE_LENGTH].rsplit(" ", 1)[0])
    return Claim(WHOLE, 0, end, 0, end, plain(text[:end]) or title, (), is_entry=True, phrasing=0.0)


def _discount_routine(entries: Sequence[Claim]) -> list[Claim]:
    """Lower the phrasing of entries that repeat one formula from release to release."""
    openings = [tuple(entry.words.lower().split()[:ROUTINE_OPENING]) for entry in entries]
    sections = {(opening, entry.headings) for opening, entry in zip(openings, entries, strict=True)}
    repeats = Counter(opening for opening, _ in sections)
    return [
        replace(entry, phrasing=entry.phrasing + ROUTINE) if repeats[opening] >= ROUTINE_REPEATS else entry
        for opening, entry in zip(openings, entries, strict=True)
    ]


def _is_command(claim: Claim) -> bool:
    is_among_changes = _heading_cues(claim.headings) > 0 or any(map(RELEASE.search, claim.headings))
    return not is_among_changes and cues.has(claim.words, cues.COMMANDS)


def _as_instruction(claim: Claim) -> Claim:
    return replace(claim, phrasing=claim.phrasing - cues.ADDS.weight, is_change=False)


def _one_point(title: str, text: str, prose: Sequence[Block]) -> list[Claim]:
    point = _point(title, text, prose, fewest_words=1)
    if point is None:
        return []
    if prose[-1].end - prose[0].start <= QUOTE_LENGTH:
        start = prose[0].start
        end = prose[-1].end
        point = replace(point, context_start=start, context_end=end, whole_words=plain(text[start:end]))
    return [replace(point, key=WHOLE, is_opening=True)]


def summary_span(title: str, text: str) -> tuple[int, int] | None:
    """The first sentence near the top that speaks of what the title names, and so says what the text is about."""
    topic = set(stems(title))
    for sentence in _sentences(text, _prose(text[:ONE_POINT_LENGTH])[:2])[:3]:
        is_statement = len(WORD.findall(sentence.words)) >= FEWEST_WORDS_OF_PROSE and sentence.end < ONE_POINT_LENGTH
        if is_statement and not topic.isdisjoint(stems(sentence.words)):
            return sentence.start, sentence.end
    return None


def _prose(text: str) -> list[Block]:
    """Quotations of others count only where there is nothing else."""
    prose = [block for block in blocks(text) if _is_prose(text, block)]
    return [block for block in prose if text[block.start] != ">"] or prose


def _points(title: str, text: str, prose: Sequence[Block]) -> Iterator[Claim]:
    for position, paragraphs in enumerate(_sections(prose)):
        if point := _point(title, text, paragraphs, FEWEST_WORDS_OF_PROSE):
            is_introduction = position == 1 and is_stock(point.headings[-1] if point.headings else "")
            yield replace(point, is_opening=position == 0 or is_introduction)


def _is_prose(text: str, block: Block) -> bool:
    if block.kind not in ("paragraph", "entry"):
        return False
    return not (FIELD.match(text, block.start, block.end) or ONLY_LINKS.fullmatch(text, block.start, block.end))


def _sections(prose: Sequence[Block]) -> Iterator[list[Block]]:
    paragraphs = [block for block in prose if block.kind == "paragraph" and not block.lead_in]
    for _, section in groupby(paragraphs, lambda block: block.section_start):
        members = list(section)
        for start in range(0, len(members), PARAGRAPHS_PER_POINT):
            yield members[start : start + PARAGRAPHS_PER_POINT]


def _entry(title: str, text: str, block: Block) -> Claim | None:
    said = _sentences(text, [block])
    if not said:
        return None
    first = said[0]
    words = without_credits(first.words)
    if len(WORD.findall(words)) < FEWEST_WORDS_OF_PROSE and len(said) > 1:  # a label, and then what it means
        first = first._replace(end=said[1].end)
        words = without_credits(f"{first.words} {said[1].words}")
    if len(WORD.findall(words)) < FEWEST_WORDS:
        return None
    headings = _headings(title, block)
    around = _heading_cues([*headings[1:], plain(block.lead_in)[:60]])
    is_change = around > 0 or cues.has(words, cues.ADDS) or any(map(RELEASE.search, headings))
    phrasing = cues.weigh(words, cues.OF_SENTENCES) + around + (0 if is_change else DETAIL)
    start, end = _context([first, *(sentence for sentence in said if sentence.start >= first.end)], 0)
    key = fingerprint_of(words)
    return Claim(key, first.start, first.end, start, end, words, headings, True, phrasing, is_change)


def _point(title: str, text: str, paragraphs: Sequence[Block], fewest_words: int) -> Claim | None:
    """The sentence of these paragraphs that most reads as a proposal, and of equals the earliest."""
    said = _sentences(text, paragraphs)
    if not said:
        return None
    headings = _headings(title, said[0].block)
    topic = set(stems(topic_of(headings)))
    phrasings = {}
    fitness = {}
    for position, sentence in enumerate(said):
        if len(WORD.findall(sentence.words)) >= fewest_words:
            phrasings[position] = cues.weigh(sentence.words, cues.OF_SENTENCES) - _awkwardness(sentence.words)
            on_topic = len(topic.intersection(stems(sentence.words))) / max(1, len(topic))
            fitness[position] = phrasings[position] + on_topic - 0.12 * position
            if cues.has(sentence.words, cues.PROPOSES):  # what a paper proposes later only serves this
                break
    if not fitness:
        return None
    position = max(fitness, key=fitness.__getitem__)
    best = said[position]
    start, end = _context(said, position)
    phrasing = phrasings[position] + _heading_cues(headings[1:])
    words = without_credits(best.words)
    return Claim(fingerprint_of(words), best.start, best.end, start, end, words, headings, False, phrasing)


def _awkwardness(words: str) -> float:
    """A question, or a line that only introduces what follows, states little. Nor does a very short sentence."""
    is_short = words.count(" ") < FEWEST_WORDS_OF_PROSE
    return 1.5 * words.endswith("?") + 0.6 * words.endswith(":") + 0.5 * is_short


def _sentences(text: str, paragraphs: Sequence[Block]) -> list[Sentence]:
    found: list[Sentence] = []
    for block in paragraphs:
        for start, end in sentences(text, block.start, block.end):
            if end - start <= QUOTE_LENGTH and (words := plain(text[start:end])):
                found.append(Sentence(start, end, words, block))
            if len(found) == SENTENCES_READ:
                return found
    return found


def _context(said: Sequence[Sentence], position: int) -> tuple[int, int]:
    """The sentence with those around it that go on about the same thing, as far as they fit a quote."""
    stated = said[position]
    start = stated.start
    if position and cues.has(stated.words, cues.LEANS) and stated.end - said[position - 1].start <= QUOTE_LENGTH:
        start = said[position - 1].start
    end = stated.end
    terms = set(stems(stated.words))
    is_method = cues.has(stated.words, cues.PROPOSES)
    for sentence in said[position + 1 :]:
        goes_on = cues.has(sentence.words, cues.LEANS) or not terms.isdisjoint(stems(sentence.words))
        if is_method:
            goes_on = goes_on and not cues.has(sentence.words, cues.REPORTS_TRIALS)
            terms.update(stems(sentence.words))
        fits = sentence.end - start <= (METHOD_LENGTH if is_method else QUOTE_LENGTH)
        if not goes_on or not fits or sentence.block is not stated.block:
            break
        end = sentence.end
    return start, end


def _headings(title: str, block: Block) -> tuple[str, ...]:
    headings = [plain(heading) for heading in block.headings]
    return (title, *headings) if title and title not in headings[:1] else tuple(headings)


def _heading_cues(headings: Sequence[str]) -> float:
    """The worst of them if any is unfavourable, else the best."""
    weights = [cues.weigh(heading, cues.OF_HEADINGS) for heading in headings] or [0.0]
    return min(weights) if min(weights) < 0 else max(weights)


def fingerprint_of(words: str) -> str:
    """The same for the same words, whatever their case and punctuation."""
    return blake2b(" ".join(re.findall(r"\w+", words.lower())).encode(), digest_size=6).hexdigest()
