"""Cargo.toml."""

import re
import tomllib
from typing import Any

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, runtime_entry, string

SECTIONS = "dependencies", "build-dependencies", "dev-dependencies"


def cargo_toml(text: str) -> Declaration:
    data = tomllib.loads(text)
    lines = Lines(text)
    workspace = data.get("workspace", {})
    entries = []
    for patches in data.get("patch", {}).values():
        entries += [Entry(name, direct=False, origin=_origin(source)) for name, source in patches.items()]
    for holder in (data, workspace, *data.get("target", {}).values()):
        for section in SECTIONS:
            for key, asked in holder.get(section, {}).items():
                line = lines.of_key(key, after=rf"^\[(?:.*\.)?{re.escape(section)}\b")
                entry = _entry(key, asked if isinstance(asked, dict) else {"version": asked})
                entries.append(entry._replace(line=line, dev=section == "dev-dependencies"))
    package = data.get("package", {})
    oldest = string(package.get("rust-version")) or string(workspace.get("package", {}).get("rust-version"))
    entries += runtime_entry("rust", oldest and f">={oldest}", lines.of(r'^rust-version[ \t]*=[ \t]*"'))
    name = string(package.get("name"))
    aliases = _library(name, data.get("lib", {})) | {entry.alias: [entry.name] for entry in entries if entry.alias}
    return Declaration("cargo", entries, name, string(package.get("description")), aliases)


def _library(package: str, table: dict[str, Any]) -> dict[str, list[str]]:
    """The name and root file of the package's own library, where either is not the usual one."""
    if "name" not in table and "path" not in table:
        return {}
    return {string(table.get("name")) or package: [string(table.get("path")) or "src/lib.rs"]}


def _entry(key: str, asked: dict[str, Any]) -> Entry:
    name = string(asked.get("package")) or key
    alias = key if key != name else ""
    inherited = asked.get("workspace") is True
    return Entry(name, string(asked.get("version")), origin=_origin(asked), alias=alias, inherited=inherited)


def _origin(asked: dict[str, Any]) -> str:
    if "path" in asked:
        return origins.PATH
    if "git" in asked:
        return origins.REPOSITORY
    registry = string(asked.get("registry"))
    return origins.named_index(registry) if registry not in ("", "crates-io") else ""
