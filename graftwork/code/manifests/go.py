"""go.mod, which since Go 1.17 names the selected version of every module that the build needs."""

from collections import defaultdict
from typing import NamedTuple

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, runtime_entry


class Directive(NamedTuple):
    words: list[str]
    comment: str
    line: int


def go_mod(text: str) -> Declaration:
    directives = _directives(text)
    entries = []
    for words, comment, line in directives["require"]:
        module, version = words
        entry = Entry(module, version, version, line, direct=not comment.startswith("indirect"))
        entries.append(_replaced(entry, directives["replace"]))
    name = directives["module"][0].words[0] if directives["module"] else ""
    return Declaration("go", entries + _runtime(directives), name)


def _directives(text: str) -> defaultdict[str, list[Directive]]:
    """The directives by their verb, with blocks unfolded."""
    found = defaultdict(list)
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").replace(")", " ) ").split()]
        if ")" in words:
            block = []
        elif "(" in words:
            block = words[:1]
        elif words:
            verb, *rest = block + words
            found[verb].append(Directive(rest, comment.strip(), number))
    return found


def _replaced(entry: Entry, replacements: list[Directive]) -> Entry:
    """A replacement of one version comes before a replacement of all."""
    for replaced in ([entry.name, entry.version, "=>"], [entry.name, "=>"]):
        for words, _, line in replacements:
            if words[: len(replaced)] != replaced:
                continue
            target, *version = words[len(replaced) :]
            if not version:
                return entry._replace(version="", origin=origins.PATH)
            alias = entry.name if target != entry.name else ""
            return entry._replace(name=target, version=version[0], line=line, alias=alias)
    return entry


def _runtime(directives: defaultdict[str, list[Directive]]) -> list[Entry]:
    """`go` names the oldest release that may build the module, and `toolchain` the one that does."""
    if not directives["go"]:
        return []
    oldest = directives["go"][0]
    requirement = f">={oldest.words[0]}"
    for words, _, line in directives["toolchain"]:
        if words[0].startswith("go1"):
            return runtime_entry("go", requirement, line, words[0].removeprefix("go").partition("-")[0])
    return runtime_entry("go", requirement, oldest.line)
