"""Word documents: headings, lists, tables, code, equations and notes, with tracked deletions left out."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.etree import _Element

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, layout
from graftwork.pipeline.sources.formats.archives import Archive
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.layout import Part

MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
CODE = re.compile(r"\b(code|verbatim|preformatted|macro|courier|consolas|menlo|monaco|mono)\b", re.I)
"""In the name of a style or a font."""
EQUATIONS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "limLow": "{e}_{lim} ",
    "limUpp": "{e}^{lim} ",
    "func": "{fName} {e}",
}
SEPARATORS = {"m": "; ", "eqArr": "; ", "mr": ", "}
NO_TITLE = re.compile(r"(?i)\s*(word document|document ?\d*|untitled.*|title|normal)?\s*")
NO_AUTHOR = re.compile(
    r"(?i)\s*((microsoft office|windows) user|user|admin\w*|author|unknown|python-docx|un-named)?\s*"
)


def main_part(archive: Archive) -> str:
    """Nothing if it is no Word document. Word on the web names the part `document2.xml`."""
    return min((name for name in archive.names if re.fullmatch(r"word/document\d*\.xml", name)), default="")


def read(archive: Archive) -> Text:
    main = main_part(archive)
    body = archive.xml(main)
    if not len(body):
        raise SourceError("it has no text")
    core = archive.xml("docProps/core.xml")
    relations = archive.xml(f"word/_rels/{main.removeprefix('word/')}.rels")
    document = _Document(archive.xml("word/styles.xml"))
    parts: list[Part] = []
    for story in body, archive.xml("word/footnotes.xml"), archive.xml("word/endnotes.xml"):
        etree.strip_elements(story, "{*}Fallback", "{*}moveFrom", "{*}tabs", "{*}del")
        parts += document.parts(story)
    parts = list(_with_code_joined(parts))
    text, places = layout.with_places(parts)

    stated_title = core.findtext("{*}title") or ""
    first_heading = next((part.text for part in parts[:3] if part.kind == "heading"), "")
    title = document.styled("title") or (first_heading if NO_TITLE.fullmatch(stated_title) else stated_title)
    authors = (document.styled("author", "; ") or core.findtext("{*}creator") or "").split(";")
    return Text(
        title,
        text,
        [author for author in authors if not NO_AUTHOR.fullmatch(author)],
        stamp_of(document.styled("date")) or stamp_of(core.findtext("{*}created")),
        places,
        [relation.get("Target", "") for relation in relations if relation.get("Type", "").endswith("/hyperlink")],
    )


class _Document:
    def __init__(self, styles: _Element) -> None:
        self.styles = {_value(style, "styleId"): style for style in styles.iter("{*}style")}
        self.opening: list[tuple[str, str]] = []
        """The style and text of the first paragraphs."""

    def styled(self, style: str, separator: str = " ") -> str:
        return separator.join(text for name, text in self.opening if name == style)

    def style_name(self, reference: _Element | None) -> str:
        """A style's id is in the writer's language; its name is always English."""
        style = self.styles.get(_value(reference))
        return _value(reference if style is None else style.find("{*}name")).lower()

    def parts(self, parent: _Element) -> Iterator[Part]:
        for element in parent.iterchildren("*"):
            if _name(element) == "tbl" and _is_data_table(element):
                yield from self.rows(element)
                continue
            if _name(element) == "p" and (part := self.paragraph(element)):
                yield part
            yield from self.parts(element)  # a paragraph in a text box lies inside another

    def rows(self, table: _Element) -> Iterator[Part]:
        for row in table.iter("{*}tr"):
            cells = [" ".join(map(self.text, cell.iter("{*}p"))) for cell in row.iter("{*}tc")]
            if any(cell.strip() for cell in cells):
                yield layout.row(cells, id(table))

    def paragraph(self, paragraph: _Element) -> Part | None:
        reference = paragraph.find("{*}pPr/{*}pStyle")
        style = self.style_name(reference)
        runs = list(self.runs(paragraph))
        depth = self.list_depth(paragraph, style)
        is_set_as_code = bool(runs) and all(is_code for is_code, _ in runs)
        if CODE.search(style) or (is_set_as_code and not depth):
            return Part("code", "".join(text for _, text in runs))
        if not (text := self.text(paragraph).strip()):
            return None
        if len(self.opening) < 12:
            self.opening.append((style, text))
        if level := self.heading_level(paragraph, style):
            return Part("heading", text, level=level)
        return Part("entry" if depth else "paragraph", text, depth)

    def heading_level(self, paragraph: _Element, style: str) -> int:
        if heading := re.fullmatch(r"title|heading ?([1-9])", style):
            return int(heading[1] or 1)
        outline = _value(self.setting(paragraph, "{*}pPr/{*}outlineLvl"))
        return int(outline) + 1 if re.fullmatch(r"[0-8]", outline) else 0

    def list_depth(self, paragraph: _Element, style: str) -> int:
        numbering = self.setting(paragraph, "{*}pPr/{*}numPr")
        if numbering is not None and _value(numbering.find("{*}numId")) == "0":  # numbering is turned off
            return 0
        level = _value(paragraph.find("{*}pPr/{*}numPr/{*}ilvl"))
        if level.isdecimal():
            return int(level[:2]) + 1
        if listed := re.fullmatch(r"list (?:bullet|number) ?([1-9])?", style):
            return int(listed[1] or 1)
        return 0 if numbering is None else 1

    def setting(self, paragraph: _Element, path: str) -> _Element | None:
        """The paragraph's own, else its style's."""
        own = paragraph.find(path)
        style = self.styles.get(_value(paragraph.find("{*}pPr/{*}pStyle")))
        return style.find(path) if own is None and style is not None else own

    def text(self, paragraph: _Element) -> str:
        pieces = []
        for is_code, runs in groupby(self.runs(paragraph), key=lambda run: run[0]):
            text = "".join(text for _, text in runs)
            pieces.append(layout.inline_code(text) if is_code else text)
        return "".join(pieces)

    def runs(self, parent: _Element) -> Iterator[tuple[bool, str]]:
        """Each run of text, and whether it is set as code."""
        before = ""
        for element in parent.iterchildren("*"):
            if _name(element) == "oMath":
                yield False, _equation(element)
            elif _name(element) != "r":
                yield from self.runs(element)
            elif text := _run_text(element, before):
                font = _value(element.find("{*}rPr/{*}rFonts"), "ascii")
                style = self.style_name(element.find("{*}rPr/{*}rStyle"))
                yield bool(CODE.search(f"{font} {style}")), text
                before = text


def _run_text(run: _Element, before: str) -> str:
    pieces = run.iterchildren("{*}t", *(f"{{*}}{mark}" for mark in MARKS))
    text = "".join(MARKS.get(_name(piece)) or piece.text or "" for piece in pieces)
    strike = run.find("{*}rPr/{*}strike")
    if text.strip() and strike is not None and _value(strike) not in ("0", "false"):
        return f"~~{text}~~"
    position = _value(run.find("{*}rPr/{*}vertAlign"))
    if position == "superscript":
        return layout.raised(text)
    return layout.lowered(text, before) if position == "subscript" else text


def _equation(element: _Element) -> str:
    """Office's notation for mathematics, on one line."""
    name = _name(element)
    if name == "t":
        return element.text or ""
    children = [(_name(child), _equation(child)) for child in element.iterchildren("*") if _name(child)[-2:] != "Pr"]
    terms = dict.fromkeys(("e", "num", "den", "sub", "sup", "lim", "fName", "deg"), "") | dict(children)
    if name in EQUATIONS:
        return EQUATIONS[name].format_map({key: layout.grouped(term) for key, term in terms.items()})
    if name == "rad":
        return f"({terms['e']})^(1/{terms['deg']})" if terms["deg"] else f"sqrt({terms['e']})"
    if name == "nary":
        return f"{_sign(element, 'chr', '∫')}{_limits(terms)} {terms['e']}"
    texts = [text for _, text in children]
    if name == "d":
        return _sign(element, "begChr", "(") + _sign(element, "sepChr", "|").join(texts) + _sign(element, "endChr", ")")
    if name in SEPARATORS:
        return SEPARATORS[name].join(texts)
    return layout.in_a_row([(text, child in EQUATIONS) for child, text in children])


def _limits(terms: dict[str, str]) -> str:
    lower = f"_{layout.grouped(terms['sub'])}" if terms["sub"] else ""
    upper = f"^{layout.grouped(terms['sup'])}" if terms["sup"] else ""
    return lower + upper


def _sign(element: _Element, name: str, default: str) -> str:
    stated = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
    return default if stated is None else _value(stated)


def _is_data_table(table: _Element) -> bool:
    """A table of one column is a frame around ordinary paragraphs."""
    is_nested = table.find(".//{*}tbl") is not None
    return not is_nested and len(table.findall(".//{*}tc")) > len(table.findall(".//{*}tr"))


def _with_code_joined(parts: list[Part]) -> Iterator[Part]:
    """Word keeps each line of code as a paragraph."""
    for is_code, run in groupby(parts, key=lambda part: part.kind == "code"):
        if not is_code:
            yield from run
        elif code := "\n".join(part.text for part in run).strip("\n"):
            yield Part("code", code)


def _name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: _Element | None, name: str = "val") -> str:
    attributes = {} if element is None else element.attrib
    return next((str(value) for key, value in attributes.items() if key.endswith("}" + name)), "")
