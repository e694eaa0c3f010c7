"""Weaknesses that bandit finds in the stored Python, and secrets in any file. No finding holds a secret's value."""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from graftwork.code import excerpts, listing, parsing, secrets
from graftwork.code.children import CORES, child_environment
from graftwork.code.coverage import unread_language
from graftwork.code.kinds import BINARY, why_skipped
from graftwork.code.languages import language_name
from graftwork.code.layout import is_within
from graftwork.code.survey import too_large
from graftwork.code.weakness import Weakness
from graftwork.errors import GraftworkError, reason
from graftwork.graph import tables
from graftwork.graph.store import Store

LEFT_OUT = "B101", "B105", "B106", "B107", "B401", "B402", "B403", "B404", "B405", "B406", "B407", "B408", "B409"
"""Asserts and bare imports are no findings, and passwords are left to the search for secrets."""
BATCH_FILES = 100
LEAST_BATCH_FILES = 10
EXAMPLE_FILE = re.compile(r"(?i)example|sample|template|\.dist$")


class Scanned(NamedTuple):
    weaknesses: list[Weakness]
    unreadable: dict[str, str]


def bandit(store: Store, root: str, fingerprints: Mapping[str, str]) -> Scanned:
    """Of the files with these paths. Each file's findings are kept until it, or bandit, changes."""
    release = version("bandit")
    keys = {path: f"bandit:{path}" for path in fingerprints}
    kept = tables.SECURITY_SCANS.get_many(store, list(keys.values()))
    stale = [path for path, key in keys.items() if kept.get(key, [None])[:2] != [release, fingerprints[path]]]
    with ThreadPoolExecutor(CORES, "bandit") as pool:
        for results in pool.map(partial(_run_bandit, store, root), _batches(stale)):
            fresh = {keys[path]: [release, fingerprints[path], *result] for path, result in results.items()}
            tables.SECURITY_SCANS.put(store, fresh)
            kept |= fresh
    weaknesses = [_weakness(path, *row) for path, key in keys.items() for row in kept[key][2]]
    return Scanned(weaknesses, {path: kept[key][3] for path, key in keys.items() if kept[key][3]})


def _batches(paths: list[str]) -> list[list[str]]:
    """One for each core, unless they would be too small to be worth a process, or too large."""
    count = max(math.ceil(len(paths) / BATCH_FILES), min(CORES, len(paths) // LEAST_BATCH_FILES))
    return [paths[start::count] for start in range(count)]


def _run_bandit(store: Store, root: str, paths: list[str]) -> dict[str, tuple[list[Any], str]]:
    """On numbered copies in an empty folder, so that nothing of the repository can configure it."""
    texts = excerpts.sources(store, paths)
    with tempfile.TemporaryDirectory() as folder:
        copies = {f"m{number}.py": path for number, path in enumerate(paths)}
        for copy, path in copies.items():
            # The text is UTF-8 now, whatever its first lines declare.
            text = re.sub(r"\A((?:.*\n)?[ \t]*#.*?)coding[:=]", r"\1", texts.get(path, ""))
            Path(folder, copy).write_text(text, "utf-8")
        options = ["--quiet", "--format", "json", "--exit-zero", "--ignore-nosec", "--skip", ",".join(LEFT_OUT)]
        command = [sys.executable, "-P", "-m", "bandit", *options, *copies]
        done = subprocess.run(command, cwd=folder, env=child_environment(root), capture_output=True, input=b"")
    if done.returncode:
        raise GraftworkError(f"bandit failed: {done.stderr.decode(errors='replace').strip()[-200:]}")
    report = orjson.loads(done.stdout)
    rows: dict[str, list[Any]] = {path: [] for path in paths}
    for found in report["results"]:
        path = copies[os.path.basename(found["filename"])]
        rule = f"{found['test_id']} {found['test_name']}"
        message = found["issue_text"]
        grades = found["issue_severity"].lower(), found["issue_confidence"].lower()
        lines = texts[path].split("\n")[found["line_range"][0] - 1 : found["line_range"][-1]]
        is_acknowledged = any(re.search(r"#\s*nosec\b", line) for line in lines)
        rows[path].append(
            [found["line_number"], rule, *grades, message, found["issue_cwe"].get("id", 0), is_acknowledged]
        )
    errors = {copies[os.path.basename(error["filename"])]: error["reason"] for error in report["errors"]}
    return {path: (rows[path], errors.get(path, "")) for path in paths}


def stored_secrets(store: Store, prefix: str) -> Iterator[Weakness]:
    for path, leaks in tables.CODE_SECRETS.all(store, prefix).items():
        yield from (_leak(path, line, kind) for line, kind in leaks)


@dataclass
class Others:
    """What the files outside the graph gave."""

    listed: int = 0
    secrets: list[Weakness] = field(default_factory=list)
    languages: Counter[str] = field(default_factory=Counter)
    """Of the code among them, which was searched for secrets only."""
    unopened: Counter[str] = field(default_factory=Counter)
    """By reason."""


def search_others(root: str, prefix: str, stored: Mapping[str, str], most_bytes: int) -> Others:
    """The files that git would commit and the graph does not hold, such as configuration."""
    others = Others()
    for path, skipped, failed in listing.files(Path(root)):
        if path in stored or not is_within(path, prefix):
            continue
        others.listed += 1
        if skipped == listing.KEYS and not EXAMPLE_FILE.search(path.rpartition("/")[2]):
            message = "A file of a kind that often holds keys is not ignored by git. It was not opened."
            others.secrets.append(_weakness(path, 1, "key file", "medium", "low", message, 538))
        elif failed or skipped not in ("", listing.HIDDEN, listing.GENERATED):
            others.unopened[failed or skipped] += 1
        elif why := _search(others, root, path, most_bytes):
            others.unopened[why] += 1
    return others


def _search(others: Others, root: str, path: str, most_bytes: int) -> str:
    """Gives the reason if the file could not be searched."""
    try:
        if os.path.getsize(f"{root}/{path}") > most_bytes:
            return too_large(most_bytes)
        data = parsing.read(root, path)
    except OSError as error:
        return reason(error)
    if why_skipped(path, data) != BINARY:
        others.secrets += [_leak(path, line, kind) for line, kind in secrets.places(data, secrets.find(data))]
        if language := language_name(path) or unread_language(path):
            others.languages[language] += 1
    return ""


def _leak(path: str, line: int, kind: str) -> Weakness:
    grade = "medium" if kind in (secrets.ASSIGNED, secrets.IN_URL) else "high"
    return _weakness(path, line, "secret", grade, grade, f"A secret is written in the file: {kind}.", 798)


def _weakness(
    path: str, line: int, rule: str, severity: str, confidence: str, message: str, cwe: int, acknowledged: bool = False
) -> Weakness:
    """After the path, the arguments are in the order of a stored row."""
    return Weakness(
        path=path,
        line=line,
        rule=rule,
        severity=severity,
        confidence=confidence,
        message=message,
        cwe=cwe or None,
        acknowledged=acknowledged,
    )
