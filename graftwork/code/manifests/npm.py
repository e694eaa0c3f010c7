"""package.json and tsconfig.json."""

import re
from typing import Any

import orjson

from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, Lines, runtime_entry, string

JSON_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')
SECTIONS = "dependencies", "optionalDependencies", "peerDependencies", "devDependencies"
NAME_AND_RANGE = re.compile(r"(@?[^@]+)(?:@(.*))?", re.S)


def read_json(text: str) -> dict[str, Any]:
    """Allow the comments and trailing commas that tsconfig files have."""
    return dict(orjson.loads(TRAILING_COMMA.sub(r"\1", JSON_COMMENT.sub(r"\1", text))))


def split_request(request: str) -> tuple[str, str]:
    """The name and the rest of `name@range`, where the name may have a scope."""
    found = NAME_AND_RANGE.fullmatch(request)
    if not found:
        raise ValueError("a package has no name")
    return found[1], found[2] or ""


def asked_for(name: str, wanted: str) -> Entry:
    """What `"name": "wanted"` asks for: a range, another package under this name, a path or a URL."""
    if wanted.startswith("npm:") and re.match(r"npm:(?:@|[^@]+@|[a-z])", wanted):
        package, requirement = split_request(wanted.removeprefix("npm:"))
        return Entry(package, requirement, alias=name)
    wanted = wanted.removeprefix("npm:")
    if wanted.startswith("catalog:"):
        return Entry(name)
    if re.search(r"[:/]", wanted) or wanted in (".", ".."):
        return Entry(name, origin=origins.of_location(wanted))
    return Entry(name, wanted)


def package_json(text: str) -> Declaration:
    data = read_json(text)
    lines = Lines(text)
    entries = []
    for section in SECTIONS:
        for name, wanted in (data.get(section) or {}).items():
            line = lines.of(rf'"{re.escape(name)}"\s*:', after=f'"{section}"')
            entries.append(asked_for(name, string(wanted))._replace(line=line, dev=section == "devDependencies"))
    node = _table(data, "engines").get("node")
    pinned = string(_table(data, "volta").get("node"))
    entries += runtime_entry("node", node, lines.of(r'"node"\s*:', after='"(?:engines|volta)"'), pinned)
    return Declaration("npm", entries, string(data.get("name")), string(data.get("description")))


def tsconfig(text: str) -> Declaration:
    options = read_json(text).get("compilerOptions", {})
    base = options.get("baseUrl", ".")
    aliases = {"*": [f"{base}/*"]} if "baseUrl" in options else {}
    for prefix, paths in options.get("paths", {}).items():
        aliases[prefix] = [f"{base}/{path}" for path in paths]
    return Declaration("npm", aliases=aliases)


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    value = data.get(key)
    return value if isinstance(value, dict) else {}
