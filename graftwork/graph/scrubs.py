"""How `forget` clears the tables that can repeat an item's words. Each table names its way in `tables.py`."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any

from graftwork.graph.model import Node
from graftwork.text.json_strings import strings_in

if TYPE_CHECKING:
    from graftwork.graph.store import Store
    from graftwork.graph.table import Table

Rows = dict[str, Any]
RUN_OF_WORDS = 6
"""Every quote of twice this many words, less one, is recognised."""
ERASED = "its result named something that has been forgotten"


class Erased:
    """What is being forgotten."""

    def __init__(self, nodes: Sequence[Node], also_named: Collection[str] = (), people: Collection[str] = ()) -> None:
        """`also_named` are the ids of what goes with the nodes, such as their ideas."""
        self.nodes = nodes
        self.ids = {node.id for node in nodes}
        self.people = set(people)
        texts = [str(node.props["text"]) for node in nodes if node.props.get("text")]
        self._names = {*self.ids, *also_named, *texts}
        self._quotes = {hash(run) for text in texts for run in _runs(text, RUN_OF_WORDS)}

    def is_repeated_in(self, value: Any) -> bool:
        """Whether a JSON value names any of it, or quotes it."""
        return any(text in self._names or self._is_quoted_in(text) for text in strings_in(value))

    def _is_quoted_in(self, text: str) -> bool:
        return any(hash(run) in self._quotes for run in _runs(text, 1))


class Scrub(Enum):
    """The common ways."""

    BY_KEY = "the row whose key is the item's id is deleted"
    WITH_OWNER = "the rows are part of the item's patch, and go with it"
    IF_REPEATS = "a row is deleted if its key or value names an erased item, or quotes it"


Scrubber = Callable[[Rows, Erased], Rows]
"""Any other way: given all of a table's rows, it returns those that change. None deletes one."""


def scrub(store: "Store", table: "Table[Any]", erased: Erased) -> None:
    if table.private is Scrub.BY_KEY:
        table.delete(store, [table.prefix + id for id in erased.ids])
    elif table.private is Scrub.IF_REPEATS:
        table.delete(store, [key for key, value in table.all(store).items() if erased.is_repeated_in([key, value])])
    elif callable(table.private):
        table.put(store, table.private(table.all(store), erased))


def judgements(rows: Rows, erased: Erased) -> Rows:
    """An answer's key is a hash. It is found by its reason, which the item's own reasoning repeats."""
    judged = [node for node in erased.nodes if "judge" in node.props]
    remarks = [claim["remarks"] for node in judged for claim in node.props.get("claims", ())]
    reasoning = "\n".join([*remarks, *(str(node.props.get("evolution_reasoning", "")) for node in judged)])

    def is_theirs(answer: Any) -> bool:
        reasons = [judgement.get("reason") for judgement in (answer, *answer.get("claims", {}).values())]
        return any(reason in reasoning for reason in reasons if reason) or erased.is_repeated_in(answer)

    return {key: None for key, answer in rows.items() if is_theirs(answer)}


def job_results(rows: Rows, erased: Erased) -> Rows:
    return {key: job | {"result": None} for key, job in rows.items() if erased.is_repeated_in(job.get("result"))}


def job_loads(rows: Rows, erased: Erased) -> Rows:
    """Tell each open job to pass over these items and people, and blank the copies that it has read already."""
    gone = erased.ids | erased.people

    def blanked(entry: Any) -> Any:
        if not (isinstance(entry, dict) and "text" in entry):
            return entry
        authors = [edge[2] for edge in entry["edges"] if edge[1] == "CREATED_BY_PERSON"]
        if gone.isdisjoint([entry["id"], *authors]):
            return entry
        return entry | {"title": "", "text": "", "props": {}, "places": [], "follow": []}

    changed = {}
    for key, load in rows.items():
        after = list(map(blanked, load))
        if after != load:
            changed[key] = after
    for job in {key.partition("/")[0] for key in rows}:
        key = f"{job}/forgotten"
        changed[key] = sorted(gone.union(rows.get(key, ())))
    return changed


def workflow_runs(rows: Rows, erased: Erased) -> Rows:
    """A later step may hold what it made of an earlier one's result, so all the steps of a run are blanked."""
    changed = {key: run | {"task": ""} for key, run in rows.items() if erased.is_repeated_in(run.get("task"))}
    steps = {key: step for key, step in rows.items() if step.get("result") is not None or step.get("reason")}
    repeating = [key for key, step in steps.items() if erased.is_repeated_in([step["result"], step["reason"]])]
    runs = {key.partition("/")[0] for key in repeating}
    for key, step in steps.items():
        if key.partition("/")[0] in runs:
            changed[key] = step | {"result": None, "reason": ERASED}
    return changed


def held_posts(rows: Rows, erased: Erased) -> Rows:
    """The other posts of a search have been paid for, and stay."""
    gone = {node.id.rpartition(":")[2] for node in erased.nodes if node.label == "SocialPost"}
    changed = {}
    for key, held in rows.items():
        posts = [post for post in held["posts"] if gone.isdisjoint([post["id"], post["reposts"]])]
        ids = [post["id"] for post in posts if post["id"] in held["ids"]]
        changed[key] = held | {"ids": ids, "posts": posts}
    return changed


def learnt_weights(rows: Rows, erased: Erased) -> Rows:
    """What was learnt from decisions holds the items' words. It is learnt afresh from what is left."""
    return {key: None for key in rows if key not in ("profile.code", "profile.parts", "profile.interests")}


def _runs(text: str, step: int) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return (tuple(words[at : at + RUN_OF_WORDS]) for at in range(0, len(words) - RUN_OF_WORDS + 1, step))
