"""The user's decisions: an append-only record for each idea, which its candidate's status follows."""

from collections.abc import Sequence
from typing import Literal

from graftwork.core import clock
from graftwork.errors import Conflict, UsageError
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import records, states, upgrades
from graftwork.pipeline.candidates.emitting import emit
from graftwork.pipeline.candidates.joining import joined
from graftwork.pipeline.candidates.naming import Named, find_idea
from graftwork.pipeline.candidates.shapes import DECIDED, Address, Choice, Decision, Entry, Status

STATUS: dict[Choice, Status] = {"accept": "accepted", "dismiss": "dismissed", "implemented": "implemented"}
PROGRESS: dict[Choice, int] = {"dismiss": 0, "accept": 1, "implemented": 2}
Seen = Status | Literal["undecided"]


def latest(store: Store) -> dict[Address, Decision]:
    """Each reviewed idea's decision as it stands."""
    records = tables.DECISIONS.all(store)
    return {Address.of_record(key): last for key, record in records.items() if (last := standing(record))}


def reviewed_items(store: Store) -> set[str]:
    """The items with a decision on any of their ideas."""
    return {address.item for address in latest(store)}


def settled(store: Store) -> set[str]:
    """The reviewed items, and those that only retell a reviewed idea."""
    reviewed = latest(store)
    items = {address.item for address in reviewed}
    for some in states.supporters(store, [address.idea_id for address in reviewed]).values():
        items.update(supporter.item for supporter in some if not supporter.address.key)
    return items


def record_of(store: Store, address: Address) -> list[Entry]:
    return tables.DECISIONS.get(store, address.record_key) or []


def standing(record: Sequence[Entry]) -> Decision | None:
    for entry in reversed(records.still_standing(record)):
        if entry["decision"] != "undo":
            return Decision(decision=entry["decision"], reason=entry["reason"], at=entry["at"])
    return None


def standing_entry(record: Sequence[Entry]) -> Entry | None:
    """The last entry that no undo has taken back."""
    entries = records.still_standing(record)
    return entries[-1] if entries else None


def decide(
    store: Store,
    id: str,
    choice: Choice | Literal["undo"],
    reason: str = "",
    delegated: bool = False,
    seen: Seen | None = None,
    whole_upgrade: bool = True,
) -> Named:
    """Record a decision on an idea, on the one that it was merged into, and on the advisories that it stands for.

    Returns the idea as it then stands.
    """

    def write() -> Named:
        named = find_idea(store, id)
        if seen:
            _require_unchanged(named, seen)
        if choice == "undo" and not standing(record_of(store, named.address)):
            raise UsageError(f"there is no decision on {id} to undo")
        entry = Entry(decision=choice, reason=reason, at=clock.now())
        if delegated:
            entry["delegated"] = True
        reached = [*_lead_reached(store, named, choice), named]
        if whole_upgrade:
            reached += _rest_of_upgrade(store, reached[0], choice)
        for idea in reached:
            _append(store, idea, entry)
        idea_id = named.address.idea_id
        candidate = states.load(store, [idea_id]).get(idea_id)
        return Named(named.item, joined(store, candidate).candidate if candidate else None)

    return store.atomically(write)


def follow_record(store: Store, named: Named) -> None:
    """Give an idea the status that its record says. Call it inside a transaction."""
    id = named.address.idea_id
    if decision := standing(record_of(store, named.address)):
        # Even a dismissed item has a candidate: it is what later reposts are merged into.
        if named.candidate is None:
            store.apply([states.pending(named.item, named.whole_claim)])
        tables.PINS.delete(store, [id])
        store.update({id: {"accepted_before": None}})
        store.update({id: {"status": STATUS[decision["decision"]]}}, pin=True)
    elif named.candidate:
        tables.PINS.delete(store, [id])
        store.update({id: {"status": states.undecided_status(store, named.candidate), "accepted_before": None}})
        if "profile_version" in named.item.props:
            emit(store, [named.item], same_text=True)


def _require_unchanged(named: Named, seen: Seen) -> None:
    """Only a decision counts as a change: an idea that has been planned meanwhile is as undecided as it was."""
    now = named.candidate.status if named.candidate and named.candidate.is_decided else "undecided"
    if now != (seen if seen in DECIDED else "undecided"):
        raise Conflict(f"nothing was changed: the idea is {now} by now, and no longer {seen}")


def _lead_reached(store: Store, named: Named, choice: Choice | Literal["undo"]) -> list[Named]:
    if not (named.candidate and named.candidate.lead and store.node(named.candidate.lead)):
        return []
    lead = find_idea(store, named.candidate.lead)
    own = standing(record_of(store, named.address))
    return [lead] if _reaches_lead(choice, own, standing(record_of(store, lead.address))) else []


def _rest_of_upgrade(store: Store, named: Named, choice: Choice | Literal["undo"]) -> list[Named]:
    """Only the worst advisory stands for the rest. An `undo` reaches those that were decided together with it."""
    if named.candidate is None:
        return []
    members = upgrades.members(store, named.candidate)
    if choice == "undo":
        undone = standing(record_of(store, named.address))
        members = [member for member in members if standing(record_of(store, member.address)) == undone]
    if members[0].id != named.candidate.id:
        return []
    return [find_idea(store, other.id) for other in members[1:]]


def _reaches_lead(choice: Choice | Literal["undo"], own: Decision | None, leads: Decision | None) -> bool:
    """A decision on a duplicate never sets back an idea that was decided apart from it."""
    if leads == own:
        return True
    if choice == "undo":
        return False
    return leads is None or PROGRESS[choice] >= PROGRESS[leads["decision"]]


def _append(store: Store, named: Named, entry: Entry) -> None:
    record = record_of(store, named.address)
    before = standing_entry(record)
    is_repeat = before is not None and (before["decision"], before["reason"]) == (entry["decision"], entry["reason"])
    is_confirmation = before is not None and "delegated" in before and "delegated" not in entry
    if is_confirmation or not is_repeat:
        tables.DECISIONS.put(store, {named.address.record_key: [*record, entry]})
        tables.DECISION_COUNT.increment(store)
    follow_record(store, named)
