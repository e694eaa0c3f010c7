import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from typing_extensions import TypedDict

from graftwork.code import impact, lookup
from graftwork.code.facts import file_id, symbol_id
from graftwork.code.kinds import is_test
from graftwork.code.languages import language_name
from graftwork.code.layout import is_within
from graftwork.code.lookup import Place
from graftwork.code.survey import CodeSettings
from graftwork.code.weakness import Weakness
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, tool
from graftwork.errors import UsageError
from graftwork.graph.store import Store

if TYPE_CHECKING:
    from graftwork.code.security import Others

GRADES = "high", "medium", "low"
REACH_DEPTH = 3
EVERY_LINE = range(1 << 62)
SYMBOL_FIELDS = "name", "qualname", "path", "line", "end_line"
NO_FOLDER = "the project's folder is not on this machine, so only code and documents were searched for secrets"


class Finding(Weakness):
    symbol: Place | None
    reach: int
    """How many symbols and files, tests aside, depend on that symbol within three steps."""
    in_test: bool


class Scan(TypedDict):
    findings: list[Finding]
    total: int
    truncated: bool
    scanned: dict[str, int]
    """How many files of each language were scanned for weaknesses."""
    not_scanned: dict[str, int]
    """The same for the files that were searched for secrets only."""
    notes: list[str]


@tool()
def security_scan(engine: Engine, target: str = "", limit: Limit = 50) -> Scan:
    """Find likely weaknesses in the project: bandit's findings in Python, and committed secrets in any file (the
    place, never the value). The most severe come first, and among those the ones that most code depends on.

    Args:
        target: A folder, file, class or function of the project; all of it if left out.
        limit: The most findings to list.
    """
    from graftwork.code import security, sync

    store = lookup.code_store(engine)
    root = project.load(engine).root
    stored = sync.stored_fingerprints(store)
    prefix, lines = _scope(engine, target, root, list(stored))
    languages = {path: language_name(path) for path in stored if is_within(path, prefix) and language_name(path)}
    python = {path: stored[path] for path, language in languages.items() if language == "python"}
    found, unreadable = security.bandit(store, root, python)
    found += security.stored_secrets(store, prefix)
    others, folder_notes = _search_folder(engine, root, prefix, stored)
    found += others.secrets
    notes = [f"bandit could not read {path}: {why}" for path, why in unreadable.items()][:limit]
    not_scanned = Counter(language for path, language in languages.items() if path in unreadable or path not in python)
    in_scope = [one for one in found if is_within(one["path"], prefix) and one["line"] in lines]
    findings = _findings(store, in_scope)
    return Scan(
        findings=sorted(findings, key=_rank)[:limit],
        total=len(findings),
        truncated=len(findings) > limit,
        scanned={"python": len(python) - len(unreadable)} if python else {},
        not_scanned=dict(not_scanned + others.languages),
        notes=notes + folder_notes,
    )


def _search_folder(engine: Engine, root: str, prefix: str, stored: dict[str, str]) -> tuple["Others", list[str]]:
    """What the files outside the graph give, and notes on what was left out."""
    from graftwork.code import security, sync

    if not os.path.isdir(root):
        return security.Others(), [NO_FOLDER]
    others = security.search_others(root, prefix, stored, engine.settings.read(CodeSettings).max_file_bytes)
    notes = [f"{count} not searched: {why}" for why, count in others.unopened.most_common()]
    if prefix and not others.listed and not any(is_within(path, prefix) for path in stored):
        notes.append(f"nothing was scanned: {prefix} is empty, ignored by git or behind a link")
    if changed := [path for path in sync.changed(engine, Path(root)) if is_within(path, prefix)]:
        notes.append(
            f"{len(changed)} changed since the last ingest, such as {changed[0]}, and the scan is of the stored"
            " copies; run `graftwork ingest` on the project and scan again"
        )
    return others, notes


def _findings(store: Store, weaknesses: list[Weakness]) -> list[Finding]:
    symbols = {}
    for path in {weakness["path"] for weakness in weaknesses}:
        symbols[path] = lookup.symbols_in(store, [symbol_id(path, "")], SYMBOL_FIELDS)
    findings = []
    reaches: dict[str, int] = {}
    for weakness in weaknesses:
        path = weakness["path"]
        symbol = lookup.symbol_at(symbols[path], weakness["line"])
        id = symbol.id if symbol else file_id(path)
        if id not in reaches:
            reaches[id] = impact.reach(store, id, REACH_DEPTH)
        place = lookup.place(symbol) if symbol else None
        findings.append(Finding(**weakness, symbol=place, reach=reaches[id], in_test=is_test(path)))
    return findings


def _scope(engine: Engine, target: str, root: str, paths: list[str]) -> tuple[str, range]:
    """The folder or file to scan, and the lines of it."""
    path = lookup.relative(engine, target.strip())
    if path == "." or target == project.PROJECT_ID:
        return "", EVERY_LINE
    leaves_project = path.startswith(("/", "..")) or bool(os.path.splitdrive(path)[0])
    is_inside = not leaves_project and os.path.lexists(os.path.join(root, path))
    if is_inside or any(is_within(stored, path) for stored in paths):
        return path, EVERY_LINE
    meant = lookup.look_up_code(engine, target)
    if not lookup.is_one(engine.store, meant):
        choices = ", ".join(node.id for node in meant[: lookup.MOST_CHOICES])
        raise UsageError(f"{target!r} is ambiguous; give one of {choices}")
    props = meant[-1].props
    return props["path"], range(props["line"], props["end_line"] + 1) if "line" in props else EVERY_LINE


def _rank(finding: Finding) -> tuple[object, ...]:
    """A key that works is as bad in a test as anywhere; other findings there, or marked as known, come last."""
    is_live_key = finding["rule"] == "secret" and finding["severity"] == "high"
    is_minor = (finding["in_test"] or finding["acknowledged"]) and not is_live_key
    grades = [GRADES.index(grade) if grade in GRADES else 3 for grade in (finding["severity"], finding["confidence"])]
    return is_minor, grades[0], -finding["reach"], grades[1], finding["path"], finding["line"]
