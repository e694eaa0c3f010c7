"""Python's requirement lines (PEP 508), and pip's files of them."""

import re
from collections import defaultdict

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, python_name

REQUIREMENT = re.compile(
    r"\s*(?P<name>[A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*"
    r"(?:(?P<range>[<>=!~(][^;#\\]*?)\s*(?:[;#\\]|\s-|$)|@\s*(?P<location>\S+)|[;#\\]|(?<=\s)-|$)"
)
EGG = re.compile(r"\s*(?:(?:-e|--editable)[\s=]*)?(?P<location>[^\s#]+)#(?:\S*&)?egg=(?P<name>[A-Za-z0-9][\w.-]*)")
OPTIONS = re.compile(r"(?m)^[ \t]*(-.*?)(?:[ \t]#.*)?$")
INDEX_OPTION = re.compile(r"(?<!\S)(?:-[if]|--(?:index|extra-i|find)[\w-]*)[ \t=]*(\S+)")
"""pip also takes the beginning of an option's name, such as `--extra-index`."""
ARCHIVE = re.compile(r"\.(?:whl|zip|tar\.gz)$")
VIA = re.compile(r"#\s*via\b((?:.*)(?:\n[ \t]+#.*)*)")
"""The comment in which pip-compile and `uv pip compile` say what asked for a package."""
INSTALLS_ITSELF = re.compile(r"(?m)^(?:-e|--editable)[ =]*\.(?:\[.*\])?[ \t]*(?:#|$)")
BLOCK = r"^(?:[^#\n]*\\\n)*.*(?:\n[ \t]+(?:#|--).*)*"
"""A line, with its continuations and the indented hashes and comments that belong to it."""


def parse_line(text: str, line: int = 0, dev: bool = False) -> Entry | None:
    if egg := EGG.match(text):
        return Entry(python_name(egg["name"]), line=line, dev=dev, origin=origins.of_location(egg["location"]))
    found = REQUIREMENT.match(text)
    if not found or ARCHIVE.search(found["name"]):
        return None
    requirement = (found["range"] or "").strip("() \t")
    origin = origins.of_location(found["location"]) if found["location"] else ""
    return Entry(python_name(found["name"]), requirement, line=line, dev=dev, origin=origin)


def requirements(text: str) -> Declaration:
    entries = []
    needs = defaultdict(list)
    # A hand-written list that installs the project, whose needs stand elsewhere, adds the tools for working on it.
    dev = INSTALLS_ITSELF.search(text) is not None and not VIA.search(text)
    for line, block in Lines(text).each(BLOCK):
        if not (entry := parse_line(block[0].replace("\\\n", "").partition("\n")[0], line, dev)):
            continue
        askers = _askers(block[0])
        packages = [python_name(asker) for asker in askers if re.fullmatch(r"[\w.-]+", asker)]
        for package in packages:
            needs[package].append(entry.name)
        entries.append(entry._replace(direct=not askers or len(packages) < len(askers)))
    entries = [entry._replace(needs=needs[entry.name]) for entry in entries]
    return Declaration("pypi", entries, searched=searched_index(text))


def constraints(text: str) -> Declaration:
    """A constraints file fixes versions, and asks for nothing."""
    read = requirements(text)
    return read._replace(entries=[entry._replace(direct=False) for entry in read.entries])


def _askers(block: str) -> list[str]:
    """Each is a package's name, or a file as in `-r requirements.in` and `shop (pyproject.toml)`."""
    via = VIA.search(block)
    askers = [asker.strip() for asker in re.split(r"[#,]", via[1])] if via else []
    return [asker for asker in askers if asker and not asker.startswith("-c ")]


def searched_index(text: str) -> str:
    """One line may hold several options."""
    urls = []
    for options in OPTIONS.findall(text.replace("\\\n", " ")):
        urls += INDEX_OPTION.findall(options)
    return origins.of_indexes(urls)
