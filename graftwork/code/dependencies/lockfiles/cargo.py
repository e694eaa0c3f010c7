"""Cargo.lock."""

import re

from graftwork.code.dependencies.lockfiles.toml import packages
from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry

PUBLIC_INDEX = re.compile(r"registry\+https://github\.com/rust-lang/[\w.]+-index")
"""Cargo writes this source for the public registry, even where a mirror or the sparse protocol served the crate."""


def cargo_lock(text: str) -> Declaration:
    entries = []
    for line, package in packages(text):
        needs = [needed.split()[0] for needed in package.get("dependencies", [])]
        origin = _origin(package.get("source", ""))
        entries.append(Entry(package["name"], "", package["version"], line, direct=False, origin=origin, needs=needs))
    return Declaration("cargo", entries)


def _origin(source: str) -> str:
    kind, _, url = source.partition("+")
    if not source:
        return origins.PATH
    if kind == "git":
        return origins.REPOSITORY
    return "" if PUBLIC_INDEX.fullmatch(source) else origins.of_index(url)
