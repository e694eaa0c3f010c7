"""List, show, run and resume workflows, or compile a skill into one."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.tools import execute
from graftwork.workflows.skills import read_mapping

COUNTS = ("added", "updated", "unchanged", "skipped", "failed")
PASSED_ON = ("name", "run_id", "version", "queue", "description", "skill_dir")


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="the built-in and saved workflows")
    show = actions.add_parser("show", help="a workflow's steps")
    run = actions.add_parser("run", help="run a workflow")
    save = actions.add_parser("save", help="save a plan from a YAML or JSON file, as a new version")
    for named in show, run, save:
        named.add_argument("name")
    run.add_argument("words", nargs="*", metavar="TASK", help="such as the topic to search")
    run.add_argument("--task", default="", help="the same, as an option")
    save.add_argument("file", type=Path)
    save.add_argument("--description", default="")
    actions.add_parser("compile", help="turn a SKILL.md folder into a workflow").add_argument(
        "skill_dir", metavar="DIR"
    )
    actions.add_parser("runs", help="the latest runs").add_argument("name", nargs="?", default="")
    actions.add_parser("status", help="a run, step by step").add_argument("run_id")
    resume = actions.add_parser("resume", help="finish a run that failed or was interrupted")
    resume.add_argument("run_id")
    for versioned in show, run:
        versioned.add_argument("--version", type=int, help="an earlier version")
    for running in run, resume:
        running.add_argument("--queue", action="store_true", help="leave it to a worker")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    action = arguments.action or "list"
    call: dict[str, Any] = {key: value for key, value in vars(arguments).items() if key in PASSED_ON}
    if action == "run":
        call["task"] = " ".join([arguments.task, *arguments.words])
    if action == "save":
        call["plan"] = read_mapping(arguments.file)
    result = execute(engine, "workflow", call | {"action": action})
    terminal.show(result, LINES.get(action, _run_lines))
    return 1 if result.get("status") in ("failed", "partial", "interrupted") else 0


def _list_lines(result: dict[str, Any]) -> Iterator[str]:
    width = max(len(each["name"]) for each in result["workflows"])
    for each in result["workflows"]:
        yield f"{each['name']:<{width}}  {_version(each):<10}  {' '.join(each['description'].split())}"


def _plan_lines(shown: dict[str, Any]) -> Iterator[str]:
    yield f"{shown['name']} ({_version(shown)})  {shown['description']}".rstrip()
    for step in shown["plan"]["steps"]:
        yield f"  {step['id']}: {'; '.join(_step_phrases(step))}"


def _step_phrases(step: dict[str, Any]) -> Iterator[str]:
    if step["tool"]:
        yield f"{step['tool']} {orjson.dumps(step['arguments']).decode()}"
    else:
        yield step["skill"] or "in prose"
    if step["for_each"]:
        yield f"for each of {step['for_each']}"
    if step["optional"]:
        yield "optional"
    if step["depends_on"]:
        yield f"after {', '.join(step['depends_on'])}"


def _compiled_lines(compiled: dict[str, Any]) -> Iterator[str]:
    yield f"Compiled {compiled['workflow_id']} and {compiled['team_config_id']}."
    if compiled["steps_in_prose"]:
        yield f"These steps are in prose, and need the expert agent: {', '.join(compiled['steps_in_prose'])}"


def _runs_lines(result: dict[str, Any]) -> list[str]:
    lines = [f"{run['run_id']}  {run['created_at']}  {run['status']:<11}  {run['workflow']}" for run in result["runs"]]
    return lines or ["No runs."]


def _run_lines(ended: dict[str, Any]) -> Iterator[str]:
    yield f"{ended['run_id']}  {ended['workflow']}: {ended['status']}"
    width = max(len(step["id"]) for step in ended["steps"])
    for step in ended["steps"]:
        told = "; ".join(filter(None, [_gist(step["result"]), step["reason"]]))
        yield f"  {step['id']:<{width}}  {step['status']:<7}  {told}".rstrip()
    if ended["status"] in ("failed", "partial", "interrupted"):
        yield f"To try the unfinished steps again: graftwork workflow resume {ended['run_id']}"


def _gist(result: Any) -> str:
    """A few words on a result of any shape; `--json` has all of it."""
    if isinstance(result, list):
        return _list_gist(result)
    if not isinstance(result, dict):
        return ""
    report = result.get("ingested") or result
    if all(isinstance(report.get(count), int) for count in COUNTS):
        return ", ".join(f"{report[count]} {count}" for count in COUNTS if report[count]) or "nothing found"
    if result.get("answer") and "posts" not in result:
        return " ".join(str(result["answer"]).split())
    lists = {key.replace("_", " "): len(value) for key, value in result.items() if isinstance(value, list)}
    return ", ".join(f"{count} {key}" for key, count in lists.items() if count)


def _list_gist(results: list[Any]) -> str:
    attempts = [each for each in results if isinstance(each, dict) and {"idea", "branch", "status"} <= each.keys()]
    branches = [f"{attempt['branch'] or attempt['idea']} ({attempt['status']})" for attempt in attempts]
    return ", ".join(branches) or f"{len(results)} results"


def _version(workflow: dict[str, Any]) -> str:
    return f"version {workflow['version']}" if workflow["version"] else "built in"


LINES = {"list": _list_lines, "show": _plan_lines, "save": _plan_lines, "compile": _compiled_lines, "runs": _runs_lines}
