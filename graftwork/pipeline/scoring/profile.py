"""Builds the classifier's profile from what the store holds, once per version, and keeps it there."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from graftwork.classifiers import background as ordinary
from graftwork.classifiers.background import Background
from graftwork.classifiers.cache import cache_folder
from graftwork.classifiers.learning import Taste
from graftwork.classifiers.profile import Profile
from graftwork.classifiers.relevance import Code, Interests, Part, prose
from graftwork.classifiers.vectors import from_text, to_text, unpack
from graftwork.code.facts import split_id
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import CODE, PROJECT_DOCS, Node, Passage, digest, where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import decisions
from graftwork.pipeline.scoring import embedding
from graftwork.pipeline.scoring.versions import METHOD, versions

SUMMARY, DESCRIPTION, README = 300, 1200, 3000
"""Characters of the README that are embedded as its summary, shown to the judge, and read for its words."""
MOST_AT_ONCE = 1024
MOST_DECISIONS = 400
"""The latest this many of each kind are learnt from."""


def current(engine: Engine) -> Profile:
    settings = project.load(engine)
    version = versions(engine, settings)

    def build() -> Profile:
        if engine.has_store and tables.EMBEDDER.get(engine.store) not in (None, engine.embedder_name):
            _ = engine.embedder  # refuses, with the remedy
        profile = Profile(version.whole, settings.threshold, background(engine))
        if settings.root:
            description, code = engine.cached("profile.code", version.code, lambda: load_code(profile.background))
            profile = replace(profile, description=description, code=code)
        if settings.interests:
            vectors = _kept(engine, "interests", version.interests, embed_interests)
            profile = replace(profile, interests=Interests(profile.background, settings.interests, from_text(vectors)))
        if version.decisions and (taste := _kept(engine, "taste", version.whole, lambda: _learn(engine, profile))):
            profile = replace(profile, taste=Taste.parse(taste))
        return profile

    def load_code(background: Background) -> tuple[str, Code | None]:
        description, code = _kept(engine, "code", version.code, lambda: _fit_code(engine, settings.name))
        return description, Code.parse(background, code) if code else None

    def embed_interests() -> list[Any]:
        return to_text(engine.embedder.embed(settings.interests))

    return engine.cached("profile", version.whole, build)


def background(engine: Engine) -> Background:
    """It depends on no project, so it is kept beside the model."""

    def load() -> Background:
        path = cache_folder() / "backgrounds" / f"{digest(METHOD, engine.embedder_name, ordinary.texts())}.json"
        if not (found := Background.load(path)):
            found = Background.fit(engine.embedder)
            found.save(path)
        return found

    return engine.cached("background", None, load)


def _kept(engine: Engine, part: str, version: str, build: Callable[[], Any]) -> Any:
    kept = tables.PROFILE.get(engine.store, f"profile.{part}")
    if not kept or kept["version"] != version:
        kept = {"version": version, "value": build()}
        with suppress(StoreError):  # a store that is read-only can still classify
            tables.PROFILE.put(engine.store, {f"profile.{part}": kept})
    return kept["value"]


def _fit_code(engine: Engine, name: str) -> tuple[str, list[Any] | None]:
    """The project's description, and its code as the classifier knows it."""
    store = engine.store
    while waiting := store.unembedded(MOST_AT_ONCE, (CODE, PROJECT_DOCS)):
        embedding.embed(engine, waiting)
    files = store.select(where("File"), fields=["path", "test"])
    tests = {file.props["path"] for file in files if file.props.get("test")}
    passages = _embedded(store, CODE, tests) or _embedded(store, PROJECT_DOCS, tests)
    readme = _readme(store, files)
    if not passages:
        return name, None
    parts = [Part(_label(passage.node), f"{passage.title} {passage.text}") for passage in passages]
    vectors = unpack([passage.vector or b"" for passage in passages])
    summary = engine.embedder.encode(readme[:SUMMARY]).vector if len(readme.split()) > 3 else None
    code = Code.fit(background(engine), parts, vectors, readme[:README], summary)
    return f"{name}: {readme[:DESCRIPTION]}", code.dump()


def _embedded(store: Store, space: str, without: set[str]) -> list[Passage]:
    ids = {id for id, _ in store.vectors(space)[0] if _path(id) not in without}
    return [passage for passage in store.passages(ids) if passage.vector and passage.space == space]


def _readme(store: Store, files: list[Node]) -> str:
    repository = store.node(project.PROJECT_ID)
    readmes = [file.id for file in files if file.id.lower().startswith("file:readme") and "/" not in file.id]
    text = prose("\n\n".join(passage.text for passage in store.passages(sorted(readmes, key=len)[:1])))
    description: str = repository.props.get("description", "") if repository else ""
    return text if description in text[:SUMMARY] else f"{description} {text}"


def _path(id: str) -> str:
    return split_id(id)[0].removeprefix("file:")


def _label(id: str) -> str:
    symbol = split_id(id)[1].partition("#")[0]
    return f"{symbol} ({_path(id)})" if symbol else _path(id)


def _learn(engine: Engine, profile: Profile) -> list[Any] | None:
    latest = sorted(decisions.latest(engine.store).items(), key=lambda pair: (pair[1]["at"], pair[0]))
    dismissed = [item for item, decision in latest if decision["decision"] == "dismiss"][-MOST_DECISIONS:]
    liked = [item for item, decision in latest if decision["decision"] != "dismiss"][-MOST_DECISIONS:]
    items = list(engine.store.nodes([*dismissed, *liked]).values())
    readings = embedding.stored_readings(engine.store, items)
    if len(readings) < len(items):  # they were imported, or ingested without vectors
        passages = engine.store.passages([item.id for item in items])
        embedding.embed(engine, [passage for passage in passages if passage.embed and not passage.vector])
        readings = embedding.stored_readings(engine.store, items)
    if not readings:
        return None
    ids = sorted(readings)
    examples = [readings[id] for id in ids]
    expected = [score.prior for score in profile.score(examples)]
    return Taste.fit(*profile.traits(examples), expected, [id in liked for id in ids]).dump()
