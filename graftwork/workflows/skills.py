"""Compiles a skill folder (SKILL.md, and perhaps references/team.yaml) into a workflow and a TeamConfig."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict

from graftwork.core.engine import Engine, EngineHolder, ToolRunner, engine_of
from graftwork.core.items import clean
from graftwork.errors import NotFound, SourceError, UsageError, reason
from graftwork.graph.model import Edge, Node, Patch, Props
from graftwork.pipeline.sources import files
from graftwork.text.fences import fences
from graftwork.workflows.library import WorkflowStore, check_call
from graftwork.workflows.plan import MOST_STEPS, CycleFound, GraphPlan, PlanError, Step
from graftwork.workflows.references import ITEM, TASK
from graftwork.workflows.skill_text import Draft, mapping, parse

LARGEST_FILE = 1_000_000
ARGUMENT_LANGUAGES = ("json", "yaml", "yml")
SUBJECTS = ("query", "text", "task", "url")
"""A tool that requires only one of these is given the run's task for it."""


class Compiled(TypedDict):
    workflow_id: str
    team_config_id: str
    name: str
    steps_in_prose: list[str]
    """These need the expert agent."""


class SkillCompiler:
    @staticmethod
    def compile_skill(skill_dir: str | Path, engine: Engine | EngineHolder) -> Compiled:
        """Save the skill as a workflow and a team. Compiling it again unchanged makes no new version."""
        engine = engine_of(engine)
        path, team_path = _skill_files(engine, skill_dir)
        with _naming(path):
            front, drafts = parse(_read(path))
            plan = plan_of(engine.tools, drafts)
        name = str(front.get("name") or path.parent.name)
        description = str(front.get("description") or "").strip()
        given = read_mapping(team_path) if team_path.exists() else front.get("team_config")
        with _naming(team_path if team_path.exists() else path):
            team = _team(given if isinstance(given, dict) else {}, name, description, plan)
        library = WorkflowStore(engine)
        team_id = f"team:{name}"

        def write() -> str:
            id = library.save_workflow(name, plan, description)
            node = Node(team_id, "TeamConfig", team)
            engine.store.apply([Patch(team_id, nodes=[node], edges=[Edge(team_id, "RUNS", id)])])
            return id

        id = engine.store.atomically(write)
        prose = [
            step.id for step in plan.steps if not step.tool and (step.skill == name or not library.find(step.skill))
        ]
        return Compiled(workflow_id=id, team_config_id=team_id, name=name, steps_in_prose=prose)


def read_mapping(path: Path) -> dict[str, Any]:
    """A YAML or JSON file of names with values."""
    with _naming(path):
        return mapping(_read(path))


def _skill_files(engine: Engine, skill_dir: str | Path) -> tuple[Path, Path]:
    """The skill's file, in any letter case, and its team's. The first may be named in place of its folder."""
    with _naming(Path(skill_dir)):
        given = files.readable(engine, str(skill_dir))
        found = [given] if given.is_file() else sorted(p for p in given.iterdir() if p.name.lower() == "skill.md")
        if not found:
            raise UsageError("there is no SKILL.md in it")
        team = found[0].parent / "references" / "team.yaml"
        if not all(path.resolve().is_relative_to(found[0].parent) for path in (found[0], team)):
            raise UsageError("SKILL.md or references/team.yaml is a link to outside the skill's folder")
        return found[0], team


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: it is not saved as UTF-8") from error
    except (UsageError, SourceError, OSError) as error:
        raise UsageError(f"{path}: {reason(error)}") from error


def _read(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise UsageError(f"it is larger than {LARGEST_FILE:,} bytes")
    return clean(path.read_text("utf-8-sig"))


def plan_of(tools: ToolRunner, drafts: Sequence[Draft]) -> GraphPlan:
    if len(drafts) > MOST_STEPS:
        raise UsageError(f"line {drafts[MOST_STEPS].line}: a workflow has at most {MOST_STEPS} steps")
    ids: list[str] = []
    for position, draft in enumerate(drafts, 1):
        id = (_title(draft) or _slug(draft.skill))[:80] or "step"
        while id in (*ids, TASK, ITEM):
            id = f"{id}_{position}"
        ids.append(id)
    try:
        steps = []
        for position, draft in enumerate(drafts):
            steps.append(_step(tools, ids[position], draft, _needs(position, drafts, ids)))
        for step in steps:
            check_call(tools, step)
        return GraphPlan(steps)
    except PlanError as error:
        draft = drafts[ids.index(error.step)]
        line = draft.depends_on.line if draft.depends_on and isinstance(error, CycleFound) else draft.line
        raise UsageError(f"line {line}: {error}") from error


def _needs(position: int, drafts: Sequence[Draft], ids: Sequence[str]) -> list[str]:
    """The ids of the steps that this one waits for: those that it names, or else the one before it."""
    mark = drafts[position].depends_on
    if mark is None:
        return [ids[position - 1]] if position else []
    by_id = dict(zip(ids, drafts, strict=True))
    needs = []
    for word in mark.value.split(","):
        if _slug(word) in ("", "none"):
            continue
        found = _steps_named(_slug(word), by_id, ids[position])
        if len(found) != 1:
            fault = f"could be any of {', '.join(found)}" if found else "is not a step"
            raise UsageError(f"line {mark.line}: step {ids[position]} depends on {word.strip()!r}, which {fault}")
        needs += found
    return needs


def _steps_named(name: str, drafts: dict[str, Draft], asking: str) -> list[str]:
    """A step is named by its number, else by its id or title, else by its skill."""
    by_number = []
    by_title = []
    by_skill = []
    for id, draft in drafts.items():
        number = _slug(draft.number)
        if name in (number, f"step{number}", f"step_{number}"):
            by_number.append(id)
        if id == asking:
            continue
        if name in (id, _title(draft)):
            by_title.append(id)
        if name == _slug(draft.skill):
            by_skill.append(id)
    itself = [asking] if name == asking else []  # which is then reported as a cycle
    return by_number or by_title or by_skill or itself


def _step(tools: ToolRunner, id: str, draft: Draft, needs: Sequence[str]) -> Step:
    """A step calls its tool directly when the arguments are known; else the expert works them out from its prose."""
    step = Step(id, depends_on=needs, title=draft.title, skill=draft.skill, instructions=draft.body or draft.title)
    try:
        tool = tools.load(draft.skill.replace("-", "_"))
    except NotFound:
        return step
    required = [name for name, field in tool.input.model_fields.items() if field.is_required()]
    blocks = [fence.code for fence in fences(draft.body) if fence.language in ARGUMENT_LANGUAGES]
    if blocks:
        try:
            arguments = mapping(blocks[0])
        except UsageError as error:
            raise PlanError(id, f"has arguments that cannot be read (their {reason(error)})") from error
    elif len(required) <= 1 and set(required) <= set(SUBJECTS):
        arguments = dict.fromkeys(required, "${task}")
    else:
        return step
    return replace(step, tool=tool.name, skill="", arguments=arguments)


def _team(given: dict[str, Any], name: str, description: str, plan: GraphPlan) -> Props:
    specialists = given.get("specialist_ids") or list(dict.fromkeys(s.tool or s.skill or s.id for s in plan.steps))
    if not isinstance(specialists, list) or any(isinstance(each, list | dict) for each in specialists):
        raise UsageError("specialist_ids should be a list of names")
    defaults = {"name": name, "description": description, "task_pattern": description or name}
    team = {key: str(given.get(key) or default) for key, default in defaults.items()}
    return team | {"workflow": name, "specialist_ids": [str(each) for each in specialists]}


def _title(draft: Draft) -> str:
    """Without the marks that other tools read, such as `[mcp_tool: NAME]`."""
    return _slug(re.sub(r"\[\w+:[^\[\]]*\]", "", draft.title))


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")
