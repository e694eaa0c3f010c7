"""Gives stored items their verdicts and candidates, and keeps both current."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from graftwork.classifiers.verdict import Verdict
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import CODE, PROJECT_DOCS, Patch, Where
from graftwork.pipeline.items import Ref
from graftwork.pipeline.patches import candidate_id, candidate_patch, follow_of, judged

if TYPE_CHECKING:
    from graftwork.classifiers.reading import Reading, Text

PAGE = 256
SCORED = Where().having("evolution_potential", ">=", 0)


def classified(engine: Engine, patches: Sequence[Patch]) -> list[Patch]:
    """Items' patches with vectors, concepts and verdicts."""
    from graftwork.classifiers.reading import read
    from graftwork.classifiers.vectors import pack

    embed_passages(engine, spaces=(CODE, PROJECT_DOCS))
    readings = read(engine.embedder, [_text(patch) for patch in patches])
    embedded = [
        replace(patch, passages=[p._replace(vector=pack(v)) for p, v in zip(patch.passages, r.vectors, strict=True)])
        for patch, r in zip(patches, readings, strict=True)
    ]
    return _scored(engine, embedded, readings)


def write(engine: Engine, patches: Sequence[Patch], rescoring: bool = False) -> None:
    """Store items with their candidates. A decided candidate is never withdrawn, nor a planned one by `rescoring`."""
    store = engine.store

    def transaction() -> None:
        current = patches
        if rescoring:  # an item may have been replaced or forgotten since it was read
            stored = store.owners([patch.owner for patch in patches])
            current = [
                patch for patch in patches if stored.get(patch.owner) == (patch.fingerprint, patch.rank, patch.group)
            ]
        outranked = store.apply(current)
        items = {candidate_id(p.owner): p.nodes[0] for p in current if p.owner not in outranked}
        existing = store.nodes(items)
        decided = store.get_many("pin", existing)
        writes, scores = [], {}
        for id, item in items.items():
            promising = item.props.get("action") == "ingest_and_evolve"
            if id in decided or (promising and rescoring and id in existing):
                scores[id] = candidate_patch(item).nodes[0].with_props({"status": None}).props
            elif promising or id in existing:
                writes.append(candidate_patch(item) if promising else Patch(id))
        store.apply(writes)
        store.update(scores)
        if any(patch.passages[0].vector for patch in current):
            store.put("meta", {"embedder": engine.embedder_name})

    store.atomically(transaction)


def complete(engine: Engine) -> list[Ref]:
    """Make the vectors and verdicts that are missing. Returns what the newly promising items link to."""
    follow = []
    while passages := engine.store.unembedded(PAGE):
        nodes = engine.store.nodes({passage.node for passage in passages})
        unread = [id for id, node in nodes.items() if "discovered" in node.props and "action" not in node.props]
        if not unread:
            embed_passages(engine)
            continue
        patches = classified(engine, engine.store.patches(unread))
        write(engine, patches, rescoring=True)
        follow += [r for p in patches if p.nodes[0].props["action"] == "ingest_and_evolve" for r in follow_of(p)]
    return follow


def refresh(engine: Engine) -> None:
    """Score again, from their stored vectors, the items that an older profile scored."""
    from graftwork.classifiers.reading import Reading
    from graftwork.classifiers.vectors import unpack
    from graftwork.pipeline.scoring.profile import current

    store, version = engine.store, current(engine).version
    for page in store.scan(SCORED.having("profile_version", "!=", version), fields=["name"]):
        patches = [p for p in store.patches([node.id for node in page]) if all(x.vector for x in p.passages)]
        readings = [Reading(_text(p), unpack([x.vector or b"" for x in p.passages]), _written(p)) for p in patches]
        write(engine, _scored(engine, patches, readings), rescoring=True)


def restore(engine: Engine, ids: Collection[str]) -> None:
    """Bring skipped items into search and the concept graph, and keep them there at any score."""
    store = engine.store

    def transaction() -> None:
        store.put("kept", dict.fromkeys(ids, True))
        hidden = [patch for patch in store.patches(ids) if patch.nodes[0].props.get("skipped")]
        verdicts = [{key: p.nodes[0].props[key] for key in Verdict.__required_keys__} for p in hidden]
        store.apply([judged(p, cast(Verdict, v), {}, kept=True) for p, v in zip(hidden, verdicts, strict=True)])

    if len(store.get_many("kept", ids)) < len(ids):
        store.atomically(transaction)


def embed_passages(engine: Engine, spaces: Collection[str] = ()) -> None:
    """Embed one page of waiting passages or, with `spaces`, all that wait in those."""
    store = engine.store
    while passages := store.unembedded(PAGE, spaces):
        from graftwork.classifiers.reading import model_input
        from graftwork.classifiers.vectors import pack

        vectors = engine.embedder.embed([model_input(passage.title, passage.text) for passage in passages])
        store.put("meta", {"embedder": engine.embedder_name})
        store.set_vectors([p._replace(vector=pack(v)) for p, v in zip(passages, vectors, strict=True)])
        if not spaces:
            return


def _scored(engine: Engine, patches: Sequence[Patch], readings: Sequence["Reading"]) -> list[Patch]:
    from graftwork.pipeline.scoring.profile import current

    kept = engine.store.get_many("kept", [patch.owner for patch in patches if patch.nodes[0].props["discovered"]])
    rows = zip(patches, current(engine).classify(readings), readings, strict=True)
    return [judged(patch, verdict, reading.concepts, patch.owner in kept) for patch, verdict, reading in rows]


def _text(patch: Patch) -> "Text":
    from graftwork.classifiers.reading import Text

    return Text(patch.passages[0].title, [p.text for p in patch.passages], patch.nodes[0].props["content_type"])


def _written(patch: Patch) -> dict[str, str]:
    aliases = {edge.target: edge.props["alias"] for edge in patch.edges if edge.props and "alias" in edge.props}
    return {name: aliases.get(f"concept:{name}", name) for name in patch.nodes[0].props["concepts"]}
