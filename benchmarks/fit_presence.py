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
from graftwork.code.presence import citing, signs
from graftwork.code.presence.inquiry import inquiries, read_closely
from graftwork.core.engine import engine_of

SHRINKAGE = 2.0


class View(NamedTuple):
    """A claim as one of the two passes sees it."""

    model: str
    signs: dict[str, float]
    there_below: float
    """0 where no line could be cited."""


class Case(NamedTuple):
    project: str
    set: str
    is_new: bool
    cheap: View
    close: View


def view(index, inquiry):
    bar = presence.bar_for(inquiry) if citing.proof(index, inquiry) else 0.0
    return View(signs.model_for(inquiry), signs.signs_of(index, inquiry), bar)


def cases(file, store):
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    with Graftwork(store) as graftwork:
        engine = engine_of(graftwork)
        index = code_index.current(engine)
        for row, inquiry in zip(rows, inquiries(index, [row["text"] for row in rows]), strict=True):
            if inquiry.wanted.terms:
                views = view(index, inquiry), view(index, read_closely(engine, index, inquiry))
                yield Case(file.stem.split("-", 1)[-1], row["set"], row["label"] == "new", *views)


def fit(cases):
    """For each model, a logistic regression."""
    examples = defaultdict(list)
    for case in cases:
        for seen in case.cheap, case.close:
            examples[seen.model].append((seen.signs, case.is_new))
    return {model: regression(*zip(*examples[model], strict=True)) for model in sorted(examples)}


def regression(rows, labels):
    values = np.array([list(row.values()) for row in rows])
    penalty = np.diag(SHRINKAGE * values.var(axis=0) + 1e-6)
    weights = np.zeros(values.shape[1])
    for _ in range(12):
        shares = 1 / (1 + np.exp(-values @ weights))
        curve = (values.T * shares * (1 - shares)) @ values + penalty
        weights += np.linalg.solve(curve, (np.array(labels) - shares) @ values - penalty @ weights)
    return dict(zip(rows[0], weights.round(2).tolist(), strict=True))


def answer(case, weights, close):
    """The novelty, and whether the thing is said to be there, as `presence.check` would give them."""
    for seen in case.cheap, case.close:
        novelty = 1 / (1 + np.exp(-sum(weights[seen.model][name] * value for name, value in seen.signs.items())))
        if not close or novelty >= presence.CLEARLY_NEW:
            break
    return novelty, novelty < seen.there_below


def figures(cases, weights, close):
    """AUC, the share of done claims said to be there, and the share of new ones said to be lacking."""
    novelty, is_there = np.array([answer(case, weights, close) for case in cases]).T
    is_new = np.array([case.is_new for case in cases])
    auc = (np.sign(novelty[is_new, None] - novelty[~is_new]).mean() + 1) / 2
    return auc, is_there[~is_new].mean(), 1 - is_there[is_new].mean()


def report(cases, close):
    by_set = defaultdict(list)
    for project in sorted({case.project for case in cases}):
        weights = fit([case for case in cases if case.project != project])
        for name in sorted({case.set for case in cases if case.project == project}):
            own = [case for case in cases if (case.project, case.set) == (project, name)]
            if len({case.is_new for case in own}) == 2:
                by_set[name].append(figures(own, weights, close))
    print("With the close reading" if close else "Without the model")
    for name, rows in sorted(by_set.items()):
        auc, there, lacking = np.mean(rows, axis=0)
        print(f"  {name} ({len(rows)} projects): AUC {auc:.3f}, done: there {there:.3f}, new: lacking {lacking:.3f}")


def main(data, stores, *flags):
    found = []
    for file in sorted(Path(data).glob("*.jsonl")):
        found += cases(file, Path(stores, file.stem))
    report(found, close=False)
    report(found, close=True)
    if "--write" in flags:
        signs.WEIGHTS.write_text(json.dumps(fit(found), indent=1) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
