"""Measure `locate`, and fit its weights.

    python benchmarks/locate.py CLONE:FOLDER:DATE...      such as  ~/pytest:src:2022-06-01
    python benchmarks/locate.py --data DATA STORES

In the first form, the project is FOLDER as it was on DATE. Each later commit that changed one to three of its files is
a question: the message is the text, and those files are the answer. In the second, DATA holds a file NAME.jsonl for
each project with a question on each line, {"text", "files", "set"}, and STORES/NAME is a store that has read it.

Each project is scored with the shipped weights, and with weights fitted on the other projects alone. Projects whose
names agree after the first "-" count as one.
"""

import io
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graftwork import Graftwork
from graftwork.code.locate.ranking import BESIDE_PENALTY, WEIGHTS, is_beside, shortlist
from graftwork.core.engine import engine_of

MOST_COMMITS = 400
SHRINKAGE = 0.5
CHORE = re.compile(
    r"(?i)typo|bump|pre-commit|mypy|flake8|ruff|revert|release|review|typing|type hint|docstring|\blint\b"
)
NOT_MESSAGE = re.compile(r"(?im)^(?:co-authored|signed-off|\(cherry).*$|\(?#\d+\)?|https?://\S+")


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def commits(clone, base, folder, root):
    log = git(
        clone, "log", "--reverse", "--no-merges", "--no-renames", "--name-only", "--format=%x01%B%x02", f"{base}.."
    )
    for entry in log.decode(errors="replace").split("\x01")[1:]:
        message, changed = entry.split("\x02")
        text = " ".join(NOT_MESSAGE.sub("", message).split())[:600]
        files = [path for path in changed.split() if path.startswith(f"{folder}/") and path.endswith(".py")]
        telling = len(text.split()) >= 5 and not CHORE.search(text)
        if telling and 1 <= len(files) <= 3 and all((root / path).exists() for path in files):
            yield text, files


class Case(NamedTuple):
    project: str
    set: str
    signals: np.ndarray
    """A row for each shortlisted file."""
    penalties: np.ndarray
    is_right: np.ndarray


def cases(graftwork, project, questions):
    for question in questions:
        if found := shortlist(engine_of(graftwork), question["text"]):
            signals = np.array([found.signals[name] for name in WEIGHTS]).T
            penalties = BESIDE_PENALTY * np.array([is_beside(path) for path in found.paths])
            yield Case(project, question["set"], signals, penalties, np.isin(found.paths, question["files"]))


def from_history(clone, folder, date):
    base = git(clone, "rev-list", "-1", "--first-parent", "--before", f"{date}T00:00Z", "HEAD").decode().strip()
    with tempfile.TemporaryDirectory() as scratch, Graftwork(Path(scratch, "store")) as graftwork:
        root = Path(scratch, "project")
        with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", base, folder))) as archive:
            archive.extractall(root, filter="data")
        graftwork.call("init", path=str(root))
        questions = [{"text": text, "files": files, "set": clone} for text, files in commits(clone, base, folder, root)]
        yield from cases(graftwork, clone, questions[:MOST_COMMITS])


def from_data(data, stores):
    for file in sorted(Path(data).glob("*.jsonl")):
        with Graftwork(Path(stores, file.stem)) as graftwork:
            yield from cases(graftwork, file.stem.split("-", 1)[-1], map(json.loads, file.read_text().splitlines()))


def fit(cases):
    """A softmax over each shortlist, by damped Newton steps."""
    weights = np.zeros(len(WEIGHTS))
    for _ in range(12):
        slope = -SHRINKAGE * weights
        curve = SHRINKAGE * np.eye(len(weights))
        for case in (case for case in cases if case.is_right.any()):
            odds = np.exp(case.signals @ weights - case.penalties)
            shares = odds / odds.sum()
            centred = case.signals - shares @ case.signals
            # One right file is enough, so the likelier of several counts for more.
            wanted = np.sqrt(shares * case.is_right)
            slope += wanted @ centred / wanted.sum()
            curve += (centred.T * shares) @ centred
        weights += np.linalg.solve(curve, slope) * 0.7
    return weights


def hits(cases, weights):
    """How often a right file is among the first 1, 3 and 5."""
    ranked = [case.is_right[np.argsort(case.penalties - case.signals @ weights)] for case in cases]
    return [np.mean([is_right[:first].any() for is_right in ranked]) for first in (1, 3, 5)]


def report(cases):
    by_set = defaultdict(list)
    shipped = np.array(list(WEIGHTS.values()))
    for project in sorted({case.project for case in cases}):
        held_out = fit([case for case in cases if case.project != project])
        for name in sorted({case.set for case in cases if case.project == project}):
            own = [case for case in cases if (case.project, case.set) == (project, name)]
            by_set[name].append([hits(own, shipped), hits(own, held_out)])
    for name, rows in sorted(by_set.items()):
        with_shipped, with_others = np.mean(rows, axis=0).round(3).tolist()
        print(f"{name}: hit@1, 3, 5 {with_shipped}; fitted on the other projects {with_others}")
    print(dict(zip(WEIGHTS, fit(cases).round(2).tolist(), strict=True)))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--data"]:
        report(list(from_data(*sys.argv[2:])))
    elif specs := sys.argv[1:]:
        report([case for spec in specs for case in from_history(*spec.rsplit(":", 2))])
    else:
        sys.exit(__doc__)
