"""Scans a text into its paragraphs, list entries, table rows and code, each with its exact place and its headings.

Stored text may be Markdown, reStructuredText or plain, and does not say which, so one scanner reads them all.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from graftwork.text.fences import OPENING, opening_mark

Kind = Literal["paragraph", "entry", "row", "code"]

HASHED_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
ADORNMENT = re.compile(r"([=\-~^\"'#*+_])\1{2,}")
BULLET = re.compile(r"(?:[-*+•●▪]|\d{1,3}[.)]|#\.)[ \t]+(?=\S)")
COLUMNS_BORDER = re.compile(r"=+(?: +=+)+")
TABLE_RULE = re.compile(r"[|+][-=:+| ]{3,}")
DIRECTIVE = re.compile(r"\.\. +([\w:-]+)::")
LITERAL_DIRECTIVES = re.compile(
    r"code|sourcecode|.*include|doctest|test.*|image|figure|toctree|raw|math|index|contents"
)
NO_CONTENT = re.compile(r"\.\.(?: |$)|\[[^\]]+\]: +\S+$|:::\S*$|</?\w[^>]*>$")
"""Labels, link definitions and tags that stand alone."""
PROSE = re.compile(r"(?:[A-Za-z][a-z]*,? ){4}|[-*+] ")
LONGEST_HEADING = 200
LONGEST_LEAD_IN = 600
CODE_INDENT = 4


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    """`text[start:end]` is the block, without an entry's bullet."""
    kind: Kind
    headings: tuple[str, ...]
    """Outermost first."""
    lead_in: str
    """The entry that it is nested in, the paragraph that introduces its list, or its table's header."""
    section_start: int = 0
    """Where the nearest heading starts."""


class Heading(NamedTuple):
    start: int
    level: int
    name: str


class Line(NamedTuple):
    start: int
    end: int
    """`start` and `end` leave out the space around the line's words."""
    indent: int
    words: str


def blocks(text: str) -> list[Block]:
    return _Scanner(text).scan()


def outline(text: str) -> tuple[list[Heading], list[Block]]:
    """The headings, even those with nothing under them, and the blocks."""
    scanner = _Scanner(text)
    found = scanner.scan()
    return scanner.all_headings, found


def _lines(text: str) -> list[Line]:
    lines = []
    offset = 0
    for raw in text.split("\n"):
        words = raw.strip()
        margin = len(raw) - len(raw.lstrip())
        indent = len(raw[:margin].expandtabs(CODE_INDENT))
        lines.append(Line(offset + margin, offset + margin + len(words), indent, words))
        offset += len(raw) + 1
    return lines


def _without_closing_marks(heading: str) -> str:
    """They stand apart from the last word, unlike that of `C#`."""
    name = heading.rstrip("#")
    return name.rstrip() if not name or name[-1].isspace() else heading


class _Scanner:
    """Each `_read` method takes the position of a block's first line, and returns the position after its last."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = _lines(text)
        self.found: list[Block] = []
        self.headings: list[tuple[int, str]] = []
        self.all_headings: list[Heading] = []
        self.section_start = 0
        self.underlines = ["=", "-"] if re.search(r"(?m)^#{1,6} \S", text) else []
        """The characters that underline headings, by level."""
        self.open_entries: list[tuple[int, str]] = []
        """The indent and text of each entry that a deeper line would belong to."""
        self.introduction = ""

    def scan(self) -> list[Block]:
        position = 0
        while position < len(self.lines):
            position = self._read(position) if self.lines[position].words else position + 1
        return self.found

    def _read(self, position: int) -> int:
        line = self.lines[position]
        while self.open_entries and self.open_entries[-1][0] >= line.indent:
            self.open_entries.pop()
        if mark := opening_mark(line.words, self._words(position + 2)):
            return self._read_fenced(position, mark)
        if line.words.startswith("<!--"):
            return self._after(position, lambda words: "-->" in words)
        if after_heading := self._read_heading(position):
            return after_heading
        if line.words[0] in "|+=" and (after_table := self._read_table(position)):
            return after_table
        if bullet := BULLET.match(line.words):
            return self._read_entry(position, bullet.end())
        if self._is_literal(position):
            return self._read_literal(position)
        is_directive = DIRECTIVE.match(line.words)
        if ADORNMENT.fullmatch(line.words) or (NO_CONTENT.match(line.words) and not is_directive):
            return position + 1
        return self._read_paragraph(position)

    def _read_fenced(self, position: int, mark: str) -> int:
        after = self._after(position + 1, lambda words: words.startswith(mark))
        self._add("code", self.lines[position].start, after)
        return after

    def _read_heading(self, position: int) -> int | None:
        line = self.lines[position]
        if line.indent < CODE_INDENT and (hashed := HASHED_HEADING.fullmatch(line.words)):
            self._open_section(len(hashed[1]), _without_closing_marks(hashed[2]), line.start)
            return position + 1
        below = self._words(position + 1)
        if len(line.words) > LONGEST_HEADING or not ADORNMENT.fullmatch(below) or ADORNMENT.fullmatch(line.words):
            return None
        if BULLET.match(line.words) and len(below) < len(line.words):
            return None
        has_overline = position > 0 and self._words(position - 1) == below
        style = below[0] * (1 + has_overline)
        if style not in self.underlines:
            self.underlines.append(style)
        self._open_section(self.underlines.index(style) + 1, line.words, line.start)
        return position + 2

    def _open_section(self, level: int, name: str, start: int) -> None:
        self.headings = [heading for heading in self.headings if heading[0] < level]
        self.headings.append((level, name[:LONGEST_HEADING]))
        self.all_headings.append(Heading(start, level, name[:LONGEST_HEADING]))
        self.section_start = start
        self.open_entries = []
        self.introduction = ""

    def _read_table(self, position: int) -> int | None:
        first = self.lines[position].words
        if not (first.startswith("|") or TABLE_RULE.fullmatch(first) or COLUMNS_BORDER.fullmatch(first)):
            return None
        header = ""
        while words := self._words(position):
            line = self.lines[position]
            position += 1
            if TABLE_RULE.fullmatch(words) or COLUMNS_BORDER.fullmatch(words):
                continue
            if header:
                self._add("row", line.start, position, header)
            else:
                header = f"{self._lead_in()}\n{words}".strip()
        return position

    def _read_entry(self, position: int, bullet_length: int) -> int:
        line = self.lines[position]
        after = self._end_of_paragraph(position)
        words = self._add("entry", line.start + bullet_length, after, self._lead_in())
        self.open_entries.append((line.indent, words[:LONGEST_LEAD_IN]))
        return after

    def _is_literal(self, position: int) -> bool:
        line = self.lines[position]
        if directive := DIRECTIVE.match(line.words):
            return bool(LITERAL_DIRECTIVES.match(directive[1]))
        if line.words.startswith(">>> "):
            return True
        margin = self.open_entries[-1][0] + 2 if self.open_entries else 0
        if line.indent > margin and self.found and self.found[-1].kind != "code":
            last = self.found[-1]
            before = self.text[last.start : last.end]
            if before.endswith("::") and not DIRECTIVE.match(before):
                return True
        return line.indent >= margin + CODE_INDENT and not PROSE.search(line.words)

    def _read_literal(self, position: int) -> int:
        first = self.lines[position]
        after = position + 1
        if first.words.startswith(">>> "):
            while self._words(after):
                after += 1
        else:
            least_indent = first.indent + bool(DIRECTIVE.match(first.words))
            for later in range(position + 1, len(self.lines)):
                line = self.lines[later]
                if line.words and line.indent < least_indent:
                    break
                if line.words:
                    after = later + 1
        self._add("code", first.start, after)
        return after

    def _read_paragraph(self, position: int) -> int:
        after = self._end_of_paragraph(position)
        parent = self.open_entries[-1][1] if self.open_entries else ""
        words = self._add("paragraph", self.lines[position].start, after, parent)
        if not parent:
            introduces = words.rstrip("*_").endswith(":") or words.count(" ") < 6
            self.introduction = words[-LONGEST_LEAD_IN:] if introduces else ""
        return after

    def _end_of_paragraph(self, position: int) -> int:
        position += 1
        while words := self._words(position):
            if BULLET.match(words) or HASHED_HEADING.match(words) or OPENING.fullmatch(words):
                break
            if words.startswith(("|", "<!--", ".. ", ":::")) or ADORNMENT.fullmatch(words):
                break
            position += 1
        return position

    def _lead_in(self) -> str:
        return self.open_entries[-1][1] if self.open_entries else self.introduction

    def _add(self, kind: Kind, start: int, after: int, lead_in: str = "") -> str:
        end = self.lines[after - 1].end
        headings = tuple(name for _, name in self.headings)
        self.found.append(Block(start, end, kind, headings, lead_in, self.section_start))
        return self.text[start:end]

    def _words(self, position: int) -> str:
        return self.lines[position].words if position < len(self.lines) else ""

    def _after(self, position: int, is_last: Callable[[str], bool]) -> int:
        for later in range(position, len(self.lines)):
            if is_last(self.lines[later].words):
                return later + 1
        return len(self.lines)
