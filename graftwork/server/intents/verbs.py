"""The seven tools of intent mode. They choose a tool; the executor still decides whether it may run."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, NotRequired

from annotated_types import Len
from typing_extensions import TypedDict

from graftwork import tools
from graftwork.core.engine import Engine
from graftwork.core.tool import READ, Tool, tool
from graftwork.errors import Denied, UsageError
from graftwork.server.calls import call
from graftwork.server.intents import routes
from graftwork.server.intents.arguments import drawn
from graftwork.server.openapi import Catalogue, Definition, catalogue

if TYPE_CHECKING:
    from graftwork.server.intents.router import Router

Intent = Annotated[str, Len(1, 10_000)]
ARGS = """
    Args:
        intent: What you want, in plain words. Put exact text in quotes, and include any id, path or URL.
        hints: The tool's arguments by name; `tool` to name the tool yourself; `explain: true` to only see the routing.
"""


class Verb(NamedTuple):
    lean: float
    """How far routing favours tools that only read."""
    description: str

    @property
    def reading(self) -> bool:
        return self.lean > 0


VERBS = {
    "ask": Verb(0.15, "Ask about the project's code, its sources, its ideas or your memories. Only reads."),
    "find": Verb(0.15, "Search for or list documents, code, nodes, ideas or memories. Only reads."),
    "why": Verb(
        0.25, "Get the reasons: why an idea matches, why items were skipped, what a change affects. Only reads."
    ),
    "write": Verb(-0.35, "Store something: a memory, a node or edge, a document or URL, a decision on an idea."),
    "act": Verb(-0.15, "Do something: ingest, make plans, run a workflow or the expert, search X or read a post."),
    "manage": Verb(0, "Look after the store: status, jobs, watches, interests, forgetting and reindexing."),
}


class Routing(TypedDict):
    tool: str
    why: str
    alternatives: list[str]
    arguments: dict[str, Any]


class Routed(TypedDict):
    result: Any
    """Null when nothing was run."""
    routing: Routing
    needs: NotRequired[dict[str, str]]
    """The arguments that the intent does not give, and their meanings."""
    confirm: NotRequired[dict[str, Any]]
    """The hints that make this change happen."""
    next: NotRequired[str]


def router(engine: Engine) -> "Router":
    from graftwork.server.intents.router import Router

    return engine.cached("router", None, lambda: Router(engine.load_embedder(), routes.every(), routes.subjects()))


def carry_out(engine: Engine, verb: str, intent: str, hints: dict[str, Any]) -> Routed:
    if not isinstance(nested := hints.get("arguments", {}), dict):
        raise UsageError("hints.arguments must be an object")
    given = {key: value for key, value in hints.items() if key not in ("tool", "explain", "arguments")} | nested
    if hints.get("tool"):
        guess = None
        routing = _named(engine, tools.load(str(hints["tool"])), intent, given)
    else:
        guess, routing = _guessed(engine, VERBS[verb].lean, intent, given)
    answer = Routed(result=None, routing=routing)
    if needs := _missing(routing, guess):
        return answer | {"needs": needs, "next": f"Call {verb} again with {', '.join(needs)} in hints."}
    if hints.get("explain"):
        return answer
    return _run_or_confirm(engine, verb, routing, guess)


def _missing(routing: Routing, guess: routes.Route | None) -> dict[str, str]:
    """The arguments that the tool or the route requires and the request lacks, with their meanings."""
    takes = guess.takes if guess else {}
    missing = {}
    for name, field in tools.load(routing["tool"]).input.model_fields.items():
        is_required = field.is_required() or (name in takes and not takes[name].endswith("?"))
        if is_required and name not in routing["arguments"]:
            missing[name] = field.description or name
    return missing


def _run_or_confirm(engine: Engine, verb: str, routing: Routing, guess: routes.Route | None) -> Routed:
    """Only a tool that the caller named, under a verb that may change things, runs with more than the read right."""
    chosen = tools.load(routing["tool"])
    arguments = routing["arguments"]
    further_rights = sorted(chosen.rights(chosen.check(arguments)) - {"read"})
    if VERBS[verb].reading:
        if further_rights:
            needed = " and ".join(further_rights)
            raise Denied(f"{verb} only reads, and this is a call of {chosen.name}, which needs {needed}; use act")
    elif guess is None:
        return Routed(result=call(engine, chosen.name, arguments), routing=routing)
    elif further_rights or guess.open_ended:
        return Routed(
            result=None,
            routing=routing,
            confirm={"tool": chosen.name, "arguments": arguments},
            next=f"Nothing is done yet. Call {verb} again with `confirm` as hints.",
        )
    reader = engine.acting_as(engine.actor._replace(rights=engine.actor.rights & {"read"}))
    return Routed(result=call(reader, chosen.name, arguments), routing=routing)


def _guessed(engine: Engine, lean: float, intent: str, given: dict[str, Any]) -> tuple[routes.Route, Routing]:
    ranked = router(engine).rank(intent, lean)
    route, like = next((choice for choice in ranked[:3] if _agrees(choice.route, given)), ranked[0])
    others = dict.fromkeys(choice.route.tool.name for choice in ranked if choice.route.tool is not route.tool)
    return route, Routing(
        tool=route.tool.name,
        why=f"the intent is most like: {like}",
        alternatives=list(others)[:3],
        arguments=drawn(route, intent) | given,
    )


def _named(engine: Engine, named: Tool[..., Any], intent: str, given: dict[str, Any]) -> Routing:
    """A named tool runs unconfirmed, so its arguments are drawn from the intent only if it changes nothing."""
    ranked = router(engine).rank(intent, 0) if named.read_only else []
    route = next((route for route, _ in ranked if route.tool is named and _agrees(route, given)), None)
    arguments = (drawn(route, intent) if route else {}) | given
    return Routing(tool=named.name, why="named in hints", alternatives=[], arguments=arguments)


def _agrees(route: routes.Route, given: dict[str, Any]) -> bool:
    """Whether the route's tool has every argument in the hints, and the route fixes none of them otherwise."""
    fields = route.tool.input.model_fields
    return all(name in fields and route.fixed.get(name, value) == value for name, value in given.items())


def _verb(name: str) -> Tool[..., Routed]:
    def verb(engine: Engine, intent: Intent, hints: dict[str, Any] | None = None) -> Routed:
        return carry_out(engine, name, intent, hints or {})

    reading = VERBS[name].reading
    confirming = "" if reading else " A change is shown for confirmation first, unless hints name the tool."
    verb.__doc__ = VERBS[name].description + confirming + ARGS
    return Tool(name, verb, READ if reading else ["write"], destructive=not reading)


@tool()
def load_tools(engine: Engine, names: list[str] | None = None) -> Catalogue:
    """Get exact tools' parameters, or with no names a list of every tool. Call one by a verb, with hints.tool.

    Args:
        names: The tools to describe in full.
    """
    if names:
        return catalogue([tools.load(name) for name in names])
    listed = [Definition(name=t.name, description=t.description.split(". ")[0], parameters={}) for t in tools.every()]
    return Catalogue(tools=listed, count=len(listed))


TOOLS: dict[str, Tool[..., Any]] = {**{name: _verb(name) for name in VERBS}, "load_tools": load_tools}
