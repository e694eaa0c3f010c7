"""Joins two people's records of decisions on one idea. The result is the same whoever merges, and however often."""

from collections import Counter
from collections.abc import Sequence

from graftwork.pipeline.candidates.shapes import Entry


def name_of(entry: Entry) -> str:
    return f"{entry['at']} {entry['decision']}"


def still_standing(record: Sequence[Entry]) -> list[Entry]:
    """The decisions that no `undo` has taken back, the latest last."""
    stack: list[Entry] = []
    for entry in record:
        _replay(stack, entry)
    return stack


def merged(ours: Sequence[Entry], theirs: Sequence[Entry]) -> list[Entry] | None:
    """Both records in the order of time, or None if theirs adds nothing."""
    own = _with_targets(ours)
    other = _with_targets(theirs)
    if not _missing(own, other):
        return None
    joined: list[Entry] = []
    for moment in sorted({entry["at"] for entry in (*own, *other)}):
        # Time cannot order what two people did in one second, so their words do.
        both = [_at(moment, own), _at(moment, other)]
        first, second = sorted(both, key=lambda entries: (-len(entries), list(map(_identity, entries))))
        joined += first + _missing(first, second)
    return joined


def _replay(stack: list[Entry], entry: Entry) -> Entry | None:
    """Returns the decision that this entry takes back."""
    if entry["decision"] != "undo":
        stack.append(entry)
        return None
    for place in reversed(range(len(stack))):
        if entry.get("undoes") in (None, name_of(stack[place])):
            return stack.pop(place)
    return None


def _with_targets(record: Sequence[Entry]) -> list[Entry]:
    """Each `undo` names what it took back, since someone else's decision may come to stand between them."""
    stack: list[Entry] = []
    entries = []
    for entry in record:
        undone = _replay(stack, entry)
        entries.append(Entry({**entry, "undoes": name_of(undone)}) if undone else entry)
    return entries


def _at(moment: str, record: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in record if entry["at"] == moment]


def _missing(record: Sequence[Entry], others: Sequence[Entry]) -> list[Entry]:
    unmatched = Counter(map(_identity, record))
    missing = []
    for entry in others:
        unmatched[_identity(entry)] -= 1
        if unmatched[_identity(entry)] < 0:
            missing.append(entry)
    return missing


def _identity(entry: Entry) -> tuple[str, str, str]:
    return name_of(entry), entry["reason"], entry.get("undoes", "")
