"""pnpm-lock.yaml, from format 5 to 9."""

import re
from collections import defaultdict

from graftwork.code.dependencies.lockfiles.npm import needs_of, tarball_origin
from graftwork.code.dependencies.lockfiles.outline import Outline, outline
from graftwork.code.manifests import origins
from graftwork.code.manifests.entries import Declaration, Entry, request_in
from graftwork.code.manifests.npm import SECTIONS

KEY = re.compile(
    r"(?P<host>[\w.-]+\.\w+(?:\+\d+)?(?=/))?/?(?P<name>(?:@[^/@]+/)?[^/@]+)[/@](?P<version>\d+\.\d+\.\d[^(_]*)"
)
"""`name@1.0.0(peer@2.0.0)`, or in older formats `/name@1.0.0` and `/name/1.0.0_peer@2.0.0`."""
TARBALL = re.compile(r"tarball: ['\"]?([^\s,}'\"]+)")


def pnpm_lock(text: str) -> Declaration:
    lock = outline(text)
    if "lockfileVersion" not in lock:
        raise ValueError("no lockfileVersion")
    answers = _answers(lock)
    needs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for section in ("packages", "snapshots"):
        for key, package in lock.part(section).items():
            needs[_identity(key, package)] += needs_of(package)
    entries = []
    for key, package in lock.part("packages").items():
        name, version = identity = _identity(key, package)
        entry = Entry(name, "", version, package.line, direct=False, origin=_origin(key, package))
        entries.append(entry._replace(needs=needs[identity], answers=answers[identity]))
    return Declaration("npm", entries)


def _identity(key: str, package: Outline) -> tuple[str, str]:
    if "name" not in package and (found := KEY.match(key)):
        return found["name"], found["version"]
    name = package.text("name") or key[0] + key[1:].partition("@")[0]
    return name, package.text("version")


def _origin(key: str, package: Outline) -> str:
    fields = package.part("resolution")  # a formatter spreads them over several lines
    rows = [f"{name}: {field.value}" for name, field in fields.items()]
    resolution = " ".join([fields.value, *rows])
    if "directory:" in resolution:
        return origins.PATH
    if "repo:" in resolution:
        return origins.REPOSITORY
    if tarball := TARBALL.search(resolution):
        return tarball_origin(tarball[1])
    found = KEY.match(key)
    if not found:
        return origins.of_location(key)
    return origins.of_index(f"https://{found['host']}") if found["host"] else ""


def _answers(lock: Outline) -> defaultdict[tuple[str, str], list[str]]:
    """For each name and version, the requests of the workspace's manifests that it answers."""
    answers = defaultdict(list)
    for folder, importer in (lock.part("importers") or {".": lock}).items():
        for section in SECTIONS:
            for name, request in importer.part(section).items():
                resolved = request.text("version") or request.value
                is_version = re.match(r"\d+\.\d+\.\d", resolved)  # else it is another package, under this name
                if found := KEY.match(f"/{name}@{resolved}" if is_version else resolved):
                    answers[found["name"], found["version"]].append(request_in(folder, name))
    return answers
