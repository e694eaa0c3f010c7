"""Whether a stored workflow plainly fits a task. A workflow may write and spend, so any doubt goes to the expert."""

import re
from typing import NamedTuple

from graftwork.core.engine import Engine
from graftwork.graph.model import where
from graftwork.search.wording import stems, telling
from graftwork.text.words import WORD
from graftwork.workflows import WorkflowStore

ORDER = r"(?:please\W+)?(?:run|execute|start)\W+(?:the\W+)?(?:workflow\W+)?"
TOPIC = r"(?:\s+workflow)?(?:\s*:\s*|\s+(?:on|for|about)\s+|[\s.!]*$)"
DOUBT = re.compile(r"\?|n['’]t\b|\b(?:not|never|no|without|except|unless|only|but)\b|^\W*(?:wh\w+|how)\b", re.I)


class Fit(NamedTuple):
    workflow: str
    task: str


def fitting(engine: Engine, task: str) -> Fit | None:
    """The one workflow that the task names, or else the one whose description it restates."""
    workflows = WorkflowStore(engine).list_workflows()
    for name in sorted((workflow["name"] for workflow in workflows), key=len, reverse=True):
        words = r"[\W_]+".join(WORD.findall(name))
        if named := re.match(rf"{ORDER}{words}{TOPIC}|{words}(?:\s*:\s*|$)", task.strip(), re.I):
            return Fit(name, task.strip()[named.end() :])
    if DOUBT.search(task):
        return None
    described = [(workflow["name"], workflow["description"]) for workflow in workflows]
    teams = engine.store.select(where("TeamConfig").having("workflow", "in", [name for name, _ in described]))
    described += [(team.props["workflow"], str(team.props.get("task_pattern", ""))) for team in teams]
    fits = {name for name, description in described if _restates(task, description)}
    return Fit(fits.pop(), task) if len(fits) == 1 else None


def _restates(task: str, description: str) -> bool:
    """They open with the same verb, and each is mostly the other: a part of a workflow's work is not all of it."""
    asked = [word for word in telling(task) if word != "please"]
    offered = telling(description)
    if not (asked and offered) or stems(asked[0]) != stems(offered[0]):
        return False
    wanted = stems(" ".join(asked))
    done = stems(" ".join(offered))
    return len(wanted & done) > max(1, len(done) / 2) and len(wanted & done) >= len(wanted) / 2
