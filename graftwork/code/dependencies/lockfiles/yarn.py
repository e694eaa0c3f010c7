"""yarn.lock, both classic and berry."""

from urllib.parse import unquote

from graftwork.code.dependencies.lockfiles.npm import needs_of, tarball_origin
from graftwork.code.dependencies.lockfiles.outline import Outline, outline
from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, request_for
from graftwork.code.manifests.npm import asked_for, split_request


def yarn_lock(text: str) -> Declaration:
    entries = []
    for heading, package in outline(text).items():
        if heading == "__metadata":
            continue
        if "version" not in package:
            raise ValueError(f"no version at line {package.line}")
        requests = [asked_for(*split_request(request.strip(' "'))) for request in heading.split(",")]
        if "@patch:" in package.text("resolution"):  # the package that it patches is listed too
            continue
        entry = Entry(
            requests[0].name,
            version=package.text("version"),
            line=package.line,
            direct=False,
            origin=requests[0].origin or _origin(package),
            traced="resolved" in package,
            needs=needs_of(package),
            answers=[request_for(request.name, request.requirement) for request in requests],
        )
        entries.append(entry)
    return Declaration("npm", entries)


def _origin(package: Outline) -> str:
    """Berry writes a URL only for a registry that lays out its files in its own way."""
    archive = package.text("resolution").partition("__archiveUrl=")[2]
    return origins.of_index(unquote(archive)) if archive else tarball_origin(package.text("resolved"))
