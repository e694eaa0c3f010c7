"""From the text of a SKILL.md to its front matter and its steps, each with its line. No I/O."""

import re
from collections.abc import Sequence
from textwrap import dedent
from typing import Any, NamedTuple

import orjson

from graftwork.errors import SourceError, UsageError
from graftwork.pipeline.sources.formats import front_matter
from graftwork.pipeline.sources.formats.data import load_yaml
from graftwork.text.fences import fenced_lines

STEP_HEADING = re.compile(
    r" {0,3}(?P<level>#{2,6})[ \t]+\**step[ \t]+(?P<number>\d{1,6}(?:\.\d{1,3}|[a-z])?)\b(?P<title>.*)", re.I
)
NUMBERED_ITEM = re.compile(r" ?(?P<number>\d{1,6})[.)][ \t]+(?:\*\*|__)(?P<title>.+?)(?:\*\*|__)(?P<rest>.*)")
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
MARK = re.compile(r"\[(skill|depends[_ -]on)[ \t]*:([^\[\]\n]*)\]", re.I)


class Line(NamedTuple):
    number: int
    text: str
    fenced: bool


class Mark(NamedTuple):
    value: str
    line: int


class Draft(NamedTuple):
    line: int
    number: str
    title: str
    body: str
    skill: str
    depends_on: Mark | None


def parse(text: str) -> tuple[dict[str, Any], list[Draft]]:
    front = front_matter.FENCED.match(text) if text.startswith("---") else None
    head = front[0] if front else ""
    lines = _lines(text[len(head) :], head.count("\n") + 1)
    if not any(line.text.strip() for line in lines):
        raise UsageError("it has no steps and no text")
    drafts = _steps(lines, STEP_HEADING) or _steps(lines, NUMBERED_ITEM) or [_draft(lines[0].number, "1", "", lines)]
    return mapping(front[2] or "", 2) if front else {}, drafts


def mapping(text: str, first_line: int = 1) -> dict[str, Any]:
    """A YAML or JSON object, as JSON values."""
    try:
        loaded = load_yaml("\n" * (first_line - 1) + text, as_written=False)
        value = orjson.loads(orjson.dumps(loaded, str, orjson.OPT_NON_STR_KEYS))
    except (SourceError, orjson.JSONEncodeError) as error:
        raise UsageError(str(error)) from error
    if not isinstance(value, dict | None):
        raise UsageError(f"line {first_line}: this should be names with values")
    return value or {}


def _lines(text: str, first: int) -> list[Line]:
    fenced = fenced_lines(text)
    return [Line(first + index, line, index in fenced) for index, line in enumerate(text.split("\n"))]


def _steps(lines: Sequence[Line], start: re.Pattern[str]) -> list[Draft]:
    """A step runs to the next one, or to a heading that is not below its own."""
    found: list[tuple[Line, re.Match[str], list[Line]]] = []
    level = 0
    for line in lines:
        if not line.fenced and (match := start.match(line.text)):
            rest = match.groupdict().get("rest", "").lstrip(" :-–—")
            found.append((line, match, [line._replace(text=rest)]))
            level = len(match.groupdict().get("level", "######"))
        elif not line.fenced and (heading := HEADING.match(line.text)) and len(heading[1]) <= level:
            level = 0
        elif level:
            found[-1][2].append(line)
    return [_draft(line.number, match["number"], match["title"], body) for line, match, body in found]


def _draft(at: int, number: str, title: str, body: Sequence[Line]) -> Draft:
    marks: dict[str, Mark] = {}
    for line in [Line(at, title, False), *body]:
        if line.fenced:
            continue
        for kind, value in MARK.findall(line.text):
            name = "skill" if kind.lower() == "skill" else "depends_on"
            marks.setdefault(name, Mark(value.strip(" \t`"), line.number))
    first, *rest = [line.text if line.fenced else MARK.sub("", line.text).rstrip() for line in body]
    text = (first.strip() + "\n" + dedent("\n".join(rest))).strip()
    skill = marks["skill"].value if "skill" in marks else ""
    return Draft(at, number.lower(), MARK.sub("", title).strip(" \t:.-–—*#`"), text, skill, marks.get("depends_on"))
