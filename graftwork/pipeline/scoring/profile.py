"""Builds the classifier's profile from what the store holds, once per version, and keeps it there."""

import posixpath
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from graftwork.classifiers import background as ordinary
from graftwork.classifiers.background import Background
from graftwork.classifiers.cache import cache_folder
from graftwork.classifiers.profile import Profile
from graftwork.classifiers.relevance import Code, Interests, Part, prose
from graftwork.classifiers.vectors import from_text, to_text, unpack
from graftwork.code import parts
from graftwork.code.dependencies import stored
from graftwork.code.facts import path_of, split_id
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import StoreError
from graftwork.graph import tables
from graftwork.graph.model import CODE, PROJECT_DOCS, Node, Passage, digest, where
from graftwork.graph.store import Store
from graftwork.pipeline.scoring import embedding
from graftwork.pipeline.scoring.versions import METHOD, versions

SUMMARY, DESCRIPTION, README = 300, 1200, 3000
"""Characters of the README that are embedded as its summary, shown to the judge, and read for its words."""
MOST_AT_ONCE = 1024
MOST_PARTS = 30
"""Of a monorepo's parts, the largest so many have a profile of their own."""
FEWEST_PASSAGES = 3


def current(engine: Engine) -> Profile:
    settings = project.load(engine)
    version = versions(engine, settings)

    def build() -> Profile:
        if engine.has_store and tables.EMBEDDER.get(engine.store) not in (None, engine.embedder_name):
            _ = engine.embedder  # refuses, with the remedy
        profile = Profile(settings.threshold, background(engine))
        if settings.root:
            description, code = engine.cached("profile.code", version.code, lambda: load_code(profile.background))
            of_parts = engine.cached("profile.parts", version.code, lambda: load_parts(profile.background))
            part_profiles = [replace(profile, description=text, code=own, part=part) for part, text, own in of_parts]
            profile = replace(profile, description=description, code=code, parts=part_profiles)
        if settings.interests:
            vectors = kept(engine, "interests", version.interests, embed_interests)
            profile = replace(profile, interests=Interests(profile.background, settings.interests, from_text(vectors)))
        return profile

    def load_code(background: Background) -> tuple[str, Code | None]:
        description, code = kept(engine, "code", version.code, lambda: _fit_code(engine, settings.name))
        return description, Code.parse(background, code) if code else None

    def load_parts(background: Background) -> list[tuple[str, str, Code]]:
        if not parts.current(engine).kin:
            return []
        fitted = kept(engine, "parts", version.code, lambda: _fit_parts(engine))
        rivals = max(1, len(fitted) - 1)
        return [(part, description, Code.parse(background, code).among(rivals)) for part, description, code in fitted]

    def embed_interests() -> list[Any]:
        return to_text(engine.embedder.embed(settings.interests))

    return engine.cached("profile", version.appraisal, build)


def background(engine: Engine) -> Background:
    """It depends on no project, so it is kept beside the model."""

    def load() -> Background:
        name = digest(METHOD, engine.embedder_name, ordinary.texts(), ordinary.examples())
        path = cache_folder() / "backgrounds" / f"{name}.json"
        if not (found := Background.load(path)):
            found = Background.fit(engine.embedder)
            found.save(path)
        return found

    return engine.cached("background", None, load)


def kept(engine: Engine, part: str, version: str, build: Callable[[], Any]) -> Any:
    """A part of the profile from the store, or built and put there."""
    store = engine.store
    row = tables.PROFILE.get(store, f"profile.{part}")
    if row and row["version"] == version:
        return row["value"]
    built: list[Any] = []

    def keep(_: None) -> None:
        tables.PROFILE.put(store, {f"profile.{part}": {"version": version, "value": built[0]}})

    try:
        store.unless_erased(lambda: built.append(build()), keep)
    except StoreError:
        if not built:  # a store that is read-only can still classify
            raise
    return built[0]


def _fit_code(engine: Engine, name: str) -> tuple[str, list[Any] | None]:
    """The project's description, and its code as the classifier knows it."""
    store = engine.store
    while waiting := store.unembedded(MOST_AT_ONCE, (CODE, PROJECT_DOCS)):
        embedding.embed(engine, waiting)
    files, tests = _files(store)
    passages = _embedded(store, CODE, tests) or _embedded(store, PROJECT_DOCS, tests)
    if not passages:
        return name, None
    repository = store.node(project.PROJECT_ID)
    readme = _readme(store, files, "", repository.props.get("description", "") if repository else "")
    return f"{name}: {readme[:DESCRIPTION]}", _fit(engine, passages, readme)


def _fit_parts(engine: Engine) -> list[tuple[str, str, list[Any]]]:
    """Each part's folder, description and code, as if it were a project of its own."""
    store = engine.store
    known = parts.current(engine)
    files, tests = _files(store)
    passages = defaultdict[str, list[Passage]](list)
    for passage in _embedded(store, CODE, tests):
        if part := known.of(path_of(passage.node)):
            passages[part].append(passage)
    manifests = sorted(stored.declarations(store).items())
    fitted = []
    for part in sorted(passages, key=lambda part: (-len(passages[part]), part))[:MOST_PARTS]:
        if len(passages[part]) >= FEWEST_PASSAGES:
            folder = "" if part == parts.TOP else part
            described = [one.description for path, one in manifests if posixpath.dirname(path) == folder]
            readme = _readme(store, files, folder, max(described, key=len, default=""))
            fitted.append((part, f"{part}: {readme[:DESCRIPTION]}", _fit(engine, passages[part], readme)))
    return fitted


def _fit(engine: Engine, passages: list[Passage], readme: str) -> list[Any]:
    described = [Part(_label(passage.node), f"{passage.title} {passage.text}") for passage in passages]
    vectors = unpack([passage.vector or b"" for passage in passages])
    summary = engine.embedder.encode(readme[:SUMMARY]).vector if len(readme.split()) > 3 else None
    return Code.fit(background(engine), described, vectors, readme[:README], summary).dump()


def _files(store: Store) -> tuple[list[Node], set[str]]:
    """All of them, and the paths of the tests."""
    files = store.select(where("File"), fields=["path", "test"])
    return files, {file.props["path"] for file in files if file.props.get("test")}


def _embedded(store: Store, space: str, without: set[str]) -> list[Passage]:
    ids = {id for id, _ in store.vectors(space)[0] if path_of(id) not in without}
    return [passage for passage in store.passages(ids) if passage.vector and passage.space == space]


def _readme(store: Store, files: list[Node], folder: str, description: str) -> str:
    """The prose of a folder's README, after its manifest's description."""
    readmes = []
    for file in files:
        parent, name = posixpath.split(file.props["path"])
        if parent == folder and name.lower().startswith("readme"):
            readmes.append(file.id)
    text = prose("\n\n".join(passage.text for passage in store.passages(sorted(readmes, key=len)[:1])))
    return text if description in text[:SUMMARY] else f"{description} {text}"


def _label(id: str) -> str:
    symbol = split_id(id)[1].partition("#")[0]
    return f"{symbol} ({path_of(id)})" if symbol else path_of(id)
