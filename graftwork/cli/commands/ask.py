"""Ask the expert agent, which answers from the graph with checked citations."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from graftwork.access.limits import EXPERT
from graftwork.agent.results import Result
from graftwork.cli.terminal import Terminal
from graftwork.core.engine import Engine
from graftwork.errors import UsageError
from graftwork.tools import execute


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", nargs="+", metavar="TASK")
    parser.add_argument("--agent", default=EXPERT, help="a template of your own, in place of the expert")


def run(engine: Engine, arguments: Namespace, terminal: Terminal) -> int:
    if not (task := " ".join(arguments.task).strip()):
        raise UsageError("ask needs a task")
    if not engine.has_store:
        raise UsageError("there is no store here to answer from; run `graftwork init` or `graftwork ingest` first")
    call = {"action": "execute_agent", "agent_name": arguments.agent, "task": task}
    result: Result = execute(engine, "graph_orchestrate", call)
    terminal.show(result, _lines)
    for each in result["unbound"]:
        terminal.say(f"The toolset {each['toolset']} is not bound ({each['why']}): {each['reason']}")
    for note in result["notes"]:
        terminal.say(note)
    if result["failed"]:
        terminal.say(f"graftwork: {result['error']}")
    if result["handled_by"] == "agent":
        terminal.say(f"{result['run_id']} cost ${result['cost_usd']:.4f}")
    return int(result["status"] != "done")


def _lines(result: Result) -> Iterator[str]:
    if result["answer"]:
        yield result["answer"] + "\n" * bool(result["citations"])
    for each in result["citations"]:
        yield f"[{each['number']}] {each['name'] or each['id']}  {each['source']}".rstrip()
