"""From a file on disk to the patch that it owns. This is all that a child process runs."""

import codecs
import os
from hashlib import blake2b

import orjson

from graftwork.code import languages, manifests, mentions, nodes, secrets
from graftwork.code.dependencies import stored
from graftwork.code.dependencies.lockfiles import LOCKFILE
from graftwork.code.facts import VERSION
from graftwork.code.kinds import DOCUMENT, MANIFEST, kind_of, why_skipped
from graftwork.code.messages import Job, Parsed
from graftwork.code.reading.extract import extract
from graftwork.errors import SourceError, reason
from graftwork.graph import tables
from graftwork.graph.model import Edge, Patch

NOT_UTF8 = "some of it is not UTF-8, and those characters are stored as \ufffd"


def parse(job: Job, only_compare: bool = False) -> Parsed:
    try:
        return _parse(job, only_compare)
    except Exception as error:  # one file never sinks the others
        return Parsed(job.path, failed=reason(error))


def read(root: str, path: str) -> bytes:
    """As UTF-8 with plain line ends, however an editor saved it."""
    return _read(root, path)[0]


def _read(root: str, path: str) -> tuple[bytes, bool]:
    """Also tells whether any bytes had to be replaced."""
    with open(os.path.join(root, path), "rb") as file:
        data = file.read()
    is_damaged = False
    if not data.isascii():
        encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
        text = data.decode(encoding, "replace")
        is_damaged = "\ufffd" in text and text != data.decode(encoding, "ignore")
        data = text.encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, is_damaged


def _parse(job: Job, only_compare: bool) -> Parsed:
    path = job.path
    kind = kind_of(path)
    data, is_damaged = _read(job.root, path)
    if skipped := why_skipped(path, data):
        return Parsed(path, skipped=skipped)
    if kind == LOCKFILE:
        return _parse_lockfile(job, data)
    data = data.replace(b"\0", b"")
    found = secrets.find(data, bare_values=kind in (DOCUMENT, MANIFEST))
    is_manifest = manifests.is_manifest(path)
    if is_manifest:
        found = secrets.except_requirements(data, found)
    leaks = secrets.places(data, found)
    data = secrets.masked(data, found)
    # Of the masked text: the hash of a small file would let a password in it be guessed.
    fingerprint = f"{VERSION}-{blake2b(data + orjson.dumps(leaks), digest_size=10).hexdigest()}"
    if only_compare or fingerprint == job.stored:
        return Parsed(path, fingerprint)
    text = data.decode(errors="replace")
    patch = nodes.file_patch(path, kind, text)
    patch.fingerprint = fingerprint
    patch.group = job.project_id
    patch.edges.append(Edge(job.project_id, "CONTAINS", patch.owner))
    patch.state[tables.SOURCE.at(patch.owner)] = text
    if leaks:
        patch.state[tables.CODE_SECRETS.at(path)] = leaks
    if kind == DOCUMENT:
        nodes.add_document(patch, text)
        patch.state[tables.CODE_FACTS.at(path)] = orjson.dumps(mentions.names_in(text)).decode()
    elif kind != MANIFEST:
        _add_code(patch, path, kind, data)
    note = _add_manifest(patch, job, text) if is_manifest else ""
    return Parsed(path, fingerprint, patch, note=note or (NOT_UTF8 if is_damaged else ""))


def _add_code(patch: Patch, path: str, language: str, data: bytes) -> None:
    doc, definitions, facts, body = extract(languages.load(language), data)
    nodes.add_code(patch, doc, definitions)
    patch.state[tables.CODE_FACTS.at(path)] = orjson.dumps(facts, tuple).decode()
    patch.state[tables.CODE_BODIES.at(path)] = orjson.dumps(body, tuple).decode()


def _add_manifest(patch: Patch, job: Job, text: str) -> str:
    """Returns a note if it cannot be read."""
    try:
        declared = manifests.declaration(job.path, text)
    except SourceError as error:
        stored.add_unreadable(patch, job.path)
        return f"its packages are left out, since {error}"
    stored.add_declaration(patch, job.path, declared)
    manifest = manifests.summary(declared)
    nodes.add_packages(patch, manifest, job.project_id)
    patch.state[tables.CODE_MANIFESTS.at(job.path)] = list(manifest)
    return ""


def _parse_lockfile(job: Job, data: bytes) -> Parsed:
    patch, note = stored.lockfile_patch(job.path, data.decode(errors="replace"), job.project_id)
    if patch.fingerprint == job.stored:
        return Parsed(job.path, patch.fingerprint)
    return Parsed(job.path, patch.fingerprint, patch, note=note)
