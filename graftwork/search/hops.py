"""One hop beyond the best hits. Part of an answer often lies in a text that the question's words do not reach."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from graftwork.graph.model import ANY, ITEM_LABELS, KNOWLEDGE, Match, Passage, Where
from graftwork.graph.store import Store
from graftwork.search import wording
from graftwork.search.hits import by_node, per_node, summaries
from graftwork.search.scope import Scope
from graftwork.search.walk import other_end
from graftwork.text.words import WORD

if TYPE_CHECKING:
    from graftwork.classifiers.vectors import Vectors

NAMED = 0.4
"""What a hit gains when the query holds its title."""
SEEDS = 3
LINKS_PER_SEED = 3
MOST_LINKS = 30
LINKED = 0.6
"""The share of a seed's score that passes along a link. The hit's own score can earn it the rest."""
BRIDGED = 0.6
"""The same for the best passage that shares a name with the best hit and answers the rest of the query."""
BRIDGE_POOL = 100
MOST_NAMES = 24
NOT_LINKS = frozenset({"DUPLICATE_OF", "CONTAINS", "IMPORTS", "CALLS", "REFERENCES"})
JUST_NAMES = "concept:", "person:", "outside:"


def favour_named(query: str, matches: Sequence[Match]) -> list[Match]:
    """The gain is whole for a title that makes up a third of the query. A symbol is named by its last part too."""
    folded = query.casefold()
    likely = [m for m in matches if m.passage.space != KNOWLEDGE or _opening(m.passage.title) in folded]
    titled = _by_title(likely, wording.bare)
    gains = {}
    for name in wording.held(query, titled):
        # Any plain word is the name of some function.
        names_symbols = len(name.split()) > 1 or len(query.split()) == 1
        for passage, _ in titled[name]:
            if names_symbols or passage.space == KNOWLEDGE:
                gains[passage.node] = NAMED * min(1, 3 * len(name) / len(query))
    raised = per_node(Match(passage, score + gains.get(passage.node, 0)) for passage, score in matches)
    return [Match(passage, score / max(1, raised[0].score)) for passage, score in raised]


def further(
    store: Store, query: str, vector: "Vectors | None", scope: Scope, matches: Sequence[Match]
) -> Iterator[Match]:
    """What the best hits lead to. Nothing outranks the hit that led to it."""
    if not matches:
        return
    own = by_node(matches)
    seeds = matches[:SEEDS]
    sharing, bridged = _bridged(store, query, seeds[0].passage, scope)
    links = _links(store, seeds, _by_title([*matches, *sharing], str.casefold))
    unranked = set(chain.from_iterable(links.values())) - own.keys()
    reached = _reached(store, unranked, vector, scope, matches[-1].score)
    for seed in seeds:
        linked = [match for id in links[seed.passage.node] if (match := own.get(id) or reached.get(id))]
        for passage, score in per_node(linked)[:LINKS_PER_SEED]:
            yield _led_to(seed, passage, LINKED + (1 - LINKED) * score / matches[0].score)
    for passage, strength in bridged:
        score = own.get(passage.node, matches[-1]).score / matches[0].score
        yield _led_to(seeds[0], passage, BRIDGED * strength + (1 - LINKED) * score)


def _led_to(seed: Match, passage: Passage, share: float) -> Match:
    return Match(passage, seed.score * min(0.99, share))


def _opening(title: str) -> str:
    first = WORD.search(title)
    return first[0][:3].casefold() if first else ""


def _by_title(matches: Sequence[Match], fold: Callable[[str], str]) -> dict[str, list[Match]]:
    """`Dune (novel)` is also called `Dune`, and `Store.apply` `apply`."""
    titled = defaultdict(list)
    for match in matches:
        title = match.passage.title
        if match.passage.space != KNOWLEDGE:
            short = title.rpartition(".")[2]
        else:
            short = title.rpartition(" (")[0] if title.endswith(")") else title.rstrip(".!?")
        for name in {fold(name) for name in {title, short} if name}:
            titled[name].append(match)
    return dict(titled)


def _links(store: Store, seeds: Sequence[Match], titled: Mapping[str, list[Match]]) -> dict[str, list[str]]:
    """For each seed, the nodes that it has an edge with, and the items whose title stands in its passage."""
    phrases = {passage.node: wording.phrases(passage.text) for passage, _ in seeds}
    called = _called(store, phrases.values(), titled)
    edges = [edge for edge in store.edges(phrases, "both", limit=MOST_LINKS) if edge.type not in NOT_LINKS]
    links = {}
    for passage, _ in seeds:
        seed = passage.node
        ids = [other_end(edge, seed) for edge in edges if seed in (edge.source, edge.target)]
        for name in wording.names_among(phrases[seed], called):
            # A title that many share, such as `Introduction`, names none of them.
            if name not in passage.title.casefold() and len(set(called[name])) <= LINKS_PER_SEED:
                ids += called[name]
        links[seed] = [id for id in dict.fromkeys(ids) if id != seed and not id.startswith(JUST_NAMES)][:MOST_LINKS]
    return links


def _called(
    store: Store, phrases: Iterable[Mapping[wording.Span, str]], titled: Mapping[str, list[Match]]
) -> dict[str, list[str]]:
    """The items by folded title: those that a phrase names in full, and those among the matches by short titles too."""
    called = defaultdict[str, list[str]](list)
    for node in store.named({name for found in phrases for name in found.values()}, Where(ITEM_LABELS)):
        called[node.name.casefold()].append(node.id)
    for name, matches in titled.items():
        for passage, _ in matches:
            if passage.space == KNOWLEDGE:
                called[name].append(passage.node)
    return dict(called)


def _reached(store: Store, ids: set[str], vector: "Vectors | None", scope: Scope, most: float) -> dict[str, Match]:
    """The passage of each node in scope that is closest to the query. It scored too low for either side to find."""
    among = scope.where.having("id", "in", sorted(ids))
    if vector is None:
        passages = store.passages(summaries(store, ids, scope.where))
        close = [Match(passage, 0) for passage in passages if passage.space in scope.spaces]
    else:
        close = store.search_vector(vector, scope.spaces, among, BRIDGE_POOL) if ids else []
    return {passage.node: Match(passage, most * (1 + cosine) / 2) for passage, cosine in per_node(close)}


def _bridged(store: Store, query: str, seed: Passage, scope: Scope) -> tuple[list[Match], list[Match]]:
    """Passages that share a name with the seed; and those of them that hold what it left unanswered of the query."""
    rest = wording.unheard(wording.telling(query), f"{seed.title} {seed.text}")
    names = wording.unheard(wording.proper_words(f"of {seed.title} of {seed.text}"), query)[:MOST_NAMES]
    if seed.space != KNOWLEDGE or not names or not rest:
        return [], []
    sharing = [
        m for m in store.search_text(names, [KNOWLEDGE], scope.where, BRIDGE_POOL) if m.passage.node != seed.node
    ]
    shares = {passage: score / sharing[0].score for passage, score in sharing}
    among = ANY.having("id", "in", list({passage.node for passage in shares}))
    answering = store.search_text(rest, [KNOWLEDGE], among, BRIDGE_POOL // 2) if shares else []
    return sharing, [Match(p, (shares[p] * score / answering[0].score) ** 0.5) for p, score in answering if p in shares]
