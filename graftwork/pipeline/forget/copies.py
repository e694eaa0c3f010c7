"""Bookkeeping can repeat an item's words: results of jobs, steps and agents, the judge's reasons, the queue."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from graftwork.core.items import Item
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.pipeline.patches import candidate_id

RUN_OF_WORDS = 6
"""Every quote of twice this many words, less one, is recognised."""
ERASED = "its result named something that has been forgotten"


def scrub(store: Store, nodes: Sequence[Node]) -> None:
    """Blank each record that names one of these nodes or quotes it."""
    repeats = _recogniser(nodes)
    posts = {node.id.rpartition(":")[2] for node in nodes if node.label == "SocialPost"}
    records = tables.WORKFLOW_RUNS.all(store)
    tasks = [key for key, run in records.items() if repeats(run.get("task"))]
    steps = {key: step for key, step in records.items() if step.get("result") is not None or step.get("reason")}
    # A later step may hold what it made of an earlier one's result, so the whole run is blanked.
    runs = {key.partition("/")[0] for key, step in steps.items() if repeats([step["result"], step["reason"]])}
    jobs = [key for key, job in tables.ENDED_JOBS.all(store).items() if repeats(job.get("result"))]
    answers = [key for key, run in tables.AGENT_RUNS.all(store).items() if repeats(run)]

    reasoning = "\n".join(str(node.props.get("evolution_reasoning", "")) for node in nodes if "judge" in node.props)
    reasons = {key: answer["reason"] for key, answer in tables.JUDGEMENTS.all(store).items()}
    judgements = [key for key, reason in reasons.items() if reason and (reason in reasoning or repeats(reason))]

    def write() -> None:
        tables.JUDGEMENTS.delete(store, judgements)
        blanked = tables.WORKFLOW_RUNS.get_many(store, [key for key in steps if key.partition("/")[0] in runs])
        tables.WORKFLOW_RUNS.put(
            store, {key: step | {"result": None, "reason": ERASED} for key, step in blanked.items()}
        )
        tables.WORKFLOW_RUNS.put(
            store, {k: run | {"task": ""} for k, run in tables.WORKFLOW_RUNS.get_many(store, tasks).items()}
        )
        tables.ENDED_JOBS.put(
            store, {key: job | {"result": None} for key, job in tables.ENDED_JOBS.get_many(store, jobs).items()}
        )
        tables.AGENT_RUNS.delete(store, answers)
        for key, held in tables.X_HELD.all(store).items():
            kept = [post for post in held["posts"] if posts.isdisjoint([post["id"], post["reposts"]])]
            ids = [post["id"] for post in kept if post["id"] in held["ids"]]
            tables.X_HELD.put(store, {key: held | {"ids": ids, "posts": kept}})

    store.atomically(write)


def unqueue(store: Store, ids: Collection[str]) -> None:
    """Tell each open job to pass over these items and people, and blank the copies that it has read already."""
    gone = set(ids)

    def blanked(row: Any) -> Any:
        is_gone = isinstance(row, dict) and "text" in row and not gone.isdisjoint(Item.from_json(row).forgotten_as)
        return row | {"title": "", "text": "", "props": {}, "places": [], "follow": []} if is_gone else row

    for job in tables.JOBS.all(store):
        loads, key = tables.JOB_LOADS.all(store, f"{job}/"), f"{job}/forgotten"
        changed = {task: after for task, load in loads.items() if (after := list(map(blanked, load))) != load}
        tables.JOB_LOADS.put(store, changed | {key: sorted(gone.union(loads.get(key, ())))})


def unlearn(store: Store, nodes: Sequence[Node]) -> None:
    """What was learnt from a reviewed item holds its words. Every process learns afresh from what is left."""
    if tables.DECISIONS.get_many(store, {id for node in nodes for id in (node.id, node.props.get("thread", node.id))}):
        tables.PROFILE.delete(store, ["profile.taste"])
        tables.DECISION_COUNT.increment(store)


def _recogniser(nodes: Sequence[Node]) -> Callable[[Any], bool]:
    names = {name for node in nodes for name in (node.id, candidate_id(node.id), node.props.get("text")) if name}
    quotes = {hash(run) for node in nodes for run in _runs(str(node.props.get("text", "")), RUN_OF_WORDS)}

    def repeats(value: Any) -> bool:
        if isinstance(value, dict | list):
            return any(map(repeats, value.values() if isinstance(value, dict) else value))
        return isinstance(value, str) and (value in names or any(hash(run) in quotes for run in _runs(value, 1)))

    return repeats


def _runs(text: str, step: int) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return (tuple(words[at : at + RUN_OF_WORDS]) for at in range(0, len(words) - RUN_OF_WORDS + 1, step))
