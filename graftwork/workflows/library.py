"""Saved workflows. Each version is a Workflow node with its WorkflowStep nodes, and is never changed."""

import re
from typing import Any

from typing_extensions import TypedDict

from graftwork.core import clock
from graftwork.core.engine import Engine, EngineHolder, ToolRunner, engine_of
from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import Edge, Node, Patch, digest, where
from graftwork.text.credentials import without_credentials
from graftwork.text.json_strings import strings_in
from graftwork.workflows.builtin import BUILT_IN
from graftwork.workflows.plan import GraphPlan, PlanError, Step


class Summary(TypedDict):
    id: str
    name: str
    description: str
    version: int
    """0 for one that is built in."""
    step_count: int


class WorkflowStore:
    def __init__(self, engine: Engine | EngineHolder) -> None:
        self._engine = engine_of(engine)

    def save_workflow(self, name: str, plan: GraphPlan, description: str = "") -> str:
        """Save a new version, unless the latest is the same. Returns the version's id."""
        if not re.fullmatch(r"\w[\w .-]{0,99}", name):
            raise UsageError("a workflow's name is up to 100 letters, digits, spaces, dots, _ and -")
        if name in BUILT_IN:
            raise UsageError(f"{name} is built in; save yours under another name")
        refuse_credentials([step.arguments for step in plan.steps])
        for step in plan.steps:
            check_call(self._engine.tools, step)
        store = self._engine.store
        fingerprint = digest(plan.to_json(), description)

        def write() -> str:
            latest = self._saved(name)
            if latest and latest.props["digest"] == fingerprint:
                return latest.id
            patch = _patch(name, latest.props["version"] + 1 if latest else 1, plan, description, fingerprint)
            if latest:
                patch.edges.append(Edge(patch.owner, "SUPERSEDES", latest.id))
            store.apply([patch])
            return patch.owner

        return store.atomically(write)

    def load_workflow(self, name: str, version: int | None = None) -> GraphPlan | None:
        """The latest version, or the one asked for; None if there is no such workflow."""
        found = self.find(name, version)
        return found[1] if found else None

    def list_workflows(self) -> list[Summary]:
        """The built-in workflows, and the latest version of each saved one."""
        saved = self._engine.store.select(where("Workflow"), "version") if self._engine.has_store else []
        latest = {node.name: _summary(node) for node in saved if "digest" in node.props}
        return [*map(_built_in, BUILT_IN), *(latest[name] for name in sorted(latest))]

    def find(self, name: str, version: int | None = None) -> tuple[Summary, GraphPlan] | None:
        if name in BUILT_IN:
            return None if version else (_built_in(name), BUILT_IN[name][1])
        node = self._saved(name, version)
        return (_summary(node), GraphPlan.from_json(node.props["plan"])) if node else None

    def require(self, name: str, version: int | None = None) -> tuple[Summary, GraphPlan]:
        if found := self.find(name, version):
            return found
        known = ", ".join(summary["name"] for summary in self.list_workflows())
        what = f"version {version} of the workflow" if version else "workflow"
        raise NotFound(f"there is no {what} {name!r}; there are: {known}")

    def _saved(self, name: str, version: int | None = None) -> Node | None:
        if not self._engine.has_store:
            return None
        wanted = where("Workflow", name=name).having("digest", ">", "")
        if version:
            wanted = wanted.having("version", "=", version)
        return next(iter(self._engine.store.select(wanted, "-version", 1)), None)


def get_workflow_plan(name: str, engine: Engine | EngineHolder | None = None) -> GraphPlan:
    """A built-in workflow's plan or, given the engine, a saved one's."""
    if engine:
        return WorkflowStore(engine).require(name)[1]
    if name not in BUILT_IN:
        raise NotFound(f"there is no built-in workflow {name!r}; there are: {', '.join(BUILT_IN)}")
    return BUILT_IN[name][1]


def refuse_credentials(value: Any) -> None:
    """A workflow's plan and a run's task are stored and exported, and only a watch may hold a credential."""
    if any(without_credentials(text) != text for text in strings_in(value)):
        raise UsageError(
            "a URL in it holds a password or token, and a workflow would store that; use `watch add` or `ingest` for it"
        )


def check_call(tools: ToolRunner, step: Step) -> None:
    """Refuse a misspelt tool or argument now, rather than halfway through a run."""
    if not step.tool:
        return
    try:
        fields = tools.load(step.tool).input.model_fields
    except NotFound as error:
        raise PlanError(step.id, f"calls {step.tool!r}, which is not a tool") from error
    if unknown := sorted(step.arguments.keys() - fields.keys(), key=str):
        raise PlanError(step.id, f"gives {step.tool} the argument {unknown[0]!r}; it takes: {', '.join(fields)}")
    if missing := [name for name, field in fields.items() if field.is_required() and name not in step.arguments]:
        raise PlanError(step.id, f"must give {step.tool} the argument {missing[0]!r}")


def _patch(name: str, version: int, plan: GraphPlan, description: str, fingerprint: str) -> Patch:
    id = f"workflow:{name}@{version}"
    props = {"name": name, "description": description, "version": version, "digest": fingerprint}
    patch = Patch(id, nodes=[Node(id, "Workflow", props | {"plan": plan.to_json(), "created_at": clock.now()})])
    for position, step in enumerate(plan.steps, 1):
        about = {"name": step.title or step.id, "position": position, "tool": step.tool or step.skill or None}
        patch.nodes.append(Node(f"{id}/{step.id}", "WorkflowStep", {}).with_props(about))
        patch.edges.append(Edge(id, "HAS_STEP", f"{id}/{step.id}"))
        patch.edges += [Edge(f"{id}/{step.id}", "DEPENDS_ON", f"{id}/{other}") for other in step.depends_on]
    return patch


def _summary(node: Node) -> Summary:
    description, version, plan = (node.props[key] for key in ("description", "version", "plan"))
    return Summary(id=node.id, name=node.name, description=description, version=version, step_count=len(plan["steps"]))


def _built_in(name: str) -> Summary:
    description, plan = BUILT_IN[name]
    return Summary(id=f"workflow:{name}", name=name, description=description, version=0, step_count=len(plan.steps))
