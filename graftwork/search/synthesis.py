"""What the sources say about a question: their own sentences, grouped by concept, each with its citation."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from graftwork import llm
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, reason
from graftwork.graph.model import CODE, CODE_LABELS, KNOWLEDGE, PROJECT_DOCS, Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.states import OF_ITEM
from graftwork.search import hybrid
from graftwork.search.hits import Hit, hits, summaries
from graftwork.search.prose import Line, Sentence, verified_prose
from graftwork.search.wording import stems, telling_stems
from graftwork.text.sentences import sentences

MOST_SOURCES = 8
MOST_CODE = 5
PER_SOURCE = 2
LONGEST_QUOTE = 320
OTHER = "Other"


class Source(TypedDict):
    citation: int
    id: str
    title: str
    source: str | None
    place: str | None


class Theme(TypedDict):
    concept: str
    lines: list[Line]


class Person(TypedDict):
    id: str
    name: str
    citations: list[int]


class Code(TypedDict):
    id: str
    name: str
    path: str | None
    line: int | None


class Synthesis(TypedDict):
    query: str
    summary: list[Sentence]
    themes: list[Theme]
    people: list[Person]
    code: list[Code]
    sources: list[Source]
    notes: list[str]
    truncated: bool


class _Said(NamedTuple):
    hit: Hit
    quotes: list[str]


def synthesize(engine: Engine, query: str, prose: bool = True) -> Synthesis:
    """`summary` is filled only with `prose`, a configured language model, and the right to spend."""
    store = engine.store
    notes = []
    found = _relevant(engine, query, [KNOWLEDGE, PROJECT_DOCS], 2 * MOST_SOURCES)
    if relayed := [hit["document_id"] for hit in found if hit["metadata"].get("relayed")]:
        notes.append(f"Not quoted, because a model relayed their text: {', '.join(relayed)}")
    everything = _sayings(query, [hit for hit in found if hit["document_id"] not in relayed])
    said = {saying.hit["document_id"]: saying for saying in everything[:MOST_SOURCES]}
    numbers = {id: number for number, id in enumerate(said, 1)}
    themes = [Theme(concept=name, lines=_lines(ids, said, numbers)) for name, ids in _grouped(store, list(said))]
    summary: list[Sentence] = []
    if not said:
        notes.append("Nothing that can be quoted speaks to this.")
    elif prose and llm.available(engine):
        summary, remarks = _summary(engine, query, themes)
        notes += remarks
    return Synthesis(
        query=query,
        summary=summary,
        themes=themes,
        people=_people(store, numbers),
        code=_code(engine, query, list(said)),
        sources=[_source(numbers[id], saying.hit) for id, saying in said.items()],
        notes=notes,
        truncated=len(everything) > len(said),
    )


def _lines(ids: Sequence[str], said: Mapping[str, _Said], numbers: Mapping[str, int]) -> list[Line]:
    return [Line(quote=quote, citation=numbers[id]) for id in ids for quote in said[id].quotes]


def _summary(engine: Engine, query: str, themes: Sequence[Theme]) -> tuple[list[Sentence], list[str]]:
    """The model's sentences, and notes on what went wrong with them."""
    try:
        summary, dropped = verified_prose(engine, query, [line for theme in themes for line in theme["lines"]])
    except GraftworkError as error:
        return [], [f"There is no summary: {reason(error)}"]
    if dropped:
        return summary, [f"{dropped} of the model's sentences were dropped, since no quote bears them out."]
    return summary, []


def _relevant(engine: Engine, query: str, spaces: Collection[str], limit: int) -> list[Hit]:
    """A search always has a best hit, even where nothing is about the question. These are about it."""
    wanted = telling_stems(query)
    related = {m.passage.node for m in hybrid.semantic(engine, query, spaces, 4 * limit) if m.score >= 0.5}
    matches = [
        match
        for match in hybrid.hybrid(engine, query, spaces, limit)
        if match.passage.node in related
        or len(wanted & stems(f"{match.passage.title} {match.passage.text}")) > len(wanted) / 2
    ]
    return hits(engine.store, [match for match in matches if match.score >= matches[0].score / 3])


def _sayings(query: str, found: Sequence[Hit]) -> list[_Said]:
    """Each source's sentences that hold most of the question. What an earlier source said is not repeated."""
    wanted = telling_stems(query)
    sayings = []
    heard: list[set[str]] = []
    for hit in found:
        texts = (hit["content"][start:end] for start, end in sentences(hit["content"]))
        words = {_clipped(text): stems(text) for text in texts}
        best = sorted(words, key=lambda s: (-min(len(words[s]), 4), -len(wanted & words[s])))[:PER_SOURCE]
        best = [s for s in best if s == best[0] or wanted & words[s]]
        new = [s for s in words if s in best and words[s] not in heard]
        heard += [words[sentence] for sentence in new]
        if new:
            sayings.append(_Said(hit, new))
    return sayings


def _clipped(sentence: str) -> str:
    return sentence if len(sentence) <= LONGEST_QUOTE else sentence[:LONGEST_QUOTE].rsplit(" ", 1)[0]


def _grouped(store: Store, ids: Sequence[str]) -> list[tuple[str, list[str]]]:
    """The concept that is most central to the sources left takes them, until none is left."""
    about = defaultdict[str, dict[str, float]](dict)
    for edge in store.edges(ids, "out", ["ABOUT"], 20):
        about[edge.target][edge.source] = 1 + 1 / (1 + (edge.props or {}).get("rank", 1))
    names = summaries(store, about)
    left = list(ids)
    groups = []
    while weights := _weights({concept: about[concept] for concept in sorted(names)}, left):
        concept = max(weights, key=weights.__getitem__)
        groups.append((names[concept].name, [id for id in left if id in about[concept]]))
        left = [id for id in left if id not in about[concept]]
    groups.sort(key=lambda group: ids.index(group[1][0]))
    return [*groups, (OTHER, left)] if left else groups


def _weights(about: Mapping[str, Mapping[str, float]], ids: Sequence[str]) -> dict[str, float]:
    """How central each concept is to these sources, if at all."""
    weights = {}
    for concept, centrality in about.items():
        if weight := sum(centrality.get(id, 0) for id in ids):
            weights[concept] = weight
    return weights


def _people(store: Store, numbers: dict[str, int]) -> list[Person]:
    wrote = defaultdict[str, list[int]](list)
    for edge in store.edges(numbers, "out", ["CREATED_BY_PERSON"], 3):
        wrote[edge.target].append(numbers[edge.source])
    people = [
        Person(id=id, name=node.name, citations=sorted(wrote[id])) for id, node in summaries(store, wrote).items()
    ]
    return sorted(people, key=lambda person: (-len(person["citations"]), person["citations"]))


def _code(engine: Engine, query: str, items: Sequence[str]) -> list[Code]:
    """What the sources' ideas target, what the sources mention, and what the question itself finds."""
    ideas = [edge.source for edge in engine.store.edges(items, "in", [OF_ITEM])]
    edges = engine.store.edges([*ideas, *items], "out", ["TARGETS", "MENTIONS"], MOST_CODE)
    ids = [
        *(edge.target for edge in edges),
        *(hit["document_id"] for hit in _relevant(engine, query, [CODE], MOST_CODE)),
    ]
    nodes = summaries(engine.store, ids, Where(CODE_LABELS))
    shown = [nodes[id] for id in dict.fromkeys(ids) if id in nodes][:MOST_CODE]
    return [Code(id=n.id, name=n.name, path=n.props.get("path"), line=n.props.get("line")) for n in shown]


def _source(number: int, hit: Hit) -> Source:
    about = hit["metadata"]
    where = about["url"] or about["source"]
    return Source(citation=number, id=hit["document_id"], title=about["title"], source=where, place=about.get("place"))
