"""How much of a text is word for word in the project's own docs."""

from collections import Counter

import numpy as np

from graftwork.code import index as code_index
from graftwork.code.index import Index
from graftwork.code.index.roles import Role
from graftwork.core.engine import Engine
from graftwork.text.terms import URL, WORD, stems

RUN = 4
"""So many words in a row are seldom shared by chance."""
MOST_CHARACTERS = 30_000
SAMPLED_TERMS = 60
MOST_DOCUMENTS = 4
KEPT_DOCUMENTS = 200


def copied_share(engine: Engine, text: str) -> tuple[float, str]:
    """The share of the text's four-word runs that the project's documents have, and the document with most."""
    if not engine.has_store:
        return 0.0, ""
    index = code_index.current(engine)
    text = text[:MOST_CHARACTERS]
    runs = _runs(text)
    known: dict[int, set[int]] = engine.cached("document_runs", index.version, dict)
    if len(known) > KEPT_DOCUMENTS:
        known.clear()
    copied: set[int] = set()
    counts = Counter[str]()
    for file in _likeliest_documents(index, text):
        if (theirs := known.get(file)) is None:
            theirs = known[file] = _runs("\n".join(index.texts([file])[file]))
        if shared := runs & theirs:
            copied |= shared
            counts[index.paths[file]] = len(shared)
    return (len(copied) / len(runs), counts.most_common(1)[0][0]) if copied else (0.0, "")


def _runs(text: str) -> set[int]:
    words = WORD.findall(URL.sub(" ", text).lower().replace("_", " "))
    return set(map(hash, zip(*(words[start:] for start in range(RUN)), strict=False)))


def _likeliest_documents(index: Index, text: str) -> list[int]:
    """Those in which the text's neighbouring terms are neighbours too."""
    terms = stems(text)
    step = len(terms) // SAMPLED_TERMS + 1
    pairs = set(zip(terms[::step], terms[1::step], strict=False))
    rows = index.lines({term for pair in pairs for term in pair})
    scores = np.zeros(len(index.paths))
    for pair in sorted(pairs):
        rarer, commoner = sorted((rows[term] for term in pair), key=len)
        holders = code_index.distinct(index.files_of(code_index.among(rarer, commoner, reach=1)))
        scores[holders] += code_index.rarity(len(holders), len(index.paths))
    documents = np.flatnonzero((scores > 0) & index.having_role(Role.DOCS, Role.CHANGELOG, Role.ASIDE))
    best: list[int] = documents[np.argsort(-scores[documents], kind="stable")[:MOST_DOCUMENTS]].tolist()
    return best
