"""The seven tools of intent mode. They choose a tool; the executor still decides whether it may run."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, NotRequired

from annotated_types import Len
from typing_extensions import TypedDict

from graftwork.errors import Denied, UsageError
from graftwork.pipeline import tools
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.tool import READ, Tool, tool
from graftwork.server.calls import call
from graftwork.server.intents import routes
from graftwork.server.intents.arguments import drawn
from graftwork.server.openapi import Catalogue, Definition, catalogue

if TYPE_CHECKING:
    from graftwork.server.intents.router import Router

Intent = Annotated[str, Len(1, 10_000)]
ROUTED_CHARACTERS = 400
"""What is wanted is said at the start; the rest is the text that it is wanted for."""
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
    given = {key: value for key, value in hints.items() if key not in ("tool", "explain", "arguments")}
    if not isinstance(hints.get("arguments", {}), dict):
        raise UsageError("hints.arguments must be an object")
    given |= hints.get("arguments", {})
    routing, wanted = _route(engine, verb, intent, hints.get("tool"), given)
    chosen, arguments = tools.load(routing["tool"]), routing["arguments"]
    answer = Routed(result=None, routing=routing)
    fields = chosen.input.model_fields
    needs = {
        name: field.description or name
        for name, field in fields.items()
        if name not in arguments and (field.is_required() or name in wanted)
    }
    if needs:
        return answer | {"needs": needs, "next": f"Call {verb} again with {', '.join(needs)} in hints."}
    if hints.get("explain"):
        return answer
    beyond_reading = chosen.rights(chosen.check(arguments)) - {"read"}
    if VERBS[verb].reading:
        if beyond_reading:
            rights = " and ".join(sorted(beyond_reading))
            raise Denied(f"{verb} only reads, and this is a call of {chosen.name}, which needs {rights}; use act")
        engine = engine.acting_as(engine.actor._replace(rights=engine.actor.rights & {"read"}))
    if beyond_reading and not hints.get("tool"):
        confirm = {"tool": chosen.name, "arguments": arguments}
        return answer | {"confirm": confirm, "next": f"Nothing is done yet. Call {verb} again with `confirm` as hints."}
    return Routed(result=call(engine, chosen.name, arguments), routing=routing)


def _route(engine: Engine, verb: str, intent: str, named: Any, given: dict[str, Any]) -> tuple[Routing, list[str]]:
    """The routing, and the arguments without which the chosen route makes no sense."""
    if named:
        exact = tools.load(str(named))
        routing = Routing(tool=exact.name, why="named in hints", alternatives=[], arguments=given)
        own = [route for route in routes.every() if route.tool is exact]
        # A named tool runs unconfirmed, so no guess may go into a call that changes anything.
        if own and exact.read_only:
            ranked = router(engine).rank(intent[:ROUTED_CHARACTERS], 0)
            fitting = (c.route for c in ranked if c.route in own and _agrees(c.route, given))
            if route := next(fitting, None):
                routing["arguments"] = drawn(route, intent) | given
        return routing, []
    ranked = router(engine).rank(intent[:ROUTED_CHARACTERS], VERBS[verb].lean)
    best = next((choice for choice in ranked[:3] if _agrees(choice.route, given)), ranked[0])
    name = best.route.tool.name
    others = dict.fromkeys(choice.route.tool.name for choice in ranked if choice.route.tool.name != name)
    routing = Routing(
        tool=name,
        why=f"the intent is most like: {best.like}",
        alternatives=list(others)[:3],
        arguments=drawn(best.route, intent) | given,
    )
    return routing, [argument for argument, kind in best.route.takes.items() if not kind.endswith("?")]


def _agrees(route: routes.Route, given: dict[str, Any]) -> bool:
    """Whether the route's tool has every argument in the hints, and the route fixes none of them otherwise."""
    fields = route.tool.input.model_fields
    return all(name in fields and route.fixed.get(name, value) == value for name, value in given.items())


def _verb(name: str) -> Tool[..., Routed]:
    def verb(engine: Engine, intent: Intent, hints: dict[str, Any] | None = None) -> Routed:
        return carry_out(engine, name, intent, hints or {})

    reading, description = VERBS[name].reading, VERBS[name].description
    confirming = "" if reading else " A change is shown for confirmation first, unless hints name the tool."
    verb.__doc__ = description + confirming + ARGS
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
