"""Feeds and searches worth watching, from the project's interests, concepts and dependencies. It fetches nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import ClassVar
from urllib.parse import quote

from typing_extensions import TypedDict

from graftwork.code.kinds import is_test
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.project import PROJECT_ID
from graftwork.graph import tables
from graftwork.graph.model import PROJECT_DOCS, where
from graftwork.pipeline.candidates import decisions

README_PARAGRAPHS = 3
SENTENCE_WORDS = 8
NOT_PROSE = re.compile(r"\[[^][]*\]\([^)]*\)|\]\([^)]*\)|<[^<>]*>|https?://\S+|(?m:^\s*(\.\. |:\w+:).*)")
EVERY_README = ("license", "licence", "open", "free", "sponsor", "funding", "support", "documentation", "readme")
TOPICS = 6
SHORT_INTEREST = 4
"""In words. A longer interest is searched for by its key phrases."""


@dataclass(frozen=True)
class Suggest:
    SECTION: ClassVar[str] = "suggest"
    news: str = "https://hnrss.org/newest?points=20&q={query}"


class Suggestion(TypedDict):
    target: str
    why: str


def suggestions(engine: Engine) -> list[Suggestion]:
    """Papers, repositories and news in turn, each kind best first, without what is watched already."""
    reasons: dict[str, str] = {}
    for phrase, why in _topics(engine):
        reasons.setdefault(phrase, why)
    topics = list(reasons.items())[:TOPICS]
    kinds = (
        [Suggestion(target=f'arxiv:"{phrase}"', why=f"papers on {why}") for phrase, why in topics],
        [Suggestion(target=f"github:{phrase} stars:>50", why=f"repositories on {why}") for phrase, why in topics],
        _dependencies(engine),
    )
    watched = {watch["target"] for watch in tables.WATCHES.all(engine.store).values()}
    return [one for one in chain.from_iterable(zip_longest(*kinds)) if one and one["target"] not in watched]


def _topics(engine: Engine) -> Iterator[tuple[str, str]]:
    own = project.load(engine)
    for interest in own.interests:
        words = re.findall(r"[\w+#.-]+", interest)
        phrases = [" ".join(words)] if len(words) <= SHORT_INTEREST else _key_phrases(engine, [interest])[:2]
        yield from ((phrase.lower(), "one of your interests") for phrase in phrases if phrase)
    wanted = [id for id, made in decisions.latest(engine.store).items() if made["decision"] != "dismiss"]
    counts = Counter(name for node in engine.store.nodes(wanted).values() for name in node.props.get("concepts", ()))
    yield from ((name, "a concept in ideas that you accepted") for name, n in counts.most_common(2) if n > 1)
    phrases = [
        p
        for p in _key_phrases(engine, _self_description(engine))
        if not {own.name.lower(), *EVERY_README} & {*p.split()}
    ]
    yield from ((phrase, "a concept in the project's README") for phrase in phrases)


def _self_description(engine: Engine) -> list[str]:
    """The manifest's description and the README's first prose, without its badges, menus and code."""
    store, repository = engine.store, engine.store.node(PROJECT_ID)
    readmes = store.select(where("File").having("id", "prefix", ["file:README", "file:readme", "file:Readme"]), limit=1)
    readme = "\n\n".join(p.text for p in store.passages([node.id for node in readmes]) if p.space == PROJECT_DOCS)
    paragraphs = [NOT_PROSE.sub(" ", part) for part in re.sub(r"(?s)```.*?(```|$)", "", readme).split("\n\n")]
    about = [repository.props["description"]] if repository and "description" in repository.props else []
    return about + [text for text in paragraphs if len(re.findall(r"\w+", text)) >= SENTENCE_WORDS][:README_PARAGRAPHS]


def _key_phrases(engine: Engine, passages: list[str]) -> list[str]:
    """Of two or three words: one finds too much, and four find nothing."""
    if not passages:
        return []
    from graftwork.classifiers.reading import Text, read

    [reading] = read(engine.embedder, [Text("", passages)])
    return [phrase.lower() for phrase in reading.concepts.values() if re.fullmatch(r"[\w-]+( [\w-]+){1,2}", phrase)]


def _dependencies(engine: Engine) -> Iterator[Suggestion]:
    """Those that most of the project's files use come first."""
    store, news = engine.store, engine.settings.read(Suggest).news
    packages = store.nodes([edge.target for edge in store.edges([PROJECT_ID], "out", ["DEPENDS_ON"])])
    uses = Counter(edge.target for edge in store.edges(packages, "in") if not is_test(edge.source.partition(":")[2]))
    for package in sorted(packages.values(), key=lambda node: (-uses[node.id], node.id)):
        if hosted := re.match(r"github\.com/[\w.-]+/[\w.-]+", package.name):
            yield Suggestion(target=f"https://{hosted[0]}/releases.atom", why=f"releases of {package.name}")
        else:
            language = {"pypi": " python", "cargo": " rust", "gem": " ruby"}.get(package.props.get("ecosystem", ""), "")
            query = quote(re.split(r"[:/]", package.name)[-1] + language)
            yield Suggestion(target=news.replace("{query}", query), why=f"news of {package.name}, a dependency")
