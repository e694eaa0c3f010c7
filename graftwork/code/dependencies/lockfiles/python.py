"""The lockfiles of uv, Poetry, PDM and Pipenv, pylock.toml, and files of pins."""

from typing import Any

import orjson

from graftwork.code.dependencies.lockfiles.toml import packages
from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, python_name
from graftwork.code.manifests.python import source_origin
from graftwork.code.manifests.requirements import constraints as pins
from graftwork.code.manifests.requirements import parse_line

__all__ = ["pdm", "pins", "pipenv", "poetry", "pylock", "uv"]

Table = dict[str, Any]


def uv(text: str) -> Declaration:
    entries = []
    for line, package in packages(text):
        needed = list(package.get("dependencies", []))
        for extra in package.get("optional-dependencies", {}).values():
            needed += extra
        needs = [python_name(dependency["name"]) for dependency in needed]
        entries.append(_entry(package, line, _uv_origin(package.get("source", {})))._replace(needs=needs))
    return Declaration("pypi", entries)


def poetry(text: str) -> Declaration:
    entries = []
    for line, package in packages(text):
        needed = map(parse_line, package.get("dependencies", ()))
        needs = [entry.name for entry in needed if entry]
        groups = package.get("groups") or [package.get("category", "main")]
        dev = {"main", "default"}.isdisjoint(groups)
        entries.append(_entry(package, line, _poetry_origin(package))._replace(needs=needs, dev=dev))
    return Declaration("pypi", entries)


def pdm(text: str) -> Declaration:
    """It is laid out as Poetry's is, but does not say which index served a package."""
    return Declaration("pypi", [entry._replace(traced=False) for entry in poetry(text).entries])


def pylock(text: str) -> Declaration:
    entries = []
    for line, package in packages(text, "packages"):
        origin = origins.of_index(package["index"]) if "index" in package else ""
        if "directory" in package:
            origin = origins.PATH
        elif "vcs" in package or "archive" in package:
            origin = origins.REPOSITORY
        entries.append(_entry(package, line, origin)._replace(traced="index" in package))
    return Declaration("pypi", entries)


def pipenv(text: str) -> Declaration:
    data = orjson.loads(text)
    indexes = data.pop("_meta", {}).get("sources", [])
    first = {"index": indexes[0].get("name")} if indexes else {}
    lines = {found[1]: line for line, found in reversed(Lines(text).each(r'"([\w.-]+)": ?\{'))}
    entries = []
    for section, locked in data.items():
        for name, package in locked.items():
            version = package.get("version", "").lstrip("=")
            origin = source_origin(first | package, indexes)
            entry = _entry({"name": name, "version": version}, lines.get(name, 1), origin)
            entries.append(entry._replace(dev=section != "default"))
    return Declaration("pypi", entries)


def _entry(package: Table, line: int, origin: str) -> Entry:
    name = python_name(package["name"])
    return Entry(name, "", package.get("version", ""), line, direct=False, origin=origin, traced=True)


def _uv_origin(source: Table) -> str:
    if "registry" in source:
        return origins.of_index(source["registry"])
    return origins.REPOSITORY if "git" in source or "url" in source else origins.PATH


def _poetry_origin(package: Table) -> str:
    if not (source := package.get("source")):
        return source_origin(package, ())
    if source.get("type") in ("directory", "file"):
        return origins.PATH
    if source.get("type") in ("git", "url"):
        return origins.REPOSITORY
    return origins.of_index(source.get("url", ""))
