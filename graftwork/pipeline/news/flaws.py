"""Decides whether an advisory touches the project, and how much."""

from dataclasses import dataclass

from graftwork.code.dependencies import Dependency, osv
from graftwork.code.uses import Use, parts_of
from graftwork.graph.model import digest
from graftwork.pipeline.news.advisories import Report
from graftwork.pipeline.news.changes import ordered_places
from graftwork.pipeline.news.matching import PROBABLE, Matcher
from graftwork.pipeline.news.mentions import Mention
from graftwork.pipeline.news.packages import manifests_of, standing, version_of
from graftwork.pipeline.news.phrases import Api
from graftwork.pipeline.news.shapes import Finding
from graftwork.pipeline.news.words import is_telling, listed

FOR_SEVERITY = {"critical": 0.05, "high": 0.03, "low": -0.03}
LONGEST_SUMMARY = 90
MOST_IMPORTS = 10


@dataclass(frozen=True)
class Exposure:
    """What the project's code has to do with a flaw."""

    uses: list[Use]
    """Of the flawed API or, in Go, the flawed package."""
    names: list[str]
    """Of what the advisory says is flawed. There are none if it blames the package as a whole."""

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
    if affected.modules and not exposure.uses and not fix:
        return f"It concerns {listed(list(affected.modules), 1)}, which the project does not import, and has no fix."

    worth = _worth(report, dependency, affected, exposure)
    is_severe = advisory.severity in ("critical", "high") and not dependency.dev
    uses = exposure.uses or _imports(matcher)
    return Finding(
        key=digest(advisory.id or advisory.summary, matcher.package.name),
        identity=_identity(min(advisory.ids, key=_preference) or digest(advisory.summary, affected.fixed), matcher),
        aliases=tuple(_identity(id, matcher) for id in advisory.ids if id),
        name=_name(report, fix, affected),
        start=report.start,
        end=report.end,
        package=matcher.package.name,
        version=version_of(dependency),
        change="advisory",
        replacement=f"{report.package.label if report.package else ''} {fix}" if fix else "",
        worth=round(worth, 3),
        urgent=worth >= 0.9 or (is_severe and bool(dependency.version) and report.states_versions),
        why=_why(report, dependency, exposure, fix),
        places=ordered_places(uses, manifests_of(each for each, _ in hits)),
    )


def _in_range(report: Report, matcher: Matcher) -> list[tuple[Dependency, osv.Affected]]:
    """What the product installs comes first. A Go toolchain is affected by what is filed under `stdlib`."""
    hits = []
    for dependency in matcher.package.dependencies:
        for entry in report.advisory.packages:
            is_ours = entry.name == dependency.name or entry.is_about(dependency)
            if is_ours and entry.covers(dependency):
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
    mentions = [Mention(symbol, tuple(parts_of(symbol))) for symbol in affected.symbols]
    if not mentions and not affected.modules:
        mentions = [mention for mention in report.named if _names_api(mention, matcher)]
    uses = []
    used = []
    for mention in mentions:
        matches = [match for match in matcher.matches(Api(mention)) if match.certainty >= PROBABLE]
        uses += [match.use for match in matches]
        used += [mention.shown] if matches else []
    if not uses and not affected.symbols:
        modules = [Api(Mention(path, tuple(parts_of(path)), is_module=True)) for path in affected.modules]
        for module in modules:
            found = _package_uses(module.mention.shown, matcher)
            uses += found
            used += [module.mention.shown] if found else []
    rooted = [mention.shown for mention in mentions if affected.symbols or _is_qualified(mention, matcher)]
    return Exposure(uses, list(dict.fromkeys(used or rooted or affected.modules)))


def _names_api(mention: Mention, matcher: Matcher) -> bool:
    if len(mention.parts) > 1 or is_telling(mention.parts[-1]):
        return matcher.stack.named(mention.shown) is None
    return mention.arguments is not None


def _is_qualified(mention: Mention, matcher: Matcher) -> bool:
    """Only a full name shows that the flaw is in one API. Other names may be those of the package's insides."""
    return any(mention.parts[: len(root)] == root != mention.parts for root in matcher.package.roots)


def _package_uses(path: str, matcher: Matcher) -> list[Use]:
    names = [name for name in matcher.stack.uses.names_under(path) if not name.startswith(f"{path}/")]
    uses = [use for use in matcher.uses_named(names) if use.sure]
    return [use for use in uses if use.kind == "import"] or uses


def _imports(matcher: Matcher) -> list[Use]:
    """Where the package comes into the code, once for each of the first few files."""
    first: dict[str, Use] = {}
    for use in sorted(matcher.uses_named(matcher.own_names), key=lambda use: (use.path, use.line)):
        if use.kind == "import" and not use.test:
            first.setdefault(use.path, use)
    return list(first.values())[:MOST_IMPORTS]


def _worth(report: Report, dependency: Dependency, affected: osv.Affected, exposure: Exposure) -> float:
    if affected.informational == "unmaintained":
        return 0.62 if dependency.direct and not dependency.dev else 0.45
    if not report.states_versions:
        return 0.7 if exposure.is_reached else 0.6
    severity = FOR_SEVERITY.get(report.advisory.severity, 0.0)
    if not dependency.version:
        return _worth_without_pin(dependency, exposure) + max(severity, 0)
    if dependency.runtime and exposure.names and not exposure.uses:
        return 0.5  # a standard library has far more than any project uses
    if dependency.dev:
        return 0.63 + severity
    if exposure.is_reached:
        return 0.94 + severity
    is_whole = dependency.direct and not exposure.names
    return (0.84 if is_whole else 0.7) + severity


def _worth_without_pin(dependency: Dependency, exposure: Exposure) -> float:
    """A fresh install takes the newest version, so only the code's own use makes an open range worth raising."""
    if exposure.is_reached:
        return 0.8 if dependency.manifest else 0.62
    is_in_doubt = exposure.names or dependency.dev or dependency.runtime or not dependency.manifest
    return 0.45 if is_in_doubt else 0.62


def _preference(id: str) -> tuple[bool, bool, str]:
    return not id.startswith("CVE"), not id.startswith("GHSA"), id


def _identity(id: str, matcher: Matcher) -> str:
    return f"advisory:{matcher.package.ecosystem}:{matcher.package.name}:{id}"


def _name(report: Report, fix: str, affected: osv.Affected) -> str:
    advisory = report.advisory
    label = report.package.label if report.package else report.package_name
    summary = " ".join(advisory.summary.replace("`", "").split())
    if len(summary) > LONGEST_SUMMARY:
        summary = summary[:LONGEST_SUMMARY].rpartition(" ")[0] + "…"
    if affected.informational == "unmaintained":
        action = f"Replace {label}, which is unmaintained"
        summary = ""
    else:
        action = f"Upgrade {label} to {fix}" if fix else f"Guard against a flaw in {label}"
    if summary.lower() == f"vulnerability in {report.package_name}".lower():
        summary = ""
    name = f"{action}: {summary}" if summary else action
    return f"{name} ({advisory.id})" if advisory.id else name


def _why(report: Report, dependency: Dependency, exposure: Exposure, fix: str) -> str:
    label = report.package.label if report.package else report.package_name
    ours = standing(label, dependency)
    if dependency.via:
        ours += f" through {listed(list(dependency.via), 2)}"
    if dependency.dev:
        ours += " for development"
    if not report.states_versions:
        why = f"{ours}, and the advisory does not say which versions are affected"
    elif dependency.version:
        why = f"{ours}, which is affected"
    else:
        why = f"{ours} with no pin, and that range allows an affected version"
    names = listed(exposure.names, 2)
    if exposure.uses:
        why += f"; {'it uses' if exposure.is_reached else 'only its tests use'} {names}"
    elif names:
        why += f"; its own code does not use {names}, though a dependency may"
    ending = "" if fix or not report.states_versions else " No fixed version is named."
    return f"{why[0].upper()}{why[1:]}.{ending}"
