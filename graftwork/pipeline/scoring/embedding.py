"""Between stored passages and the classifier's texts and vectors."""

from collections import defaultdict
from collections.abc import Sequence

from graftwork.classifiers.reading import Reading, Text, model_input
from graftwork.classifiers.vectors import pack, unpack
from graftwork.core.engine import Engine
from graftwork.graph.model import Node, Passage
from graftwork.graph.store import Store


def text_of(passages: Sequence[Passage], content_type: str) -> Text:
    return Text(passages[0].title, [p.text for p in passages], content_type, [p.place for p in passages])


def stored_readings(store: Store, items: Sequence[Node]) -> dict[str, Reading]:
    """The items as the model once read them. One that still lacks a vector is left out."""
    passages = defaultdict[str, list[Passage]](list)
    for passage in store.passages([item.id for item in items]):
        passages[passage.node].append(passage)
    return {
        item.id: Reading(
            text_of(own, item.props["content_type"]),
            unpack([passage.vector or b"" for passage in own]),
            {name: name for name in item.props.get("concepts", ())},
        )
        for item in items
        if (own := passages[item.id]) and all(passage.vector for passage in own)
    }


def embed(engine: Engine, passages: Sequence[Passage]) -> None:
    vectors = engine.embedder.embed([model_input(passage.title, passage.text) for passage in passages])

    def write() -> None:
        engine.claim_embedder()
        engine.store.set_vectors([p._replace(vector=pack(v)) for p, v in zip(passages, vectors, strict=True)])

    engine.store.atomically(write, keys={passage.node for passage in passages})
