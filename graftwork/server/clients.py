"""The entry that makes an MCP client start this Graftwork, on this store.

A client starts its servers from a folder of its own choice, with its own PATH and hardly any variables. So the entry
names everything in full. A secret is passed on by its variable's name, and never written out.
"""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from graftwork.core.engine import Engine
from graftwork.text.credentials import credentials_in

CARRIED = re.compile(
    r"GRAFTWORK_(?!STORE$)\w+|NEO4J_(?:USERNAME|PASSWORD|DATABASE)|MCP_TOOL_MODE|XDG_(?:CONFIG|CACHE)_HOME|PYTHONPATH"
)
"""Only what Graftwork reads. Neo4j's server has variables too, and `NEO4J_AUTH` holds its password."""
SERVICE_KEYS = ("XAI_API_KEY", "X_BEARER_TOKEN")
SECRET_NAME = re.compile(r".*_(?:KEY|TOKEN|SECRET|PASSWORD)")


class Client(NamedTuple):
    file: str
    table: str
    variable: str
    """How its file refers to one of the client's own variables; empty if it cannot."""


CLIENTS = {
    "claude-code": Client(".mcp.json in your project", "mcpServers", "${NAME}"),
    "claude-desktop": Client("claude_desktop_config.json (Settings, Developer, Edit Config)", "mcpServers", ""),
    "codex": Client("~/.codex/config.toml", "mcp_servers", ""),
    "cursor": Client(".cursor/mcp.json in your project", "mcpServers", "${env:NAME}"),
    "vscode": Client(".vscode/mcp.json in your project", "servers", "${env:NAME}"),
}


class Config(NamedTuple):
    value: dict[str, Any]
    text: str
    advice: list[str]


def config(engine: Engine, name: str, options: Sequence[str]) -> Config:
    """`options` are the further arguments of `graftwork mcp`."""
    client = CLIENTS[name]
    program, *launch = _program()
    variables, secrets = _variables(engine)
    entry: dict[str, Any] = {"command": program, "args": [*launch, "mcp", "--store", engine.location, *options]}
    advice = [f"Add this to {client.file}."]
    if name == "codex":
        entry["env_vars"] = secrets
    elif client.variable:
        variables |= {secret: client.variable.replace("NAME", secret) for secret in secrets}
    else:
        variables |= dict.fromkeys(secrets, "")
        advice += [f"Fill in {secret}: this client cannot pass on a variable." for secret in secrets]
    entry["env"] = variables
    entry = {key: part for key, part in entry.items() if part}
    if not engine.has_store:
        advice.append(f"There is no store at {engine.location} yet; run `graftwork init` in your project.")
    value = {client.table: {"graftwork": entry}}
    text = _toml(client.table, entry) if name == "codex" else orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
    return Config(value, text, advice)


def _program() -> list[str]:
    script = Path(sys.executable).with_name("graftwork")
    # Without -P, a module in the folder that the client starts it in could stand in for one of ours.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "graftwork"]


def _variables(engine: Engine) -> tuple[dict[str, str], list[str]]:
    """The variables that Graftwork reads and that are set: the plain ones with their values, and the secrets' names."""
    secrets = {*engine.settings.referenced_variables(), *SERVICE_KEYS} & os.environ.keys()
    plain = {}
    for name, value in sorted(os.environ.items()):
        if name in secrets or not CARRIED.fullmatch(name):
            continue
        if _is_secret(name, value):
            secrets.add(name)
        else:
            plain[name] = value
    return plain, sorted(secrets)


def _is_secret(name: str, value: str) -> bool:
    if value.startswith(("env:", "file:")):
        return False
    has_user = re.search(r"://.*@", value)  # even in an address that is not valid
    return bool(SECRET_NAME.fullmatch(name) or has_user or credentials_in(value))


def _toml(table: str, entry: dict[str, Any]) -> str:
    """JSON's strings, and its lists of them, are valid TOML."""
    lines = [f"[{table}.graftwork]"]
    lines += [f"{key} = {orjson.dumps(part).decode()}" for key, part in entry.items() if key != "env"]
    lines += [f"env.{name} = {orjson.dumps(value).decode()}" for name, value in entry.get("env", {}).items()]
    return "\n".join(lines)
