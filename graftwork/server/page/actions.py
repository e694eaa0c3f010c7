"""What the page's buttons do. Each names its subject by id, with the status that the page shows for it."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from graftwork.evolution.shapes import Shown
from graftwork.jobs.watches import Watch
from graftwork.pipeline.candidates.decisions import STATUS, standing
from graftwork.pipeline.candidates.shapes import Address, Choice, Entry

DONE: dict[Choice, str] = {"accept": "Accepted", "dismiss": "Dismissed", "implemented": "Done"}


class Call(TypedDict):
    tool: str
    arguments: dict[str, Any]


class Action(TypedDict):
    call: Call
    done: str
    """What to say afterwards."""
    name: NotRequired[str]
    row: NotRequired[str]
    """The id of the row that it takes off its list."""
    undo: NotRequired[Call]
    dialog: NotRequired[str]
    """The dialog that asks first."""


def plain(done: str, tool: str, /, **arguments: Any) -> Action:
    return Action(call=_call(tool, **arguments), done=done)


def decision(id: str, name: str, choice: Choice, seen: str = "undecided") -> Action:
    action = Action(
        call=_call("review", id=id, decision=choice, seen=seen),
        undo=_call("review", id=id, decision="undo", seen=STATUS[choice]),
        done=f"{DONE[choice]}: {name}",
        name=name,
        row=id,
    )
    if choice == "dismiss":
        action["dialog"] = "dismissal"
    return action


def taking_back(idea: Shown) -> Action | None:
    """Its undo makes the same decision again. None if no decision stands."""
    last = standing(idea["decisions"])
    if last is None:
        return None
    before = standing([*idea["decisions"], Entry(decision="undo", reason="", at="")])
    then = STATUS[before["decision"]] if before else "undecided"
    return Action(
        call=_call("review", id=idea["id"], decision="undo", seen=idea["status"]),
        undo=_call("review", id=_surviving_id(idea), decision=last["decision"], reason=last["reason"], seen=then),
        done=f"Taken back: {idea['name']}",
        name=idea["name"],
        row=idea["id"],
    )


def restoring(id: str, name: str) -> Action:
    return Action(
        call=_call("restore", id=id),
        undo=_call("restore", id=id, undo=True),
        done=f"Restored: {name}",
        name=name,
        row=f"skipped:{id}",
    )


def removal(watch: Watch, name: str) -> Action:
    """It asks first: a watch's history, and any credentials in its address, cannot be brought back."""
    call = _call("watch", action="remove", target=watch["id"])
    return Action(call=call, done=f"No longer watching {name}", name=name, dialog="removal")


def _surviving_id(idea: Shown) -> str:
    """An item that was an idea only by the user's decision ceases to be one when that is taken back."""
    is_whole_item = idea["id"] == Address(idea["item"]).idea_id
    has_other_ideas = any(claim["id"] for claim in idea["other_claims"])
    return idea["item"] if is_whole_item and not has_other_ideas else idea["id"]


def _call(tool: str, /, **arguments: Any) -> Call:
    return Call(tool=tool, arguments=arguments)
