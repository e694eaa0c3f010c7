"""Fit graftwork/classifiers/concept_weights.json for the configured model.

    python benchmarks/fit_concepts.py TRAINING.jsonl.gz

Each line of the file holds a `text` and its `keyphrases`.
"""

import gzip
import json
import sys
from itertools import combinations

import numpy as np

from graftwork import Graftwork
from graftwork.classifiers.concepts import LONGEST, PROBES, WEIGHTS, PhraseFinder
from graftwork.classifiers.names import concept_name
from graftwork.core.engine import engine_of

SCALARS = "closeness", "opens_run", "closes_run", "generic_first", "generic_last", "capitals", "lateness"
LATENESS_UNIT = 100
PROBE_PENALTY, OTHER_PENALTY = 100.0, 1.0


def examples(embedder, documents):
    """For each candidate phrase: its features, in the order of SCALARS, lengths and PROBES, and its label."""
    finder = PhraseFinder(embedder)
    for document in documents:
        vector, states = embedder.encode(document["text"])
        near = states @ vector / (states @ vector).mean()
        wanted = {concept_name(phrase) for phrase in document["keyphrases"]}
        for run in finder.runs(document["text"], len(states)):
            for i, j in combinations(range(len(run) + 1), 2):
                if j - i > LONGEST or all(word.generic for word in run[i:j]):
                    continue
                first, last = run[i], run[j - 1]
                a, b = first.start, last.end
                flags = i == 0, j == len(run), first.generic, last.generic, first.capitals
                probed = states[a - 1], states[a], states[b - 1], states[b], states[a:b].mean(axis=0)
                row = np.r_[near[a:b].mean(), flags, a / LATENESS_UNIT, np.eye(LONGEST)[j - i - 1], *probed]
                yield row.astype(np.float32), concept_name(" ".join(word.text for word in run[i:j])) in wanted


def logistic(rows, labels, penalties):
    weights = np.zeros(rows.shape[1], np.float32)
    for _ in range(7):
        chances = 1 / (1 + np.exp(-rows @ weights))
        scaled = rows * np.sqrt(chances * (1 - chances))[:, None]
        gradient = rows.T @ (chances - labels) + penalties * weights
        weights -= np.linalg.solve(scaled.T @ scaled + np.diag(penalties), gradient).astype(np.float32)
    return weights.astype(float)


def named(weights):
    scalars, lengths, probes = np.split(weights, [len(SCALARS), len(SCALARS) + LONGEST])
    fields = dict(zip(SCALARS, scalars.round(4).tolist(), strict=True))
    fields["lateness"] = round(fields["lateness"] / LATENESS_UNIT, 6)
    probes = probes.reshape(len(PROBES), -1).round(4).tolist() if len(probes) else []
    return fields | {"lengths": lengths.round(4).tolist(), "probes": probes}


def main(path):
    embedder = engine_of(Graftwork()).load_embedder()
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows, labels = map(np.array, zip(*examples(embedder, map(json.loads, lines)), strict=True))
    plain = len(SCALARS) + LONGEST
    penalties = np.r_[np.full(plain, OTHER_PENALTY), np.full(rows.shape[1] - plain, PROBE_PENALTY)]
    fitted = json.loads(WEIGHTS.read_text())
    fitted["any"] = named(logistic(rows[:, :plain], labels, penalties[:plain]))
    fitted[embedder.checksum] = named(logistic(rows, labels, penalties))
    WEIGHTS.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
