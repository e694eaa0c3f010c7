"""A plan: steps, what each does, and what each waits for."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, ClassVar, Self

from graftwork.errors import UsageError
from graftwork.workflows.references import ITEM, TASK, roots

MOST_STEPS = 200


class PlanError(UsageError):
    def __init__(self, step: str, fault: str) -> None:
        super().__init__(f"step {step} {fault}")
        self.step = step


class CycleFound(PlanError):
    pass


@dataclass(frozen=True)
class Step:
    """Calls `tool` with `arguments`; else runs the workflow named `skill`; else hands `instructions` to the expert."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    id: str
    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    depends_on: Sequence[str] = ()
    """Steps to wait for, besides those whose results it refers to."""
    for_each: str = ""
    """A reference to a list. The tool is called once for each element, which `${item}` stands for."""
    optional: bool = False
    """It is passed over if it is not configured, and later steps run even if it fails."""
    title: str = ""
    skill: str = ""
    instructions: str = ""

    @property
    def refers_to(self) -> set[str]:
        return roots([self.arguments, self.for_each])


@dataclass(frozen=True)
class GraphPlan:
    """Valid once made: it has no cycle, and every step's `depends_on` is complete."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    steps: Sequence[Step]

    def __post_init__(self) -> None:
        if not 0 < len(self.steps) <= MOST_STEPS:
            raise UsageError(f"a workflow has from 1 to {MOST_STEPS} steps")
        ids = [step.id for step in self.steps]
        object.__setattr__(self, "steps", tuple(_completed(step, ids) for step in self.steps))
        try:
            TopologicalSorter(self.dependencies).prepare()
        except CycleError as error:
            loop = error.args[1][::-1]
            raise CycleFound(min(loop, key=ids.index), f"is in a cycle: {' needs '.join(loop)}") from error

    @property
    def dependencies(self) -> dict[str, Sequence[str]]:
        return {step.id: step.depends_on for step in self.steps}

    def after(self, ids: Collection[str]) -> set[str]:
        """These steps, and all that depend on them at any remove."""
        found = set(ids)
        needs = self.dependencies
        for id in TopologicalSorter(needs).static_order():
            if not found.isdisjoint(needs[id]):
                found.add(id)
        return found

    def to_json(self) -> dict[str, Any]:
        return {"steps": [asdict(step) | {"depends_on": list(step.depends_on)} for step in self.steps]}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> Self:
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(cls).validate_python(value)
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(f"this is not a plan: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error


def _completed(step: Step, ids: Sequence[str]) -> Step:
    if not re.fullmatch(r"[\w-]{1,100}", step.id) or step.id in (TASK, ITEM):
        raise PlanError(step.id, f"needs an id of letters, digits, _ and -, other than {TASK} and {ITEM}")
    if ids.count(step.id) > 1:
        raise PlanError(step.id, "has the same id as another step")
    if not (step.tool or step.skill or step.instructions):
        raise PlanError(step.id, "needs a tool, a skill or instructions")
    if step.for_each and not step.tool:
        raise PlanError(step.id, "has for_each but no tool")
    given_names = {TASK, ITEM} if step.for_each else {TASK}
    needs = dict.fromkeys([*step.depends_on, *sorted(step.refers_to - given_names)])
    if unknown := [id for id in needs if id not in ids]:
        raise PlanError(step.id, f"depends on {unknown[0]!r}, which is not a step")
    return replace(step, depends_on=tuple(needs))
