"""The parts of a page of docs, or of a changelog, that say what the product can do."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby

from graftwork.classifiers.claims import cues
from graftwork.pipeline.sources.formats import front_matter
from graftwork.pipeline.sources.repository.pieces import Piece
from graftwork.text.blocks import Block, Heading, outline
from graftwork.text.markup import plain
from graftwork.text.sentences import sentences

PAGE_LENGTH = 5000
PARAGRAPH_LENGTH = 450
MOST_ADDITIONS = 120
FEWEST_WORDS = 5
NOT_PROSE = re.compile(r"(?:import|export) .*(?:from|=) |[:!]{2,}|:[\w-]+:\s|\.\. |\{[{%]|\{\w+\}|[>|]|\W*!\[")
LABELLED = re.compile(r"\*\*[^*]{3,60}\*\*")
TRAILING_CREDITS = re.compile(r"(?s)(?:\s+by @[\w-]+ in \S+|\s*\(?\[(?:#\d+|[0-9a-f]{7,40})\]\(http|\s+\(#\d+\)).*")


def of_page(text: str) -> list[Piece]:
    """Its title and description, and of each section the heading, the opening, and the entries that have a label."""
    pieces = []
    length = 0
    for piece in _outlined(text):
        length += len(plain(piece.text))
        if length > PAGE_LENGTH:
            break
        pieces.append(piece)
    return pieces


def _outlined(text: str) -> Iterator[Piece]:
    fields, body = front_matter.split(text)
    yield from _of_fields(text, fields)
    line_at = _line_finder(body, text.count("\n") - body.count("\n"))
    headings, blocks = outline(body)
    sections = {start: list(some) for start, some in groupby(blocks, lambda block: block.section_start)}
    if not headings or headings[0].start > 0:
        yield from _of_section(body, sections.get(0, []), line_at)
    for heading in headings:
        yield _heading(heading, line_at)
        yield from _of_section(body, sections.get(heading.start, []), line_at)


def of_changelog(text: str) -> list[Piece]:
    """The first entries that add something, each under its release."""
    line_at = _line_finder(text, 0)
    headings, blocks = outline(text)
    heading_at = {heading.start: heading for heading in headings}
    pieces = []
    for start, additions in groupby(_additions(text, blocks), lambda block: block.section_start):
        entries = list(additions)
        if heading := heading_at.get(start):
            pieces.append(Piece(line_at(heading.start), f"## {_release_of(entries[0])}"))
        for entry in entries:
            words = TRAILING_CREDITS.sub("", _opening(text, entry))
            pieces.append(Piece(line_at(entry.start), f"- {words}"))
    return pieces


def _additions(text: str, blocks: list[Block]) -> list[Block]:
    found = []
    for block in blocks:
        if block.kind != "entry":
            continue
        labels = [re.sub(r"^\W+", "", plain(label)) for label in (*block.headings[1:], block.lead_in[:40])]
        if any(cues.has(label, cues.HOUSEKEEPING) for label in labels):
            continue
        words = plain(text[block.start : block.end])
        is_addition = cues.has(words, cues.ADDS) or any(cues.has(label, cues.ANNOUNCES) for label in labels)
        if is_addition and not cues.has(words, cues.CHORES) and not cues.has(words, cues.FIXES):
            found.append(block)
            if len(found) == MOST_ADDITIONS:
                break
    return found


def _release_of(entry: Block) -> str:
    names = [plain(heading) for heading in entry.headings]
    return next((name for name in reversed(names) if re.search(r"\d\.\d|(?i:unreleased)", name)), names[-1])


def _of_fields(text: str, fields: dict[str, object]) -> list[Piece]:
    pieces = []
    for name, mark in ("title", "# "), ("description", ""):
        value = fields.get(name)
        if isinstance(value, str) and value.strip() and value.strip() in text:
            words = value.strip()
            pieces.append(Piece(text.count("\n", 0, text.index(words)) + 1, mark + words))
    return pieces


def _of_section(text: str, blocks: list[Block], line_at: Callable[[int], int]) -> Iterator[Piece]:
    has_opening = False
    for block in blocks:
        if block.kind == "entry" and LABELLED.match(text, block.start):
            yield Piece(line_at(block.start), f"- {_opening(text, block)}")
        elif block.kind == "paragraph" and not has_opening and _is_prose(text[block.start : block.end]):
            yield Piece(line_at(block.start), _opening(text, block))
            has_opening = True


def _is_prose(paragraph: str) -> bool:
    return not NOT_PROSE.match(paragraph) and len(plain(paragraph).split()) >= FEWEST_WORDS


def _opening(text: str, block: Block) -> str:
    """The block's first sentences."""
    ends = [end for _, end in sentences(text, block.start, min(block.end, block.start + 4 * PARAGRAPH_LENGTH))]
    fitting = [end for end in ends if len(plain(text[block.start : end])) <= PARAGRAPH_LENGTH]
    return text[block.start : max(fitting or ends[:1] or [block.end])]


def _heading(heading: Heading, line_at: Callable[[int], int]) -> Piece:
    return Piece(line_at(heading.start), f"{'#' * min(heading.level, 6)} {heading.name}")


def _line_finder(text: str, lines_before: int) -> Callable[[int], int]:
    breaks = [found.end() for found in re.finditer("\n", text)]
    return lambda offset: lines_before + bisect_right(breaks, offset) + 1
