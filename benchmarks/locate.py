"""Measure `locate` on the history of git repositories, and fit its weights.

    python benchmarks/locate.py CLONE:FOLDER:DATE...      such as  ~/pytest:src:2022-06-01

The project is FOLDER as it was on DATE. Each later commit that changed one to three of its files is a question: the
message is the text, and those files are the answer. Each repository is scored with the shipped weights, and with
weights fitted on the other repositories alone.
"""

import io
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from graftwork import Graftwork
from graftwork.code.locate.ranking import WEIGHTS, shortlist
from graftwork.core.engine import engine_of

MOST_COMMITS = 400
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


def questions(clone, folder, date):
    """For each commit, the signals of the shortlisted files, and which of those it changed."""
    base = git(clone, "rev-list", "-1", "--first-parent", "--before", f"{date}T00:00Z", "HEAD").decode().strip()
    with tempfile.TemporaryDirectory() as scratch:
        root, engine = Path(scratch, "project"), Graftwork(Path(scratch, "store"))
        with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", base, folder))) as archive:
            archive.extractall(root, filter="data")
        engine.call("init", path=str(root))
        for text, files in list(commits(clone, base, folder, root))[:MOST_COMMITS]:
            if found := shortlist(engine_of(engine), text):
                yield np.array([found.signals[name] for name in WEIGHTS]).T, np.isin(found.paths, files)
        engine.close()


def fit(rows):
    """A softmax over each shortlist, by damped Newton steps."""
    weights, rows = np.zeros(len(WEIGHTS)), [(signals, hits / hits.sum()) for signals, hits in rows if hits.any()]
    for _ in range(25):
        slope, curve = -0.1 * weights, 0.1 * np.eye(len(weights))
        for signals, wanted in rows:
            odds = np.exp(signals @ weights)
            shares = odds / odds.sum()
            centred = signals - shares @ signals
            slope, curve = slope + wanted @ centred, curve + (centred.T * shares) @ centred
        weights += np.linalg.solve(curve, slope) / 2
    return weights


def figures(rows, weights):
    ranked = [hits[np.argsort(-(signals @ weights))] for signals, hits in rows]
    return ", ".join(f"hit@{k} {np.mean([hits[:k].any() for hits in ranked]):.3f}" for k in (1, 5))


if __name__ == "__main__":
    sets = {spec: list(questions(*spec.rsplit(":", 2))) for spec in sys.argv[1:] or sys.exit(__doc__)}
    for spec, rows in sets.items():
        others = [row for other in sets.keys() - {spec} for row in sets[other]]
        held_out = f"; fitted on the others: {figures(rows, fit(others))}" if others else ""
        print(f"{spec} ({len(rows)} commits): {figures(rows, np.array(list(WEIGHTS.values())))}{held_out}")
    print(dict(zip(WEIGHTS, fit([row for rows in sets.values() for row in rows]).round(1).tolist(), strict=True)))
