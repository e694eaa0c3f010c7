"""Decides whether an advisory touches the project, and how much."""

from collections.abc import Iterable
from dataclasses import dataclass

from graftwork.code.dependencies import Dependency, osv
from graftwork.code.uses import Use, parts_of
from graftwork.graph.model import digest
from graftwork.pipeline.candidates.shapes import FIXED_IN, Identity
from graftwork.pipeline.news.advisories.reports import Report
from graftwork.pipeline.news.matching.matcher import Matcher
from graftwork.pipeline.news.matching.scope import PROBABLE
from graftwork.pipeline.news.packages import Package, oldest_of, series_of, standing, version_of
from graftwork.pipeline.news.places import manifests_of, ordered_places
from graftwork.pipeline.news.reading.mentions import Mention
from graftwork.pipeline.news.reading.phrases import Api
from graftwork.pipeline.news.shapes import IDEA_WORTH, Finding
from graftwork.pipeline.news.words import is_telling, listed

REACHED = 0.94
"""The pinned version is affected, and the code uses what is flawed."""
INSTALLED = 0.84
"""A direct dependency is affected, and the advisory does not say where."""
ALLOWED = 0.8
"""The declared range allows an affected version, and the code uses what is flawed."""
ELSEWHERE = 0.7
"""The flaw is in a transitive dependency, or in an API that the code does not use itself."""
BARELY = 0.62
NO_IDEA = 0.45
UNSOUND = 0.15
"""Less for a notice that is no vulnerability."""
FOR_SEVERITY = {"critical": 0.05, "high": 0.03, "low": -0.03}
FOR_ORIGIN = {"release": -0.04, "history": -0.08}
LONGEST_SUMMARY = 90
MOST_IMPORTS = 10


@dataclass(frozen=True)
class Exposure:
    """What the project's code has to do with a flaw."""

    uses: list[Use]
    """Of the flawed API or, in Go, the flawed package."""
    names: list[str]
    """Of what the advisory says is flawed. There are none if it blames the package as a whole."""
    is_out_of_reach: bool
    """The flaw is in a Go package that the project does not import."""

    @property
    def is_reached(self) -> bool:
        return any(not use.test for use in self.uses)


def judge(report: Report, matcher: Matcher) -> Finding | str:
    """The finding, or a sentence that says why there is none."""
    advisory = report.advisory
    if advisory.withdrawn:
        return "The advisory has been withdrawn."
    hits = _in_range(report, matcher)
    if not hits:
        return _why_safe(report, matcher)
    dependency, affected = hits[0]
    exposure = _exposure(report, affected, matcher)
    fix = affected.fix_for(dependency)
    if exposure.is_out_of_reach and not fix:
        return f"It concerns {listed(list(affected.modules), 1)}, which the project does not import, and has no fix."

    worth = _worth(report, dependency, affected, exposure)
    identities = _identities(advisory, affected, matcher.package)
    return Finding(
        key=digest(advisory.id or affected.fixed, matcher.package.name),
        identity=identities[0],
        aliases=tuple(identities[1:]),
        name=_name(report, fix, affected),
        start=report.start,
        end=report.end,
        package=matcher.package.name,
        version=version_of(dependency),
        change="advisory",
        replacement=f"{_label(report)} {fix}" if fix else "",
        worth=round(worth, 3),
        urgent=_is_urgent(report, dependency, affected, exposure),
        why=_why(report, dependency, affected, exposure),
        places=ordered_places(exposure.uses or _imports(affected, matcher), manifests_of(each for each, _ in hits)),
    )


def _in_range(report: Report, matcher: Matcher) -> list[tuple[Dependency, osv.Affected]]:
    """What the product installs comes first. A Go toolchain is affected by what is filed under `stdlib`."""
    hits = []
    for dependency in matcher.package.dependencies:
        for entry in report.advisory.packages:
            is_same = entry.ecosystem == dependency.ecosystem and entry.name == dependency.name
            if (is_same or entry.is_about(dependency)) and entry.covers(dependency):
                hits.append((dependency, entry))
                break
    return sorted(hits, key=lambda hit: (hit[0].dev, not hit[0].version))


def _why_safe(report: Report, matcher: Matcher) -> str:
    package = matcher.package
    ours = standing(package.label, package.principal[0])
    fixed = [version for entry in report.advisory.packages for version in entry.fixed]
    remark = f" (fixed in {listed(list(dict.fromkeys(fixed)))})" if fixed else ""
    return f"{ours[0].upper()}{ours[1:]}, which is outside the affected versions{remark}."


def _exposure(report: Report, affected: osv.Affected, matcher: Matcher) -> Exposure:
    """By the flawed functions where the advisory lists them, else by its Go packages, else by what its prose names."""
    imports = {path: found for path in affected.modules if (found := _package_uses(path, matcher))}
    is_out_of_reach = bool(affected.modules) and not imports
    if affected.symbols:
        symbols = [Mention(symbol.rpartition("/")[2], tuple(parts_of(symbol))) for symbol in affected.symbols]
        used = _uses_by_name(symbols, matcher)
        flawed = list(affected.modules) if is_out_of_reach else [symbol.shown for symbol in symbols]
    elif affected.modules:
        used = imports
        flawed = list(affected.modules)
    else:
        used = _uses_by_name(_apis_among(report.named, matcher), matcher)
        flawed = [mention.shown for mention in report.named if _is_qualified(mention, matcher)]
    uses = [use for found in used.values() for use in found]
    return Exposure(uses, list(dict.fromkeys(used or flawed)), is_out_of_reach)


def _uses_by_name(mentions: list[Mention], matcher: Matcher) -> dict[str, list[Use]]:
    used = {}
    for mention in mentions:
        if uses := [match.use for match in matcher.matches(Api(mention)) if match.certainty >= PROBABLE]:
            used[mention.shown] = uses
    return used


def _apis_among(named: Iterable[Mention], matcher: Matcher) -> list[Mention]:
    """Without plain words, and without the names of packages."""
    apis = []
    for mention in named:
        is_code = len(mention.parts) > 1 or is_telling(mention.parts[-1]) or mention.arguments is not None
        if is_code and matcher.scope.stack.named(mention.shown) is None:
            apis.append(mention)
    return apis


def _is_qualified(mention: Mention, matcher: Matcher) -> bool:
    """Only a full name shows that the flaw is in one API. Other names may be those of the package's insides."""
    return any(mention.parts[: len(root)] == root != mention.parts for root in matcher.package.roots)


def _package_uses(path: str, matcher: Matcher) -> list[Use]:
    names = [name for name in matcher.scope.stack.uses.names_under(path) if not name.startswith(f"{path}/")]
    uses = [use for use in matcher.scope.uses_named(names) if use.sure]
    return [use for use in uses if use.kind == "import"] or uses


def _imports(affected: osv.Affected, matcher: Matcher) -> list[Use]:
    """Where the package, or its flawed Go packages, come into the code: once for each of the first few files."""
    names = affected.modules or matcher.scope.own_names
    first: dict[str, Use] = {}
    for use in sorted(matcher.scope.uses_named(names), key=lambda use: (use.path, use.line)):
        if use.kind == "import" and not use.test:
            first.setdefault(use.path, use)
    return list(first.values())[:MOST_IMPORTS]


def _worth(report: Report, dependency: Dependency, affected: osv.Affected, exposure: Exposure) -> float:
    if affected.informational == "unmaintained":
        return BARELY if dependency.direct and not dependency.dev else NO_IDEA
    if not report.states_versions:
        return ELSEWHERE if exposure.is_reached else BARELY
    if dependency.version:
        worth = _worth_with_pin(dependency, exposure)
    else:
        worth = _worth_without_pin(dependency, affected, exposure)
    if report.origin != "advisory" and not exposure.is_reached:
        is_our_line = series_of(affected.fix_for(dependency))[:1] == series_of(oldest_of(dependency))[:1]
        worth = min(worth, ELSEWHERE if is_our_line or not dependency.version else NO_IDEA)
    adjusted = worth + FOR_SEVERITY.get(report.advisory.severity, 0.0) + FOR_ORIGIN.get(report.origin, 0.0)
    if affected.informational:
        adjusted -= UNSOUND
    return max(adjusted, IDEA_WORTH) if worth >= IDEA_WORTH and report.origin != "history" else adjusted


def _worth_with_pin(dependency: Dependency, exposure: Exposure) -> float:
    if dependency.runtime and exposure.names and not exposure.uses:
        return NO_IDEA  # a standard library has far more than any project uses
    if dependency.dev or exposure.is_out_of_reach:
        return BARELY
    if exposure.is_reached:
        return REACHED
    return INSTALLED if dependency.direct and not exposure.names else ELSEWHERE


def _worth_without_pin(dependency: Dependency, affected: osv.Affected, exposure: Exposure) -> float:
    """A fresh install takes the newest version, so an open range matters less than a pin does."""
    if exposure.is_reached:
        is_recent = series_of(affected.fix_for(dependency)) == series_of(oldest_of(dependency))
        return ALLOWED if is_recent or (dependency.manifest and not dependency.runtime) else BARELY
    is_in_doubt = exposure.names or dependency.dev or dependency.runtime or not dependency.manifest
    return NO_IDEA if is_in_doubt else BARELY


def _is_urgent(report: Report, dependency: Dependency, affected: osv.Affected, exposure: Exposure) -> bool:
    if not dependency.version or dependency.dev or affected.informational or not report.states_versions:
        return False
    is_severe = report.advisory.severity in ("critical", "high")
    return exposure.is_reached or (is_severe and not exposure.is_out_of_reach)


def _identities(advisory: osv.Advisory, affected: osv.Affected, package: Package) -> list[str]:
    """The most widely known first. A fix that has no id is known by its release, which every advisory for it lists."""
    ids = sorted(filter(None, advisory.ids), key=lambda id: (not id.startswith("CVE"), not id.startswith("GHSA"), id))
    releases = [FIXED_IN + version.lstrip("v") for version in affected.fixed]
    names = [*ids, *releases] or [digest(advisory.summary)]
    return [str(Identity(package.ecosystem, package.name, name)) for name in names]


def _name(report: Report, fix: str, affected: osv.Affected) -> str:
    advisory = report.advisory
    label = _label(report)
    summary = " ".join(advisory.summary.replace("`", "").split())
    if len(summary) > LONGEST_SUMMARY:
        summary = summary[:LONGEST_SUMMARY].rpartition(" ")[0] + "…"
    if affected.informational == "unmaintained":
        action = f"Replace {label}, which is unmaintained"
        summary = ""
    else:
        action = f"Upgrade {label} to {fix}" if fix else f"Guard against a flaw in {label}"
    name = f"{action}: {summary}" if summary else action
    return f"{name} ({advisory.id})" if advisory.id not in name else name


def _why(report: Report, dependency: Dependency, affected: osv.Affected, exposure: Exposure) -> str:
    ours = standing(_label(report), dependency)
    if dependency.via:
        ours += f" (through {listed(list(dependency.via), 2)})"
    if dependency.dev:
        ours += " for development"
    sentences = [f"{ours[0].upper()}{ours[1:]}{_verdict(report, dependency, affected)}."]
    names = listed(exposure.names, 2)
    if exposure.uses:
        sentences.append(f"It uses {names}." if exposure.is_reached else f"Only its tests use {names}.")
    elif names:
        sentences.append(f"Its own code is not seen to use {names}, though a dependency may.")
    if report.states_versions and not affected.fix_for(dependency) and affected.informational != "unmaintained":
        sentences.append("No fixed version is named.")
    return " ".join(sentences)


def _verdict(report: Report, dependency: Dependency, affected: osv.Affected) -> str:
    if affected.informational == "unmaintained":
        return ", which nobody maintains any more"
    if not report.states_versions:
        return ", and the advisory does not say which versions are affected"
    if dependency.version:
        return ", an affected version"
    if dependency.requirement:
        return " with no pin, and that range allows an affected version"
    return ", so it may have an affected one"


def _label(report: Report) -> str:
    return report.package.label if report.package else report.package_name
