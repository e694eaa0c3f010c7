"""Feeds and searches worth watching, from the project's interests, concepts and dependencies. It fetches nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import ClassVar
from urllib.parse import quote

from typing_extensions import TypedDict

from graftwork.classifiers.names import singular
from graftwork.code.kinds import is_test
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.project import PROJECT_ID
from graftwork.graph import tables
from graftwork.graph.model import PROJECT_DOCS, where
from graftwork.pipeline.candidates import decisions
from graftwork.text.fences import without_fences
from graftwork.text.stopwords import BOILERPLATE, GENERIC, PRAISE
from graftwork.text.terms import stems

README_PARAGRAPHS = 3
SENTENCE_WORDS = 6
NOT_PROSE = re.compile(r"\[[^][]*\]\([^)]*\)|\]\([^)]*\)|<[^<>]*>|https?://\S+|(?m:^\s*(\.\. |:\w+:|#|\[!).*)")
LANGUAGES = {"pypi": " python", "cargo": " rust", "gem": " ruby"}
KINDS_OF_SOFTWARE = {"framework", "library", "package", "toolkit", "utility"}
INTRODUCED = re.compile(r"(?m)^\W*(\w+)\W* is an? ")
NO_NOUN = re.compile(r"(?:[^e]ed|ly)$")
ON_SUBJECT = 0.45
TOPICS = 6
SHORT_INTEREST = 4
"""In words. A longer interest is searched for by its key phrases."""

Topic = tuple[str, str]
"""A phrase, and why it is suggested."""


@dataclass(frozen=True)
class Suggest:
    SECTION: ClassVar[str] = "suggest"
    news: str = "https://hnrss.org/newest?points=20&q={query}"


class Suggestion(TypedDict):
    target: str
    why: str


def suggestions(engine: Engine) -> list[Suggestion]:
    """The dependencies, and then papers, repositories and news in turn, without what is watched already."""
    reasons: dict[str, str] = {}
    for phrase, why in chain(_interests(engine), _accepted_concepts(engine), _own_concepts(engine)):
        reasons.setdefault(phrase, why)
    topics = list(reasons.items())[:TOPICS]
    papers = [Suggestion(target=f'arxiv:"{phrase}"', why=f"papers on {why}") for phrase, why in topics]
    code = [Suggestion(target=f"github:{phrase} stars:>50", why=f"repositories on {why}") for phrase, why in topics]
    news = list(_dependencies(engine))
    found = [Suggestion(target="deps", why="advisories and release notes of your dependencies")] if news else []
    found += filter(None, chain.from_iterable(zip_longest(papers, code, news)))
    watched = {watch["target"] for watch in tables.WATCHES.all(engine.store).values()}
    return [suggestion for suggestion in found if suggestion["target"] not in watched]


def _interests(engine: Engine) -> Iterator[Topic]:
    for interest in project.load(engine).interests:
        words = re.findall(r"[\w+#.-]+", interest)
        phrases = [" ".join(words)] if len(words) <= SHORT_INTEREST else _key_phrases(engine, [interest])[:2]
        yield from ((phrase.lower(), "one of your interests") for phrase in phrases if phrase)


def _accepted_concepts(engine: Engine) -> Iterator[Topic]:
    decided = decisions.latest(engine.store)
    accepted = [address.item for address, made in decided.items() if made["decision"] != "dismiss"]
    counts: Counter[str] = Counter()
    for node in engine.store.nodes(accepted).values():
        counts.update(node.props.get("concepts", ()))
    for name, count in counts.most_common(2):
        if count > 1 and (" " not in name or _searchable(name)):
            yield name, "a concept in ideas that you accepted"


def _own_concepts(engine: Engine) -> Iterator[Topic]:
    """A README also has phrases about installing, examples and people. Those are far from its opening in meaning."""
    from graftwork.pipeline.scoring import identity

    own_names = {project.load(engine).name.lower(), identity.current(engine).name.lower()}
    paragraphs = _self_description(engine)
    own_names.update(name.lower() for name in INTRODUCED.findall("\n".join(paragraphs[:2])))
    phrases = [phrase for phrase in _key_phrases(engine, paragraphs) if own_names.isdisjoint(phrase.split())]
    if not phrases:
        return
    vectors = engine.embedder.embed(paragraphs)
    subject = vectors[0] + vectors.mean(axis=0)
    closeness = dict(zip(phrases, engine.embedder.embed(phrases) @ subject / (subject @ subject) ** 0.5, strict=True))
    taken: list[set[str]] = []
    for phrase in sorted(phrases, key=lambda phrase: -closeness[phrase]):
        words = set(stems(phrase))
        if closeness[phrase] >= ON_SUBJECT and not any(len(words & other) > 1 for other in taken):
            taken.append(words)
            yield phrase, "a concept in the project's README"


def _self_description(engine: Engine) -> list[str]:
    """The manifest's description and the README's first prose, without its badges, menus and code."""
    store = engine.store
    repository = store.node(PROJECT_ID)
    about = [repository.props["description"]] if repository and "description" in repository.props else []
    readmes = store.select(where("File").having("id", "prefix", ["file:README", "file:readme", "file:Readme"]), limit=1)
    passages = store.passages([node.id for node in readmes])
    readme = "\n\n".join(passage.text for passage in passages if passage.space == PROJECT_DOCS)
    paragraphs = [NOT_PROSE.sub(" ", part) for part in without_fences(readme).split("\n\n")]
    prose = [text for text in paragraphs if len(re.findall(r"\w+", text)) >= SENTENCE_WORDS]
    return about + prose[:README_PARAGRAPHS]


def _key_phrases(engine: Engine, passages: list[str]) -> list[str]:
    if not passages:
        return []
    from graftwork.classifiers.reading import Text, read

    readings = read(engine.embedder, [Text("", [passage]) for passage in passages])
    phrases = [_searchable(phrase) for reading in readings for phrase in reading.concepts.values()]
    return list(dict.fromkeys(filter(None, phrases)))


def _searchable(phrase: str) -> str:
    """Its two or three words that name a subject, if it has them: one finds too much, and four find nothing."""
    words = [word for word in phrase.lower().split() if word not in PRAISE and "." not in word]
    while len(words) > 2 and singular(words[-1]) in GENERIC:
        words.pop()
    if len(words) > 2 and singular(words[-1]) in KINDS_OF_SOFTWARE:
        words.pop()
    is_subject = BOILERPLATE.isdisjoint(map(singular, words)) and not NO_NOUN.search(phrase)
    return " ".join(words) if is_subject and re.fullmatch(r"[\w-]+( [\w-]+){1,2}", " ".join(words)) else ""


def _dependencies(engine: Engine) -> Iterator[Suggestion]:
    """Those that most of the project's files use come first."""
    store = engine.store
    news = engine.settings.read(Suggest).news
    packages = store.nodes([edge.target for edge in store.edges([PROJECT_ID], "out", ["DEPENDS_ON"])])
    uses = Counter(edge.target for edge in store.edges(packages, "in") if not is_test(edge.source.partition(":")[2]))
    for package in sorted(packages.values(), key=lambda node: (-uses[node.id], node.id)):
        if hosted := re.match(r"github\.com/[\w.-]+/[\w.-]+", package.name):
            yield Suggestion(target=f"https://{hosted[0]}/releases.atom", why=f"releases of {package.name}")
        else:
            language = LANGUAGES.get(package.props.get("ecosystem", ""), "")
            query = quote(re.split(r"[:/]", package.name)[-1] + language)
            yield Suggestion(target=news.replace("{query}", query), why=f"news of {package.name}, a dependency")
