"""A module's public API: the names that it offers, each with the opening of its doc. The code is parsed, never run."""

import re
from collections.abc import Mapping

from graftwork.code import languages
from graftwork.code.facts import CALLABLE, CLASS
from graftwork.code.kinds import why_skipped
from graftwork.code.reading.extract import extract
from graftwork.code.reading.outline import Definition
from graftwork.pipeline.sources.repository.pieces import Piece

MODULE_LENGTH = 1200
"""A short module's share. A long one has more, up to LONGEST."""
LONGEST = 8000
SHARE_OF_SOURCE = 0.06
DOC_LENGTH = 300
FEWEST_WORDS = 5
NOT_OFFERED = re.compile(r"(?i)@(?:private|internal|deprecated|ignore)\b|@api private|^\W*(?:deprecated|internal)\b")
RESTRICTED = re.compile(r"^(?:\S+ ){0,3}?(?:private|protected|internal) ")
DETAILS = re.compile(r"(?s)(?:\n\s*\n|\n\s*(?:[@:]\w|Args:|Returns:|```)|^\s*@\w).*")


def of_module(path: str, text: str) -> list[Piece]:
    """Every piece stands at the line of its definition."""
    source = text.encode()
    if why_skipped(path, source):
        return []
    language = languages.language_name(path)
    definitions = {found.key: found for found in extract(languages.load(language), source).definitions}
    public = [found for found in definitions.values() if _is_public(found, definitions, language)]
    room = min(LONGEST, max(MODULE_LENGTH, SHARE_OF_SOURCE * len(source)))
    chosen = {}
    for definition in sorted(public, key=lambda found: (found.kind != CLASS, -len(found.doc))):
        summary = _summary(definition.doc)
        if len(summary.split()) >= FEWEST_WORDS and len(summary) <= room and definition.qualname not in chosen:
            chosen[definition.qualname] = Piece(definition.line, summary)
            room -= len(summary)
    pieces = []
    for name, piece in sorted(chosen.items(), key=lambda pair: pair[1].line):
        pieces += [Piece(piece.line, f"## `{name}`"), piece]
    return pieces


def _is_public(definition: Definition, definitions: Mapping[str, Definition], language: str) -> bool:
    if definition.kind not in (CLASS, *CALLABLE) or definition.is_test or NOT_OFFERED.search(definition.doc):
        return False
    parent = definitions.get(definition.parent)
    if parent and not (parent.kind == CLASS and _is_public(parent, definitions, language)):
        return False
    if language == "go":
        return all(name[:1].isupper() for name in definition.qualname.split("."))
    if language == "rust":
        return definition.signature.startswith("pub ")
    is_constructor = definition.name == "constructor" or (parent is not None and parent.name == definition.name)
    return not (is_constructor or definition.name.startswith(("_", "#")) or RESTRICTED.match(definition.signature))


def _summary(doc: str) -> str:
    """Its first paragraph, on one line."""
    words = " ".join(DETAILS.sub("", doc.strip()).split()).lstrip("#-*> ")
    if len(words) <= DOC_LENGTH:
        return words
    sentences, stop, _ = words[:DOC_LENGTH].rpartition(". ")
    return f"{sentences}." if stop else words[:DOC_LENGTH].rpartition(" ")[0]
