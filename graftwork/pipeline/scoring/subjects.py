"""A text that is being scored, with the vectors of its passages and of its claims."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from graftwork.classifiers.reading import Reading, Text, model_input, read
from graftwork.classifiers.vectors import Vectors, from_text, to_text
from graftwork.classifiers.verdict import WHOLE, ClaimVerdict
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, digest
from graftwork.pipeline.scoring.embedding import stored_readings, text_of
from graftwork.text.markup import plain


@dataclass
class Subject:
    id: str
    """Empty for a text that is not stored."""
    props: Mapping[str, Any]
    reading: Reading
    claim_vectors: dict[str, Vectors] = field(default_factory=dict)
    """By a digest of the model's name and the claim's statement."""
    has_new_vectors: bool = False

    @property
    def title(self) -> str:
        return self.reading.text.title

    @property
    def address(self) -> str:
        return str(self.props.get("url") or self.props["source"])

    @property
    def is_post(self) -> bool:
        return self.reading.text.source_type == "x_post"

    @property
    def text(self) -> str:
        return str(self.props["text"])


def subjects_of(engine: Engine, patches: Sequence[Patch]) -> list[Subject]:
    """Has the model read the items of these patches."""
    texts = [text_of(patch.passages, patch.nodes[0].props["content_type"]) for patch in patches]
    readings = read(engine.embedder, texts)
    return [
        Subject(patch.owner, patch.nodes[0].props, reading) for patch, reading in zip(patches, readings, strict=True)
    ]


def stored_subjects(engine: Engine, items: Sequence[Node]) -> list[Subject]:
    """An item that still lacks a vector is left out."""
    readings = stored_readings(engine.store, items)
    kept = tables.CLAIM_VECTORS.get_many(engine.store, [item.id for item in items if item.props.get("claims")])
    subjects = []
    for item in items:
        if item.id in readings:
            vectors = {key: from_text(row).astype("float32") for key, row in kept.get(item.id, {}).items()}
            subjects.append(Subject(item.id, item.props, readings[item.id], vectors))
    return subjects


def embed_claims(engine: Engine, wanted: Sequence[tuple[Subject, str]]) -> list[Vectors]:
    """The vector of each subject's statement. Those that it does not have yet are made in one batch, and added."""
    keys = [digest(engine.embedder_name, statement) for _, statement in wanted]
    lacking = []
    for (subject, statement), key in zip(wanted, keys, strict=True):
        if key not in subject.claim_vectors and not _is_whole_text(subject, statement):
            lacking.append((subject, key, statement))
    if lacking:
        made = engine.embedder.embed([model_input("", statement) for _, _, statement in lacking])
        for (subject, key, _), vector in zip(lacking, made, strict=True):
            subject.claim_vectors[key] = vector
            subject.has_new_vectors = True
    return [
        subject.claim_vectors.get(key, subject.reading.vectors[0])
        for (subject, _), key in zip(wanted, keys, strict=True)
    ]


def readings_of_claims(engine: Engine, wanted: Sequence[tuple[Subject, ClaimVerdict | None]]) -> list[Reading]:
    """Each claim as a text of its own. An item that makes one claim, or none, is read whole."""
    parts = [(subject, claim["statement"]) for subject, claim in wanted if claim and claim["key"] != WHOLE]
    vectors = iter(embed_claims(engine, parts))
    readings = []
    for subject, claim in wanted:
        if claim and claim["key"] != WHOLE:
            readings.append(Reading(Text("", [claim["statement"]]), next(vectors)[None], {}))
        else:
            readings.append(subject.reading)
    return readings


def new_claim_vectors(subjects: Sequence[Subject]) -> dict[str, Any]:
    """Rows for the table of claims' vectors, to be written together with the items."""
    rows = {}
    for subject in subjects:
        if subject.has_new_vectors:
            rows[subject.id] = {key: to_text(vector.astype("float16")) for key, vector in subject.claim_vectors.items()}
    return rows


def _is_whole_text(subject: Subject, statement: str) -> bool:
    """A post is its claim, and needs no second pass of the model."""
    return len(subject.reading.vectors) == 1 and bool(subject.text) and statement.endswith(plain(subject.text))
