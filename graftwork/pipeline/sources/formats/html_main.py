"""Which parts of a page are its content.

Trafilatura finds the main text well, but flattens code, and drops lists and headings that hold many links. So its
text only chooses among the page's own parts, and structure that it dropped from between them is put back.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from lxml.etree import _Element

from graftwork.pipeline.sources.formats.html_parts import Located, parts_of
from graftwork.text.words import WORD

RUN = 16
"""Texts are compared by runs of this many letters, since the two readings may put spaces in different places."""
ENOUGH_FOUND = 0.6
RELEASE_NOTES = re.compile(
    r"(?i)\b(change ?log|release (notes|history)|releases|what.s new|(upgrade|migration) guide)\b"
)
RELEASE = re.compile(r"\W*(\S+ )?v?\d+\.\d+(?!\S* [Dd]oc)")
CHANGES = re.compile(
    r"(?i)(version |release |v)?\d+\.\d+\.\d+\b.{0,30}|added|changed|deprecat(ed|ions)|removed|fixed|bug ?fixes"
    r"|breaking changes|new features"
)
CALLOUT = re.compile(r"admonition|callout|caution|danger|note|tip|warning")
FURNITURE_TAGS = {"nav", "aside", "footer", "form", "button", "dialog", "noscript"}
FURNITURE = re.compile(
    r"(?i)(?<![a-z])(nav(bar|igation)?|menu|(sphinx)?sidebar|toc|breadcrumbs?|footer|share|sharing|social|related"
    r"|comments?|pagination|promo|newsletter|tags|ads?|banner|complementary|contentinfo)(?![a-z])"
)


def content_of(tree: _Element, main_text: str) -> list[Located]:
    """The parts to keep. Nothing if the main text is not in the page's elements, but in its data or scripts."""
    parts = parts_of(tree)
    chosen = _matching(parts, main_text)
    found = sum(len(_letters(parts[number].plain)) for number in chosen)
    if not chosen or found < ENOUGH_FOUND * len(_letters(main_text)):
        return []
    anchors = [parts[number].element for number in chosen]
    furniture = _Furniture(anchors)
    if _is_release_notes(tree, parts):
        return _whole_notes(parts, anchors, furniture)
    chosen |= _dropped_structure(parts, chosen, furniture)
    return [parts[number] for number in sorted(chosen)]


def _whole_notes(parts: Sequence[Located], anchors: Sequence[_Element], furniture: "_Furniture") -> list[Located]:
    """Everything in the element that holds the main text and the heading of each release."""
    candidates = [one for one in parts if not furniture.holds(one.element)]
    releases = [one.element for one in candidates if one.part.kind == "heading" and RELEASE.match(one.plain)]
    held = [element for element in (*anchors, *releases) if not furniture.holds(element)]
    inside = set(_common_ancestor(held or anchors).iter())
    return [one for one in candidates if one.element in inside]


def _letters(text: str) -> str:
    return "".join(WORD.findall(text))


def _matching(parts: Sequence[Located], main_text: str) -> set[int]:
    """The numbers of the parts whose words are in the main text. Each of its lines and runs vouches for one part."""
    whole = _letters(main_text)
    lines = Counter(filter(None, map(_letters, main_text.split("\n"))))
    runs = Counter(whole[start : start + RUN] for start in _word_starts(main_text))
    keys = [_letters(one.plain) for one in parts]
    chosen = set()
    # Exact lines go first, so that a teaser or a pull quote cannot use up the words of the paragraph that it repeats.
    for number in sorted(range(len(parts)), key=lambda number: not lines[keys[number]]):
        key = keys[number]
        own = [key[start : start + RUN] for start in _word_starts(parts[number].plain) if start + RUN <= len(key)]
        if len(own) > 2 and sum(runs[run] > 0 for run in own) > 0.6 * len(own):
            chosen.add(number)
            runs.subtract(own)
            lines[key] -= 1
    return chosen | _short_matches(keys, chosen, lines)


def _short_matches(keys: Sequence[str], chosen: set[int], lines: Counter[str]) -> set[int]:
    """A short text, such as "Home", counts only as a whole line, and only beside or between longer ones."""
    first = min(chosen, default=0)
    last = max(chosen, default=len(keys))
    while first > 0 and lines[keys[first - 1]] > 0:
        first -= 1
    while last + 1 < len(keys) and lines[keys[last + 1]] > 0:
        last += 1
    matches = set()
    for number, key in enumerate(keys):
        if number not in chosen and lines[key] > 0 and (first <= number <= last or len(key) > RUN):
            matches.add(number)
            lines[key] -= 1
    return matches


def _word_starts(text: str) -> list[int]:
    """Where each word starts among the text's letters."""
    return [0, *accumulate(map(len, WORD.findall(text)))]


def _is_release_notes(tree: _Element, parts: Sequence[Located]) -> bool:
    headings = [one.plain for one in parts if one.part.kind == "heading"]
    titles = [tree.findtext(".//title") or "", *headings[:2]]
    if any(RELEASE_NOTES.search(title) for title in titles) and len(headings) > 2:
        return True
    return sum(bool(CHANGES.fullmatch(heading.strip())) for heading in headings) > 1


def _dropped_structure(parts: Sequence[Located], chosen: set[int], furniture: "_Furniture") -> set[int]:
    """Code, and the lists, rows and headings that stand beside the main text's own paragraphs."""
    homes = {_home(parts[number].element) for number in chosen}
    restored: set[int] = set()
    last = max(chosen)
    while last + 1 < len(parts) and parts[last + 1].part.kind == "code":
        last += 1
    for number in range(last, min(chosen), -1):
        one = parts[number]
        if number in chosen or furniture.holds(one.element):
            continue
        if one.part.kind == "heading":
            is_wanted = (number + 1 in chosen or number + 1 in restored) and not _is_mostly_links(one)
        elif one.part.kind == "code" or "`" in one.part.text:
            is_wanted = True
        else:
            is_wanted = one.part.kind != "paragraph" and _home(one.element) in homes and not _is_mostly_links(one)
        if is_wanted:
            restored.add(number)
    return restored


def _home(element: _Element) -> _Element:
    """The section or division that a part, or its list, stands in."""
    while element.tag in ("p", "li", "ul", "ol", "table") and element.getparent() is not None:
        element = element.getparent()
    return element


def _is_mostly_links(one: Located) -> bool:
    if next(one.element.iterancestors("a"), None) is not None:
        return True
    linked = sum(len(_letters("".join(link.itertext()))) for link in one.links)
    return "`" not in one.part.text and linked > 0.8 * len(_letters(one.plain))


def _common_ancestor(elements: Sequence[_Element]) -> _Element:
    line = [elements[0], *elements[0].iterancestors()]
    heights = {element: height for height, element in enumerate(line)}
    highest = 0
    for element in elements:
        while element not in heights:
            element = element.getparent()
        highest = max(highest, heights[element])
    return line[highest]


class _Furniture:
    """Menus, sidebars and the like. An element that holds much of the main text is none, whatever it is called."""

    def __init__(self, content: Sequence[_Element]) -> None:
        held = Counter(content)
        for element in content:
            held.update(element.iterancestors())
        self.known = {element: False for element, count in held.items() if 2 * count > len(content)}

    def holds(self, element: _Element | None) -> bool:
        if element is None:
            return False
        if element not in self.known:
            names = f"{element.get('class', '')} {element.get('role', '')}"
            is_named_so = FURNITURE.search(names) or element.get("id") in ("sidebar", "footer", "toc")
            is_one = bool(is_named_so) or (element.tag in FURNITURE_TAGS and not CALLOUT.search(names))
            self.known[element] = is_one or self.holds(element.getparent())
        return self.known[element]
