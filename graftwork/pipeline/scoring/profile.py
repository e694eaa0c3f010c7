"""Builds the classifier's profile from what the store holds about the project."""

from graftwork.classifiers.profile import Facet, Profile
from graftwork.pipeline import project
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import CODE, PROJECT_DOCS, digest


def current(engine: Engine) -> Profile:
    settings = project.load(engine)
    version = digest(settings.code_version, settings.interests, settings.threshold, engine.embedder_name)[:12]

    def build() -> Profile:
        facets = [Facet("interest", settings.interests, engine.embedder.embed(settings.interests))]
        for kind, space in (("code", CODE), ("document", PROJECT_DOCS)) if settings.root else ():
            keys, vectors = engine.store.vectors(space)
            facets.append(Facet(kind, [node.partition(":")[2] for node, _ in keys], vectors))
        return Profile(version, settings.threshold, [facet for facet in facets if facet.names])

    return engine.cached("profile", version, build)
