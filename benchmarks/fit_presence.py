"""Fit the weights with which Graftwork tells whether a project already has what a claim describes.

    python benchmarks/fit_presence.py DATA STORES [--write]

DATA holds a file NAME.jsonl for each project, with a claim on each line: {"text", "label", "set"}. The label is "done"
if the project has the thing and "new" if not, and the set is any name to report figures under. STORES/NAME is a store
in which `graftwork init` has read that project. Projects whose names agree after the first "-" count as one.

Each project is scored with weights fitted on the others alone. --write ships the weights fitted on all of them.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graftwork import Graftwork
from graftwork.code import index as code_index
from graftwork.code import presence
from graftwork.code.presence import signs
from graftwork.core.engine import engine_of

SHRINKAGE = 2.0


class Case(NamedTuple):
    project: str
    set: str
    is_new: bool
    model: str
    signs: dict[str, float]
    there_below: float
    """0 where no line could be cited."""


def cases(file, store, close):
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    with Graftwork(store) as graftwork:
        engine = engine_of(graftwork)
        index = code_index.current(engine)
        inquiries = presence.inquiries(engine, index, [row["text"] for row in rows], close)
        for row, inquiry in zip(rows, inquiries, strict=True):
            if inquiry.wanted.terms:
                bar = presence.bar_for(inquiry) if presence.proof_of(index, inquiry) else 0.0
                found = signs.signs_of(index, inquiry)
                yield Case(file.stem.split("-", 1)[-1], row["set"], row["label"] == "new", inquiry.model, found, bar)


def fit(cases):
    """For each model, a logistic regression by Newton steps."""
    fitted = {}
    for model in sorted({case.model for case in cases}):
        own = [case for case in cases if case.model == model]
        values = np.array([list(case.signs.values()) for case in own])
        wanted = np.array([case.is_new for case in own])
        penalty = np.diag(SHRINKAGE * values.var(axis=0) + 1e-6)
        weights = np.zeros(values.shape[1])
        for _ in range(12):
            shares = 1 / (1 + np.exp(-values @ weights))
            curve = (values.T * shares * (1 - shares)) @ values + penalty
            weights += np.linalg.solve(curve, (wanted - shares) @ values - penalty @ weights)
        fitted[model] = dict(zip(own[0].signs, weights.round(2).tolist(), strict=True))
    return fitted


def figures(cases, weights):
    """AUC, the share of done claims said to be there, and the share of new ones said to be lacking."""
    odds = np.array([np.dot(list(weights[case.model].values()), list(case.signs.values())) for case in cases])
    is_new = np.array([case.is_new for case in cases])
    is_there = 1 / (1 + np.exp(-odds)) < [case.there_below for case in cases]
    auc = (np.sign(odds[is_new, None] - odds[~is_new]).mean() + 1) / 2
    return auc, is_there[~is_new].mean(), 1 - is_there[is_new].mean()


def report(cases):
    by_set = defaultdict(list)
    for project in sorted({case.project for case in cases}):
        weights = fit([case for case in cases if case.project != project])
        for name in sorted({case.set for case in cases if case.project == project}):
            own = [case for case in cases if (case.project, case.set) == (project, name)]
            if len({case.is_new for case in own}) == 2:
                by_set[name].append(figures(own, weights))
    for name, rows in sorted(by_set.items()):
        auc, there, lacking = np.mean(rows, axis=0)
        print(f"  {name} ({len(rows)} projects): AUC {auc:.3f}, done: there {there:.3f}, new: lacking {lacking:.3f}")


def main(data, stores, *flags):
    weights = {}
    for close in False, True:
        found = []
        for file in sorted(Path(data).glob("*.jsonl")):
            found += cases(file, Path(stores, file.stem), close)
        print("With the close reading" if close else "Without the model")
        report(found)
        weights |= fit(found)
    text = json.dumps(weights, indent=1)
    if "--write" in flags:
        signs.WEIGHTS.write_text(f"{text}\n")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
