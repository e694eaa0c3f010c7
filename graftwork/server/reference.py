"""Writes docs/tools.md from the registry: `python -m graftwork.server.reference > docs/tools.md`."""

import sys
from collections.abc import Iterator
from typing import Any

import orjson

from graftwork import tools
from graftwork.core.tool import Tool

Schema = dict[str, Any]

OPENING = """# Tools

Every operation, as `graftwork tool NAME JSON`, MCP, `POST /v1/agent/tools/NAME` and the Python API offer it.
[Agents](agents.md) says how to connect. `/openapi.json` has the full schema of each result.

This page is generated from the tools' declarations: `python -m graftwork.server.reference > docs/tools.md`.
"""


def page() -> str:
    every = sorted(tools.every(), key=lambda tool: tool.name.lower())
    index = ", ".join(f"[{tool.name}](#{tool.name.lower()})" for tool in every)
    return "\n".join([OPENING, index, *(line for tool in every for line in _section(tool))]) + "\n"


def _section(tool: Tool[..., Any]) -> Iterator[str]:
    warning = " It can delete or overwrite." if tool.destructive else ""
    yield from ("", f"## {tool.name}", "", tool.description, "", f"Rights: {_rights(tool)}.{warning}", "")
    given = tool.input.model_json_schema()
    if given["properties"]:
        yield from ("| Argument | Type | Default | Meaning |", "|---|---|---|---|")
        for name, field in given["properties"].items():
            default = "required" if name in given.get("required", ()) else _literal(field.get("default"))
            cells = f"`{name}`", _type(field, given), default, field.get("description", "")
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        yield ""
    returned = tool.output.json_schema(mode="serialization")
    yield f"Result: `{_shape(returned, returned, 2)}`"


def _rights(tool: Tool[..., Any]) -> str:
    """Those that a call with the defaults needs, and then what each action or switch needs instead."""
    fields = tool.input.model_json_schema()["properties"]
    defaults = {name: field.get("default") for name, field in fields.items()}
    calls = {f"`{action}`": {"action": action} for action in fields.get("action", {}).get("enum", ())} or {"": {}}
    base = defaults | next(iter(calls.values()))
    for name, field in fields.items():
        if field.get("type") == "boolean":
            turned = {name: not field.get("default")}
            if tool.rights(base | turned) != tool.rights(base):
                calls[f"`{name}={str(turned[name]).lower()}`"] = turned
    cases: dict[str, list[str]] = {}
    for case, arguments in calls.items():
        cases.setdefault(" and ".join(sorted(tool.rights(base | arguments))), []).append(case)
    if len(cases) == 1:
        return next(iter(cases))
    return "; ".join(f"{rights} for {', '.join(some)}" if all(some) else rights for rights, some in cases.items())


def _literal(value: Any) -> str:
    return "" if value is None else f"`{orjson.dumps(value).decode()}`"


def _resolved(schema: Schema, root: Schema) -> Schema:
    resolved: Schema = root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return resolved


def _type(schema: Schema, root: Schema) -> str:
    schema = _resolved(schema, root)
    if "anyOf" in schema:
        return " or ".join(_type(choice, root) for choice in schema["anyOf"] if choice.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(_literal, schema.get("enum") or [schema["const"]]))
    if schema.get("type") == "array":
        return f"list of {_type(schema.get('items', {}), root)}"
    bounds = f", {schema['minimum']} to {schema['maximum']}" if {"minimum", "maximum"} <= schema.keys() else ""
    return f"{schema.get('type', 'any')}{bounds}"


def _shape(schema: Schema, root: Schema, depth: int) -> str:
    """The keys of a result, `depth` objects deep; empty for a plain value."""
    schema = _resolved(schema, root)
    if "anyOf" in schema:
        return " or ".join(filter(None, (_shape(choice, root, depth) for choice in schema["anyOf"])))
    if schema.get("type") == "array":
        return f"[{_shape(schema.get('items', {}), root, depth) or '…'}]"
    if "properties" not in schema or not depth:
        return "{…}" if schema.get("type") == "object" else ""
    parts = {key: _shape(part, root, depth - 1) for key, part in schema["properties"].items()}
    return "{" + ", ".join(f"{key}: {shape}" if shape else key for key, shape in parts.items()) + "}"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
