"""Agent templates: an AgentTemplate node joined to its Prompt node. They hold logical names only."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from graftwork.access import policy
from graftwork.access.limits import EXPERT
from graftwork.core.actor import ActorContext, Right
from graftwork.core.engine import Engine
from graftwork.errors import Denied, NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, digest, where

Tier = Literal["read_only", "read_write", "full"]
TIERS: dict[str, frozenset[Right]] = {
    "read_only": frozenset({"read"}),
    "read_write": frozenset({"read", "write"}),
    "full": frozenset({"read", "write", "spend"}),
}
NAME = re.compile(r"(?!.*[a-z0-9]{24})[a-z][a-z0-9_-]{0,39}")
NOT_LOGICAL = {
    "a URL": re.compile(r"://|\bwww\."),
    "a person": re.compile(r"@\w"),
    "a path": re.compile(r"(?:^|[\s(\"'`])(?:~|\.\.?)?/\w|\w\\\w|:\\|\w/[\w.-]+\.\w"),
    "a credential": re.compile(r"\b(?:env|file):\S|(?=[\w-]*\d)[\w-]{24}", re.ASCII),
}


@dataclass(frozen=True)
class Template:
    """Valid once made. No message repeats a refused value, which may be a secret."""

    name: str
    role: str
    prompt: str
    toolset_ids: tuple[str, ...] = ("graph",)
    model_preference: str = "economy"
    execution_tier: str = "read_only"

    def __post_init__(self) -> None:
        named = {"name": [self.name], "toolset_ids": self.toolset_ids, "model_preference": [self.model_preference]}
        for key, values in named.items():
            if not all(NAME.fullmatch(value) for value in values):
                raise UsageError(f"a template's {key} must be logical: a short name in a-z, 0-9, _ and -")
        for what, pattern in NOT_LOGICAL.items():
            if pattern.search(self.role):
                raise UsageError(f"a template's role must not hold {what}; addresses and secrets go in config.toml")
        if self.execution_tier not in TIERS:
            raise UsageError(f"a template's execution_tier must be one of: {', '.join(TIERS)}")
        if not self.prompt.strip():
            raise UsageError("a template needs a prompt")

    @property
    def id(self) -> str:
        return f"agent:{self.name}"

    @property
    def fingerprint(self) -> str:
        return digest(vars(self))


BUNDLED = Template(
    EXPERT,
    "Answers questions about the project's code and the sources that it follows.",
    "You are the expert on one software project, and on what its maintainers read. A knowledge graph holds both: "
    "the code as files, classes and functions; the sources as articles, posts and repositories; and the ideas that "
    "join them. Be specific and brief. Name the symbols and sources that matter, leave out general advice, and say "
    "so plainly when the graph does not hold the answer.",
)


def actor_for(engine: Engine, template: Template) -> ActorContext:
    """Never more than the caller, and always an outsider, since what it reads can steer it."""
    rights = engine.actor.rights & TIERS[template.execution_tier]
    return engine.actor._replace(rights=rights, tenant=policy.tenant(engine), remote=True)


def load(engine: Engine, name: str) -> Template:
    """By name or id."""
    store = engine.store
    if name in (EXPERT, BUNDLED.id):
        _write(engine, BUNDLED)
        return BUNDLED
    found = [*store.nodes([f"agent:{name}"]).values(), *store.nodes([name]).values()]
    found += store.select(where("AgentTemplate", name=name), limit=1)
    node = next((node for node in found if node.label == "AgentTemplate"), None)
    if node is None:
        raise NotFound(f"there is no agent {name!r}; there are: {', '.join(node.name for node in every(engine))}")
    template = _read(node, store.node(str(node.props.get("system_prompt_id"))))
    # Nodes that came some other way, as from an edit in Neo4j, are believed only as far as that is harmless.
    if template.execution_tier != "read_only" and tables.SAVED_AGENTS.get(store, template.id) != template.fingerprint:
        raise Denied(f"{template.name} may write, but is not as an admin saved it; save it with the tool `agents`")
    return template


def every(engine: Engine) -> list[Node]:
    _write(engine, BUNDLED)
    return engine.store.select(where("AgentTemplate"))


def save(engine: Engine, template: Template) -> None:
    _spare_bundled(template.name)
    _write(engine, template)


def remove(engine: Engine, name: str) -> None:
    _spare_bundled(name)
    if not tables.SAVED_AGENTS.get(engine.store, f"agent:{name}"):
        raise NotFound(f"no agent was saved as {name!r}")
    engine.store.apply([Patch(f"agent:{name}")])


def _spare_bundled(name: str) -> None:
    if name == EXPERT:
        raise UsageError(f"{EXPERT} is built in; save yours under another name")


def _write(engine: Engine, template: Template) -> None:
    store = engine.store
    prompt_id = f"prompt:{template.name}"
    props: dict[str, Any] = {key: value for key, value in vars(template).items() if key != "prompt"}
    nodes = [
        Node(
            template.id,
            "AgentTemplate",
            props | {"system_prompt_id": prompt_id, "toolset_ids": [*template.toolset_ids]},
        ),
        Node(prompt_id, "Prompt", {"name": template.name, "content": template.prompt}),
    ]
    unchanged = store.nodes([template.id, prompt_id]) == {node.id: node for node in nodes}
    if unchanged and tables.SAVED_AGENTS.get(store, template.id) == template.fingerprint:
        return
    edges = [Edge(template.id, "USES_PROMPT", prompt_id)]
    state = {tables.SAVED_AGENTS.at(template.id): template.fingerprint}

    def write() -> None:
        tables.PINS.delete(store, [template.id, prompt_id])  # or a pinned edit would outlast this
        store.apply([Patch(template.id, nodes=nodes, edges=edges, state=state)])

    store.atomically(write)


def _read(node: Node, prompt: Node | None) -> Template:
    if prompt is None or prompt.label != "Prompt":
        raise UsageError("a template's system_prompt_id must be the id of a Prompt node")
    toolset_ids = node.props.get("toolset_ids", ["graph"])
    if not isinstance(toolset_ids, list):
        raise UsageError("a template's toolset_ids must be a list of names")
    return Template(
        node.name,
        str(node.props.get("role", "")),
        str(prompt.props.get("content") or prompt.props.get("text", "")),
        tuple(map(str, toolset_ids)),
        **{key: str(node.props[key]) for key in ("model_preference", "execution_tier") if key in node.props},
    )
