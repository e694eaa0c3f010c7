"""A document's parts, and the Markdown that every format is stored as. Claims are cut from it by its structure."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from graftwork.pipeline.sources.formats import LONGEST_PLACE, from_the_start
from graftwork.text.fences import backticks_for, fenced

Kind = Literal["heading", "paragraph", "entry", "row", "code"]
DEEPEST_LIST = 10


@dataclass
class Part:
    kind: Kind
    text: str
    depth: int = 0
    """How many lists it lies in."""
    level: int = 1
    """Of a heading."""
    language: str = ""
    """Of code."""
    table: int = 0
    """Of a row: a number that the rows of one table share."""
    columns: int = 0


def row(cells: Sequence[str], table: int) -> Part:
    flat = [" ".join(cell.split()).replace("|", "\\|") for cell in cells]
    return Part("row", f"| {' | '.join(flat)} |", table=table, columns=len(cells))


def inline_code(code: str) -> str:
    """The code in backticks. Space at its ends stays outside them."""
    inner = code.strip()
    if not inner:
        return code
    marks = backticks_for(inner)
    padding = " " if "`" in (inner[0], inner[-1]) else ""
    return code.replace(inner, f"{marks}{padding}{inner}{padding}{marks}", 1)


def raised(text: str) -> str:
    """A superscript, written so that 10 to the 6th does not read as 106."""
    if re.fullmatch(r"\s*(st|nd|rd|th|er|e|TM|\[.*\]|\W*)\s*", text):
        return text
    return f"^{grouped(text)}"


def lowered(text: str, before: str) -> str:
    """A subscript. The digits of a name, as in CO2, stay part of the word."""
    if not text.strip() or (text.isdecimal() and not before[-1:].isdecimal()):
        return text
    return f"_{grouped(text)}"


def grouped(term: str) -> str:
    """One side of a fraction, or an exponent: in brackets unless it is a single number or name."""
    term = term.strip()
    return term if re.fullmatch(r"[-−]?(\d+(\.\d+)?|[^\W\d]+)|.?|\([^()]*\)", term) else f"({term})"


def in_a_row(terms: Sequence[tuple[str, bool]]) -> str:
    """The terms of a formula, each with whether it is stacked, as a fraction is. 2½ must not read as 21/2."""
    pieces = [""]
    was_stacked = False
    for term, is_stacked in terms:
        if (is_stacked or was_stacked) and pieces[-1][-1:].isalnum() and term[:1].isalnum():
            pieces.append(" ")
        pieces.append(term)
        was_stacked = is_stacked
    return "".join(pieces)


def markdown_of(parts: Iterable[Part]) -> str:
    return "".join(gap + text for _, gap, text in _laid_out(parts))


def with_places(parts: Iterable[Part]) -> tuple[str, list[tuple[int, str]]]:
    """The Markdown, and where each heading starts in it."""
    pieces = []
    places = []
    length = 0
    for part, gap, text in _laid_out(parts):
        if part.kind == "heading":
            places.append((length + len(gap), text.lstrip("# ")[:LONGEST_PLACE]))
        pieces.append(gap + text)
        length += len(gap) + len(text)
    return "".join(pieces), from_the_start(places)


def _laid_out(parts: Iterable[Part]) -> Iterator[tuple[Part, str, str]]:
    """Each part, the line breaks before it, and its Markdown."""
    previous: Part | None = None
    depth = 0
    for part in parts:
        # A list whose outer entries were left out must not be indented so far that it reads as code.
        depth = min(part.depth, depth + (part.kind == "entry"), DEEPEST_LIST)
        text = _written(part, depth)
        if previous and _belong_together(previous, part):
            yield part, "\n", text
        else:
            rule = "\n|" + " --- |" * part.columns if part.kind == "row" else ""
            yield part, "\n\n" if previous else "", text + rule
        previous = part


def _belong_together(first: Part, second: Part) -> bool:
    return first.kind == second.kind and first.kind in ("entry", "row") and first.table == second.table


def _written(part: Part, depth: int) -> str:
    if part.kind == "heading":
        return f"{'#' * min(part.level, 6)} {' '.join(part.text.split())}"
    if part.kind == "row":
        return part.text
    indent = "  " * depth
    text = fenced(part.text, part.language) if part.kind == "code" else part.text
    first_indent = f"{indent[2:]}- " if part.kind == "entry" else indent
    return first_indent + re.sub(r"\n(?=.)", f"\n{indent}", text)
