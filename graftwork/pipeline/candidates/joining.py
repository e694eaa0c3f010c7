"""Tells the advisories of one upgrade as one idea: its version, its name and all the lines that it touches."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from graftwork.classifiers.verdict import ClaimVerdict, DependencyChange, Use
from graftwork.code.dependencies import fixed_versions, package_key
from graftwork.code.dependencies.fixed_versions import Flaw
from graftwork.graph.model import Node, Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import upgrades
from graftwork.pipeline.candidates.shapes import FIXED_IN, Candidate, Identity


class Advisory(TypedDict):
    id: str
    """Of its own idea, for `show`, and for a decision on it alone."""
    name: str
    source: str
    fixed_in: str
    urgent: bool
    cleared: bool
    """False only where no version is free of all the upgrade's advisories."""


class Upgrade(TypedDict):
    version: str
    """The lowest that clears them all."""
    advisories: list[Advisory]
    """The worst first. Its idea has the plan."""


class Joined(NamedTuple):
    candidate: Candidate
    """To be read, and never stored. The worst advisory has the name and the `dependency` of the whole upgrade."""
    upgrade: Upgrade | None
    """None unless there are several advisories."""


def joined(store: Store, candidate: Candidate) -> Joined:
    """The candidate, which must be loaded whole, with the other advisories that its upgrade settles."""
    if candidate.upgrade is None:
        return Joined(candidate, None)
    members = _distinct(upgrades.members(store, candidate))
    items = _items_of(store, members)
    members = [member for member in members if member.item in items]  # one may have been forgotten meanwhile
    if len(members) < 2:
        return Joined(candidate, None)
    upgrade = _upgrade(members, items)
    if members[0].id != candidate.id:
        return Joined(candidate, upgrade)
    change = _change(candidate).copy()
    label, _, _ = change["replacement"].rpartition(" ")
    change["replacement"] = f"{label} {upgrade['version']}"
    change["uses"] = _uses(members)
    props = dict(candidate.props)
    props["name"] = _name(label, upgrade)
    props["claim"] = _claim(candidate) | {"dependency": change}
    return Joined(Candidate(candidate.id, props), upgrade)


def _distinct(members: Sequence[Candidate]) -> list[Candidate]:
    """Two databases' records of one flaw are apart until `evolve` merges them."""
    first: dict[str, Candidate] = {}
    for member in members:
        first.setdefault(_claim(member)["identity"], member)
    return list(first.values())


def _items_of(store: Store, members: Sequence[Candidate]) -> dict[str, Node]:
    wanted = Where().having("id", "in", [member.item for member in members])
    return {item.id: item for item in store.select(wanted, fields=["url", "source", "advisory"])}


def _upgrade(members: Sequence[Candidate], items: Mapping[str, Node]) -> Upgrade:
    ecosystem = Identity.parse(_claim(members[0])["identity"]).ecosystem
    flaws = [_flaw(member, items[member.item]) for member in members]
    version = fixed_versions.lowest_clearing(ecosystem, flaws)
    advisories = []
    for member, flaw in zip(members, flaws, strict=True):
        item = items[member.item]
        advisories.append(
            Advisory(
                id=member.id,
                name=_without_action(member.props["name"], flaw.fix),
                source=str(item.props.get("url") or item.props.get("source", "")),
                fixed_in=flaw.fix,
                urgent=member.is_urgent,
                cleared=flaw.is_cleared_by(ecosystem, version),
            )
        )
    return Upgrade(version=version, advisories=advisories)


def _flaw(member: Candidate, item: Node) -> Flaw:
    """An OSV record says which versions are affected. For prose, they follow from the fixed ones."""
    change = _change(member)
    _, _, fix = change["replacement"].rpartition(" ")
    identities = [Identity.parse(each) for each in (_claim(member)["identity"], *change["aliases"])]
    ecosystem = identities[0].ecosystem
    if item.props.get("advisory"):
        return _recorded_flaw(item, fix, ecosystem, change["package"])
    named = [identity.name.removeprefix(FIXED_IN) for identity in identities if identity.is_release]
    fixed = fixed_versions.in_order(named, ecosystem)
    return Flaw(fix, tuple(fixed), fixed_versions.branches(fixed, [], ecosystem))


def _recorded_flaw(item: Node, fix: str, ecosystem: str, package: str) -> Flaw:
    from graftwork.code.dependencies import osv

    names = osv.GO_RUNTIME if (ecosystem, package) == ("go", "go") else [package]
    ours = {package_key(ecosystem, name) for name in names}
    entries = [
        entry
        for entry in osv.parse(item.props["advisory"]).packages
        if package_key(entry.ecosystem, entry.name) in ours
    ]
    fixed = tuple(version for entry in entries for version in entry.fixed)
    spans = tuple(span for entry in entries for span in entry.spans)
    return Flaw(fix, fixed, spans)


def _uses(members: Sequence[Candidate]) -> list[Use]:
    """The worst advisory's lines first; as for one advisory, the manifests and then the tests last."""
    from graftwork.code.kinds import is_test
    from graftwork.code.languages import language_name

    by_line: dict[tuple[str, int], Use] = {}
    for member in members:
        for use in _change(member)["uses"]:
            by_line.setdefault((use["path"], use["line"]), use)
    return sorted(by_line.values(), key=lambda use: (is_test(use["path"]), not language_name(use["path"])))


def _name(label: str, upgrade: Upgrade) -> str:
    advisories = upgrade["advisories"]
    cleared = sum(advisory["cleared"] for advisory in advisories)
    count = str(cleared) if cleared == len(advisories) else f"{cleared} of {len(advisories)}"
    return f"Upgrade {label} to {upgrade['version']} for {count} advisories"


def _without_action(name: str, fix: str) -> str:
    """The flaw and its id, from "Upgrade kettle to 2.5: a leak (CVE-2030-1)"."""
    _, _, flaw = name.partition(f" to {fix}")
    return flaw.lstrip(": ") or name


def _claim(member: Candidate) -> ClaimVerdict:
    claim: ClaimVerdict = member.props["claim"]
    return claim


def _change(member: Candidate) -> DependencyChange:
    change: DependencyChange = member.props["claim"]["dependency"]
    return change
