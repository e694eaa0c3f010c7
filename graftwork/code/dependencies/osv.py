"""An advisory in the OSV format as typed data, and whether it touches a dependency."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from graftwork.code.dependencies import versions
from graftwork.code.dependencies.model import Dependency, package_key
from graftwork.code.dependencies.versions import Span
from graftwork.code.manifests import MALFORMED, origins
from graftwork.errors import SourceError, reason

Record = Mapping[str, Any]
Event = tuple[str, str]
"""Its kind, such as `introduced`, and its version."""

ECOSYSTEMS = {"crates": "cargo", "rubygems": "gem", "packagist": "composer"}
"""Our names by the first word of OSV's, where they differ."""
GO_RUNTIME = "stdlib", "toolchain"
RATINGS = (9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.1, "low")


@dataclass(frozen=True)
class Affected:
    """What an advisory says of one package."""

    ecosystem: str
    name: str
    spans: tuple[Span, ...] = ()
    versions: tuple[str, ...] = ()
    """Affected versions, besides those in the spans."""
    fixed: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    """The flawed Go packages, by their import paths."""
    symbols: tuple[str, ...] = ()
    """The flawed functions, qualified with dots: `golang.org/x/image/tiff.Decode`, `time.OffsetDateTime.now_local`."""
    informational: str = ""
    """RustSec's word for a notice that is no vulnerability: unmaintained, unsound or notice."""

    def is_about(self, dependency: Dependency) -> bool:
        if dependency.runtime:
            return self.ecosystem == dependency.name == "go" and self.name in GO_RUNTIME
        is_same = package_key(self.ecosystem, self.name) == package_key(dependency.ecosystem, dependency.name)
        return is_same and dependency.origin != origins.PATH

    def covers(self, dependency: Dependency) -> bool:
        """Whether the dependency's version is affected or, if it has none, its range admits one that is."""
        if any(dependency.may_be_in(span) for span in self.spans):
            return True
        if version := dependency.version:
            return any(v == version or versions.compare(self.ecosystem, v, version) == 0 for v in self.versions)
        if dependency.is_set_elsewhere:
            return False
        return any(versions.satisfies(self.ecosystem, v, dependency.requirement) for v in self.versions)

    def fix_for(self, dependency: Dependency) -> str:
        """The first fixed version after the dependency's own, or nothing if there is none."""
        ours = dependency.version or versions.lower_bound(self.ecosystem, dependency.requirement) or "0.0.0-0"
        later = [fixed for fixed in self.fixed if versions.compare(self.ecosystem, fixed, ours) == 1]
        safe = [fixed for fixed in later if not any(versions.within(self.ecosystem, fixed, s) for s in self.spans)]
        return min(safe, key=lambda fixed: versions.sort_key(self.ecosystem, fixed), default="")


@dataclass(frozen=True)
class Advisory:
    id: str
    aliases: tuple[str, ...] = ()
    summary: str = ""
    details: str = ""
    packages: tuple[Affected, ...] = ()
    severity: str = ""
    """critical, high, medium or low, if the record rates it."""
    score: float | None = None
    """By CVSS."""
    withdrawn: bool = False
    published: str = ""
    references: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.aliases

    def affecting(self, dependency: Dependency) -> Affected | None:
        """The entry that puts the dependency in the advisory's range, if any does."""
        if self.withdrawn:
            return None
        return next((entry for entry in self.packages if entry.is_about(dependency) and entry.covers(dependency)), None)


def is_record(data: object) -> bool:
    """Whether parsed JSON or YAML is an OSV record."""
    if not isinstance(data, dict) or not isinstance(data.get("id"), str):
        return False
    affected = data.get("affected")
    if isinstance(affected, list) and affected:
        return all(isinstance(entry, dict) and entry.keys() & {"package", "ranges", "versions"} for entry in affected)
    return "modified" in data and bool(data.keys() & {"schema_version", "affected", "withdrawn"})


def parse(record: Record) -> Advisory:
    try:
        score = _score(record)
        return Advisory(
            record["id"],
            tuple(str(alias).strip() for alias in record.get("aliases") or () if alias),
            (record.get("summary") or "").strip(),
            (record.get("details") or "").strip(),
            tuple(_affected(entry) for entry in record.get("affected") or () if entry.get("package")),
            _severity(record, score),
            score,
            bool(record.get("withdrawn")),
            str(record.get("published") or ""),
            tuple(reference["url"] for reference in record.get("references") or () if reference.get("url")),
        )
    except MALFORMED as error:
        raise SourceError(f"it is not a valid OSV record ({reason(error)})") from error


def _affected(entry: Record) -> Affected:
    word = re.split(r"[.:]", entry["package"]["ecosystem"].strip().lower())[0]
    ecosystem = ECOSYSTEMS.get(word, word)
    database = entry.get("database_specific") or {}
    specific = entry.get("ecosystem_specific") or {}
    spans: list[Span] = []
    fixed = []
    for events in _version_ranges(entry):
        spans += _spans(ecosystem, events)
        fixed += [version for kind, version in events if kind == "fixed"]
    return Affected(
        ecosystem,
        entry["package"]["name"].strip(),
        tuple(_bounded(span, database.get("last_known_affected_version_range", "")) for span in spans),
        tuple(map(str, entry.get("versions") or ())),
        tuple(fixed),
        tuple(each["path"] for each in specific.get("imports") or () if "path" in each),
        tuple(_symbols(specific)),
        database.get("informational") or "",
    )


def _version_ranges(entry: Record) -> Iterator[list[Event]]:
    """The events of each range, but for ranges of commits."""
    for stated in entry.get("ranges") or ():
        if stated.get("type") == "GIT":
            continue
        events = []
        for event in stated.get("events") or ():
            events += [(kind, str(version)) for kind, version in event.items()]
        yield events


def _bounded(span: Span, last_known: str) -> Span:
    """Apply the bound that GitHub gives apart, for a range in which it knows no fixed release."""
    bound = re.fullmatch(r"(<=?) *(\S+)", last_known)
    return Span(span.lower, bound[2], includes_upper=bound[1] == "<=") if bound and not span.upper else span


def _spans(ecosystem: str, events: list[Event]) -> Iterator[Span]:
    limits = [version for kind, version in events if kind == "limit"]
    for span in _walk(_in_order(ecosystem, [event for event in events if event[0] != "limit"])):
        yield from (_limited(ecosystem, span, limit) for limit in limits or ["*"])


def _walk(events: list[Event]) -> Iterator[Span]:
    """Go through a range's events from the oldest, as the OSV schema prescribes."""
    start: str | None = None
    for kind, version in events:
        if kind == "introduced" and start is None:
            start = "" if version == "0" else version
        elif kind != "introduced" and start is not None:
            yield Span(start, version, includes_upper=kind == "last_affected")
            start = None
    if start is not None:
        yield Span(start)


def _in_order(ecosystem: str, events: list[Event]) -> list[Event]:
    """A version that both introduces and fixes the flaw changes nothing: it joins two spans, or is an empty one."""
    cancelled = {version for kind, version in events if kind == "fixed" and ("introduced", version) in events}
    beginning = [event for event in events if event == ("introduced", "0")]
    rest = [event for event in events if event not in beginning and event[1] not in cancelled]
    if all(versions.sort_key(ecosystem, version) is not None for _, version in rest):
        rest.sort(key=lambda event: (versions.sort_key(ecosystem, event[1]), event[0] != "introduced"))
    return beginning + rest


def _limited(ecosystem: str, span: Span, limit: str) -> Span:
    if "*" in limit or (span.upper and versions.compare(ecosystem, span.upper, limit) == -1):
        return span
    return Span(span.lower, limit)


def _symbols(specific: Record) -> Iterator[str]:
    for imported in specific.get("imports") or ():
        if "path" in imported:
            yield from (f"{imported['path']}.{symbol}" for symbol in imported.get("symbols") or ())
        else:  # PyPA's form
            yield from (f"{module}.{imported['attribute']}" for module in imported.get("modules") or ())
    functions = (specific.get("affects") or {}).get("functions") or specific.get("affected_functions") or ()
    yield from (function.replace("::", ".") for function in functions)


def _score(record: Record) -> float | None:
    ratings = list(record.get("severity") or ())
    for entry in record.get("affected") or ():
        ratings += entry.get("severity") or ()
    scores = [_cvss(rating["type"], rating["score"]) for rating in ratings]
    return max(filter(None, scores), default=None)


def _cvss(kind: str, vector: str) -> float | None:
    import cvss

    calculator = {"CVSS_V2": cvss.CVSS2, "CVSS_V3": cvss.CVSS3, "CVSS_V4": cvss.CVSS4}.get(kind)
    try:
        return float(calculator(vector).base_score) if calculator else None
    except cvss.CVSSError:
        return None


def _severity(record: Record, score: float | None) -> str:
    stated = str((record.get("database_specific") or {}).get("severity", "")).lower().replace("moderate", "medium")
    if stated in [rating for _, rating in RATINGS]:
        return stated
    return next((rating for least, rating in RATINGS if (score or 0) >= least), "")
