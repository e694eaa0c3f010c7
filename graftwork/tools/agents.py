from collections.abc import Mapping
from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.agent import templates
from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.core.tool import tool


class Agents(TypedDict):
    agents: list[dict[str, Any]]
    truncated: bool


MOST = 200


def _needs(arguments: Mapping[str, Any]) -> list[Right]:
    return ["read"] if arguments["action"] == "list" else ["admin"]


@tool(_needs, destructive=True)
def agents(
    engine: Engine,
    action: Literal["list", "save", "remove"] = "list",
    name: str = "",
    role: str = "",
    prompt: str = "",
    toolset_ids: tuple[str, ...] = ("graph",),
    model_preference: str = "economy",
    execution_tier: templates.Tier = "read_only",
) -> Agents:
    """List, save or remove the agent templates that graph_orchestrate can run.

    Args:
        name: For save and remove: a short name in lower case.
        role: What the agent is for, in a sentence.
        prompt: Its system prompt.
        toolset_ids: graph, graph-write, sources, or toolsets named in the operator's config.
        model_preference: economy, balanced, quality, or another name under [llm.models].
        execution_tier: The most that its tools may do. read_write also writes and fetches; full also pays.
    """
    if action == "save":
        templates.save(engine, templates.Template(name, role, prompt, toolset_ids, model_preference, execution_tier))
    elif action == "remove":
        templates.remove(engine, name)
    found = [{"id": node.id, **node.props} for node in templates.every(engine)]
    return Agents(agents=found[:MOST], truncated=len(found) > MOST)
