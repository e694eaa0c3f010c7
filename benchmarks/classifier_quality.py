"""Measure calibration and importance on the model-labelled notes and posts in tests/classifiers/data.

    python benchmarks/classifier_quality.py FOLDER

FOLDER holds a checkout of each project in notes.yaml, under its name. Their stores are kept in FOLDER/stores.
"""

import sys
from pathlib import Path

import yaml

from graftwork import Graftwork
from graftwork.core.engine import engine_of
from graftwork.tools import execute

DATA = Path(__file__).parent.parent / "tests/classifiers/data"
NOTES, POSTS = (yaml.safe_load((DATA / name).read_text("utf-8")) for name in ("notes.yaml", "posts.yaml"))


def scores(engine, texts, key="relevance"):
    return [execute(engine, "classify", {"text": text, "source_type": "x_post"})[key] for text in texts]


def report(engine, name, groups):
    others = [note for other, notes in groups.items() if other != name for note in notes] + POSTS["findings"]
    own, *rest = (scores(engine, texts) for texts in (groups[name], others, POSTS["chatter"] + POSTS["promotion"]))
    passed = [f"{sum(score >= 0.6 for score in some)}/{len(some)}" for some in (own, *rest)]
    print(f"{name:30} own {passed[0]}  other subjects {passed[1]}  chatter {passed[2]} ", *(f"{s:.2f}" for s in own))


def main(folder):
    for name in NOTES["projects"]:
        engine = engine_of(Graftwork(folder / "stores" / name))
        execute(engine, "init", {"path": str(folder / name)})
        report(engine, name, NOTES["projects"])
    for number, interest in enumerate(NOTES["interests"]):
        engine = engine_of(Graftwork(folder / "stores" / f"interest-{number}"))
        execute(engine, "interests", {"action": "add", "texts": [interest]})
        report(engine, interest, NOTES["interests"])
    weights = {kind: scores(engine, posts, "importance_score") for kind, posts in POSTS.items()}
    pairs = [(a > b) + (a == b) / 2 for a in weights["findings"] for b in weights["chatter"] + weights["promotion"]]
    print(f"importance: AUC {sum(pairs) / len(pairs):.3f}")
    for kind, some in weights.items():
        print(f"  {kind}: {sum(w >= 0.4 for w in some)}/{len(some)} reach 0.4, median {sorted(some)[len(some) // 2]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
