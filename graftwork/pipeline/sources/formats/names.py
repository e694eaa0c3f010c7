"""Authors' names, as files list them, and what a file's own name says."""

import re
from itertools import chain
from typing import Any, NamedTuple

from graftwork.pipeline.sources.formats.dates import stamp_of

LONGEST_LIST = 5000
DECORATIONS = [
    (re.compile(r"\[\[(?:[^\[\]|]*[|/])?([^\[\]|]*)\]\]"), r"\1"),  # [[a wiki's link]]
    (re.compile(r"\[([^\[\]]*)\]\([^()]*\)"), r"\1"),
    (re.compile(r"(?<!\S)[^\s@]+(?:@| at )\S+ \(([^()]+)\)"), r"\1"),  # an address (its owner)
    (re.compile(r"(?<=\S) *(?:<[^<>]*>|\([^()]*@[^()]*\))"), ""),
]
ONE_NAME = re.compile(r"[\w.'-]+( [\w.'-]+)?")
SEPARATOR = re.compile(r",? (?:and|&) |, ?")
DATED = re.compile(r"(\d{4}-\d\d-\d\d)[-_ ]+(.*[^\W\d].*)")
CITED = re.compile(r"(.{2,60}?) - ([12]\d{3}) - (.{4,})")
"""How Zotero and Mendeley name a paper."""
EXPORT_ID = re.compile(r" [0-9a-f]{32}$")
"""Notion ends each file's name with one."""


class FileName(NamedTuple):
    title: str
    published_at: str | None = None
    period: str = ""


def names_in(value: Any) -> list[str]:
    """Authors, given as text, as a record, or as a list of either."""
    if isinstance(value, list):
        members = [member for member in value if not isinstance(member, list)]
        return list(chain.from_iterable(map(names_in, members)))
    if isinstance(value, dict):
        name = _name_in_record(value)
        return [name] if name else []
    text = " ".join(str(value or "")[:LONGEST_LIST].split())
    if ONE_NAME.fullmatch(text):
        return [text]
    text = re.sub(r"(?<=>|\])(?:,| and) ", ";", text)  # an address or a link ends a name
    for pattern, replacement in DECORATIONS:
        text = pattern.sub(replacement, text)
    names = chain.from_iterable(map(_separated, text.split(";")))
    return [name.strip() for name in names if name.strip()]


def given_name_first(name: str) -> str:
    """`Example, Ida`, as a citation has it, in the order that everything else uses."""
    family, *rest = [part.strip() for part in name.split(",")]
    return " ".join([*rest[:1], family, *rest[1:]]).strip()


def said_by(stem: str) -> FileName:
    """What a file's name, without its suffix, says of the document."""
    stem = EXPORT_ID.sub("", stem)
    if (dated := DATED.fullmatch(stem)) and (stamp := stamp_of(dated[1])):
        return FileName(dated[2] if " " in dated[2] else dated[2].replace("-", " "), stamp)
    if cited := CITED.fullmatch(stem):
        return FileName(cited[3], period=cited[2])
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", stem)
    return FileName(stem, stamp_of(stem) if is_day else None)


def _separated(text: str) -> list[str]:
    """Commas and `and` part names only where each is a full one: `Example, Ida` and `Barnes & Noble` are one."""
    names = [name for name in SEPARATOR.split(text.strip()) if name.strip()]
    full = sum(" " in name.strip() for name in names)
    return names if full == len(names) or (len(names) > 2 and 2 * full > len(names)) else [text]


def _name_in_record(record: dict[str, Any]) -> str:
    whole = [record.get(key) for key in ("name", "literal", "display_name")]
    keys = "given", "firstName", "dropping-particle", "non-dropping-particle", "family", "lastName", "suffix"
    parts = [record.get(key) for key in keys]
    name = next((name for name in whole if name and isinstance(name, str)), "")
    return name or " ".join(part for part in parts if part and isinstance(part, str))
