"""An HTML tree as headings, paragraphs, list entries, table rows and code, in reading order."""

import re
import textwrap
from dataclasses import dataclass, field
from itertools import chain

from lxml import etree
from lxml.etree import _Element

from graftwork.pipeline.sources.formats import layout
from graftwork.pipeline.sources.formats.layout import Kind, Part

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
NOT_CONTENT = {"annotation", "annotation-xml", "head", "rp", "script", "select", "style", "svg", "template", "title"}
DECORATION = re.compile(r"\b(linenos?|line-?numbers?-rows|lnt?|gutter|katex-html)(?![\w-])")
"""Classes of the line numbers beside code, and of the second copy of a formula."""
PERMALINK = re.compile(r"[\s¶#§🔗\u200b]*")
CODE = ("code", "kbd", "samp", "tt")
LANGUAGE = re.compile(r"\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text|plain)([a-z][\w+#]*)")
FORMULAS = {"mfrac": "{}/{}", "msup": "{}^{}", "msub": "{}_{}", "msubsup": "{}_{}^{}", "mroot": "{}^(1/{})"}
SPACE = re.compile(r"\s+")
LONGEST_CELL = 1000


@dataclass
class Located:
    """A part, with what tells content from the furniture of a page."""

    part: Part
    element: _Element
    plain: str
    """Its text without the marks that were added."""
    links: list[_Element] = field(default_factory=list)


def parts_of(root: _Element) -> list[Located]:
    reader = _Reader(root)
    reader.block(root)
    return reader.found


class _Reader:
    """Gathers inline text until a block starts or ends. The parser nests 256 deep at most, so recursion is safe."""

    def __init__(self, root: _Element) -> None:
        self.found: list[Located] = []
        self.element = root
        self.depth = 0
        self.opens_entry = False
        self.pieces: list[str] = []
        self.plain: list[str] = []
        self.links: list[_Element] = []

    def block(self, element: _Element) -> None:
        self.end_paragraph()
        outer = self.element
        self.element = element
        if element.tag in ("pre", "code"):
            code = _code(element)
            self.add(Part("code", code, self.depth, language=_language(element)), code)
        elif element.tag in HEADINGS and element.find(".//p") is None:
            self.inside(element, flat=True)
            self.add(Part("heading", self.take_text(), level=HEADINGS[element.tag]))
        elif element.tag == "table" and (rows := _data_rows(element)):
            self.table(element, rows)
        elif element.tag == "li":
            self.entry(element)
        elif element.tag in ("ul", "ol") and outer.tag in ("ul", "ol"):  # editors nest a list beside its entry
            self.depth += 1
            self.inside(element)
            self.depth -= 1
        else:
            self.inside(element)
        self.end_paragraph()
        self.element = outer

    def entry(self, element: _Element) -> None:
        self.depth += 1
        self.opens_entry = True
        self.inside(element)
        self.end_paragraph()
        self.opens_entry = False
        self.depth -= 1

    def table(self, table: _Element, rows: list[list[_Element]]) -> None:
        for caption in table.iterchildren("caption"):
            self.block(caption)
        number = len(self.found) + 1
        for cells in rows:
            texts = []
            for cell in cells:
                self.inside(cell, flat=True)
                self.plain.append(" ")
                texts.append(self.take_text())
            if any(texts):
                self.add(layout.row(texts, number))

    def inside(self, parent: _Element, flat: bool = False) -> None:
        """With `flat`, blocks are only set apart by a space, as in a heading or a cell."""
        self.write(parent.text)
        for element in parent:
            if _is_content(element):
                self.child(element, flat)
            self.write(element.tail)

    def child(self, element: _Element, flat: bool) -> None:
        tag = element.tag
        is_block = tag in BLOCKS or (tag == "code" and element.find(".//br") is not None)
        if is_block and not flat:
            self.block(element)
        elif is_block:
            self.write(" ")
            self.inside(element, flat)
            self.write(" ")
        elif tag == "br":
            self.line_break(flat)
        elif marked := self.marked(element):
            self.pieces.append(marked)
            self.plain.extend(element.itertext())
            self.links.extend(element.iter("a"))
        else:
            if tag == "a":
                self.links.append(element)
            self.inside(element, flat)

    def marked(self, element: _Element) -> str:
        """The text of an inline element whose tag carries meaning; nothing for any other."""
        if element.tag == "math":
            return element.get("alttext") or _formula(element)
        if element.tag not in (*CODE, "sup", "sub", "del", "s", "strike") or element.find(".//pre") is not None:
            return ""
        text = SPACE.sub(" ", "".join(element.itertext()))
        if not text.strip():
            return ""
        if element.tag in CODE:
            return layout.inline_code(text)
        if element.tag == "sub":
            return layout.lowered(text, self.pieces[-1] if self.pieces else "")
        if element.tag != "sup":
            return f"~~{text}~~"
        is_footnote = text.isdecimal() and (element.find(".//a") is not None or element.getparent().tag == "a")
        return f"[{text}]" if is_footnote else layout.raised(text)

    def line_break(self, flat: bool) -> None:
        while self.pieces and self.pieces[-1] == " ":
            self.pieces.pop()
        if not flat and self.pieces and self.pieces[-1] == "\n":
            self.end_paragraph()
        else:
            self.pieces.append("\n")
            self.plain.append("\n")

    def write(self, text: str | None) -> None:
        if text:
            self.pieces.append(SPACE.sub(" ", text))
            self.plain.append(text)

    def take_text(self) -> str:
        lines = "".join(self.pieces).split("\n")
        self.pieces = []
        return "\n".join(" ".join(line.split()) for line in lines).strip()

    def end_paragraph(self) -> None:
        if self.pieces:
            kind: Kind = "entry" if self.opens_entry else "paragraph"
            self.add(Part(kind, self.take_text(), self.depth))

    def add(self, part: Part, plain: str = "") -> None:
        if part.text.strip("\u200b\u200c\u034f\ufeff \n"):
            self.found.append(Located(part, self.element, plain or "".join(self.plain), self.links))
            self.opens_entry = False
        self.plain = []
        self.links = []


def _is_content(element: _Element) -> bool:
    if not isinstance(element.tag, str) or element.tag in NOT_CONTENT:
        return False
    if element.tag == "a" and element.get("href", "").startswith("#"):
        return not PERMALINK.fullmatch("".join(element.itertext()))
    return element.tag not in ("span", "td") or not DECORATION.search(element.get("class", ""))


def _data_rows(table: _Element) -> list[list[_Element]]:
    """The cells of each row. Nothing if the table only lays out a page, a mail or a listing."""
    if table.get("role") == "presentation" or next(table.iterdescendants("table", "pre", "h1", "h2"), None) is not None:
        return []
    rows = [list(row.iterchildren("td", "th")) for row in table.iter("tr")]
    cells = list(chain.from_iterable(rows))
    lengths = [_length(cell) for cell in cells]
    captions = table.findall("caption")
    has_loose_text = _length(table) > sum(lengths) + sum(map(_length, captions))
    if has_loose_text or len(cells) <= len(rows) or (max(lengths) > LONGEST_CELL and table.find(".//th") is None):
        return []
    return rows


def _length(element: _Element) -> int:
    return len(SPACE.sub("", "".join(element.itertext())))


def _code(pre: _Element) -> str:
    """Highlighters end a line with a newline, a `br` or a block of its own, and sometimes with two of these."""
    pieces = ["\n"]
    line_is_due = False
    walk = etree.iterwalk(pre, events=("start", "end", "comment"))
    for event, element in walk:
        text = element.text if event == "start" else element.tail
        if event == "start" and (element.tag == "button" or not _is_content(element)):
            walk.skip_subtree()
            continue
        if event == "end" and element is pre:
            break
        if event == "start" and element.tag == "br":
            text = "\n"
        line_is_due |= element.tag in BLOCKS
        if text:
            if line_is_due and not pieces[-1].endswith("\n") and not text.startswith("\n"):
                pieces.append("\n")
            pieces.append(text)
            line_is_due = False
    code = "".join(pieces).replace("\r\n", "\n").replace("\xa0", " ")
    return textwrap.dedent(code).strip("\n").rstrip()


def _language(pre: _Element) -> str:
    classes = pre.xpath("(code | . | .. | ../..)/@class")
    named = LANGUAGE.search(" ".join(classes))
    return named[1] if named else ""


def _formula(element: _Element) -> str:
    """MathML on one line."""
    children = [child for child in element if _is_content(child)]
    terms = [_formula(child) for child in children]
    pattern = FORMULAS.get(str(element.tag), "")
    if pattern and pattern.count("{}") == len(terms):
        return pattern.format(*map(layout.grouped, terms))
    stacked = [child.tag in FORMULAS for child in children]
    text = (element.text or "").strip() + layout.in_a_row(list(zip(terms, stacked, strict=True)))
    return f"sqrt({text})" if element.tag == "msqrt" else text
