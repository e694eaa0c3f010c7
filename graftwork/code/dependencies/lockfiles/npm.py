"""package-lock.json, in all three of its formats."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import orjson

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, request_in
from graftwork.code.manifests.npm import SECTIONS, asked_for

MODULES = "node_modules/"
Table = dict[str, Any]


def package_lock(text: str) -> Declaration:
    data = orjson.loads(text)
    tree = data.get("packages") or dict(_flattened(data.get("dependencies", {}), ""))
    lines = {found[1]: line for line, found in reversed(Lines(text).each(r'^[ \t]*"([^"\n]+)": ?\{'))}
    answers = _answers(tree)
    entries = []
    for place, package in tree.items():
        if MODULES not in place or package.get("extraneous"):
            continue
        folder = place.rpartition(MODULES)[2]
        entry = Entry(
            package.get("name", folder),
            version=package.get("version", ""),
            line=lines.get(place) or lines.get(folder, 1),
            direct=False,
            dev=bool(package.get("dev")),
            origin=origins.PATH if package.get("link") else tarball_origin(package.get("resolved") or ""),
            traced=bool(package.get("resolved")),
            needs=needs_of(package),
            answers=answers[place],
        )
        entries.append(entry)
    return Declaration("npm", entries)


def tarball_origin(url: str) -> str:
    """A registry serves `NAME/-/FILE.tgz`. No URL at all means the registry that is configured."""
    if not url:
        return ""
    if url.startswith("http") and ("/-/" in url or "/download/" in url):
        return origins.of_index(url)
    return origins.of_location(url)


def needs_of(package: Table) -> list[str]:
    names: list[str] = []
    for section in ("dependencies", "optionalDependencies", "peerDependencies"):
        names += package.get(section) or ()
    return names


def _answers(tree: Table) -> defaultdict[str, list[str]]:
    """For each installed place, the requests of the workspace's own manifests that Node would resolve to it."""
    answers = defaultdict(list)
    for folder, package in tree.items():
        if MODULES in folder:
            continue
        for section in SECTIONS:
            for name in package.get(section, ()):
                answers[_resolved(tree, folder, name)].append(request_in(folder, name))
    if "" not in tree:  # the first format has no workspaces, and does not list the project
        for place in tree:
            answers[place].append(request_in("", place.removeprefix(MODULES)))
    return answers


def _resolved(tree: Table, folder: str, name: str) -> str:
    while folder:
        if (place := f"{folder}/{MODULES}{name}") in tree:
            return place
        folder = folder.rpartition("/")[0]
    return MODULES + name


def _flattened(nested: Table, above: str) -> Iterator[tuple[str, Table]]:
    """The first format's nested packages, as the later formats list them."""
    for name, package in nested.items():
        place = above + MODULES + name
        version = package.get("version", "")
        asked = asked_for(name, version)
        flat = {"name": asked.name, "version": asked.requirement, "dependencies": package.get("requires")}
        if asked.origin:
            flat["resolved"] = version
        yield place, package | flat
        yield from _flattened(package.get("dependencies", {}), place + "/")
