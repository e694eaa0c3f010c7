"""The nodes and passages of one file. It does no I/O."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from graftwork.code.facts import CLASS, CONSTANT, PROTOTYPE, file_id, symbol_id
from graftwork.code.kinds import is_test
from graftwork.code.manifests import Manifest, package_id
from graftwork.graph.model import CODE, PROJECT_DOCS, Edge, Node, Passage, Patch, Props
from graftwork.text.words import spoken

if TYPE_CHECKING:
    from graftwork.code.reading.outline import Definition

MOST_DOC = 1500
# The model's time grows with the text, so only what describes the code gets a vector, and only its opening.
FILE_SUMMARY = 400
SYMBOL_SUMMARY = 160
OPENING_PASSAGES = 2
HISTORY = re.compile(r"(?i)(?:^|/)(?:change(?:log|s)|history|news|releases?|release[_-]notes|authors|contributors)\b")


def file_patch(path: str, kind: str, text: str) -> Patch:
    props: Props = {"name": path.rpartition("/")[2], "path": path, "language": kind}
    props["end_line"] = text.count("\n") + (not text.endswith("\n"))
    if is_test(path):
        props["test"] = True
    return Patch(file_id(path), nodes=[Node(file_id(path), "File", props)])


def add_code(patch: Patch, doc: str, definitions: Sequence["Definition"]) -> None:
    members: defaultdict[str, list[str]] = defaultdict(list)
    for definition in definitions:
        members[definition.parent].append(definition.name)
    _describe_file(patch, doc, members[""])
    for definition in definitions:
        _add_symbol(patch, definition, members)


def _describe_file(patch: Patch, doc: str, members: Sequence[str]) -> None:
    file = patch.nodes[0]
    path = file.props["path"]
    if doc:
        file.props["doc"] = doc[:MOST_DOC]
    summary = _cut(f"{_summary(doc, FILE_SUMMARY // 2)} {_listed(members)}".strip(), FILE_SUMMARY)
    patch.passages.append(Passage(file.id, 0, CODE, _words(path.rpartition(".")[0]), summary, embed=bool(summary)))
    if len(doc) > FILE_SUMMARY // 2 or "\n\n" in doc:
        patch.passages.append(Passage(file.id, 1, CODE, path, doc[:MOST_DOC], embed=False))


def _add_symbol(patch: Patch, definition: "Definition", members: defaultdict[str, list[str]]) -> None:
    file = patch.nodes[0]
    path = file.props["path"]
    id = symbol_id(path, definition.key)
    doc = definition.doc[:MOST_DOC]
    props: Props = {
        "name": definition.name,
        "qualname": definition.qualname,
        "path": path,
        "line": definition.line,
        "end_line": definition.end_line,
        "signature": definition.signature,
    }
    if doc:
        props["doc"] = doc
    if definition.is_test or "test" in file.props:
        props["test"] = True
    if definition.kind in (CONSTANT, PROTOTYPE):
        props["kind"] = definition.kind
    is_class = definition.kind == CLASS
    patch.nodes.append(Node(id, "Class" if is_class else "Function", props))
    patch.edges.append(Edge(symbol_id(path, definition.parent) if definition.parent else file.id, "CONTAINS", id))
    place = f"line {definition.line}"
    is_described = (is_class or bool(doc)) and "test" not in props
    if is_described:
        summary = _summary(doc, SYMBOL_SUMMARY) or _cut(_listed(members[definition.key]), SYMBOL_SUMMARY)
        patch.passages.append(Passage(id, 0, CODE, _words(definition.qualname), summary, place))
    whole = f"{definition.signature}\n{doc}" if doc else definition.signature
    patch.passages.append(Passage(id, int(is_described), CODE, definition.qualname, whole, place, False))


def add_document(patch: Patch, text: str) -> None:
    from graftwork.text.passages import split

    file = patch.nodes[0]
    path = file.props["path"]
    pieces = split(text) if text.strip() else []
    embedded = 0 if HISTORY.search(path) or is_test(path) else OPENING_PASSAGES
    if path.lower().startswith("readme") and "/" not in path:
        embedded = len(pieces)
    for seq, (piece, place) in enumerate(pieces):
        patch.passages.append(Passage(file.id, seq, PROJECT_DOCS, "", piece, place, seq < embedded))


def add_packages(patch: Patch, manifest: Manifest, project_id: str) -> None:
    """Two manifests may ask for different versions, so the version stands on each file's edge."""
    file = patch.nodes[0]
    for name, version in manifest.dependencies.items():
        id = package_id(manifest.ecosystem, name)
        patch.shared.append(Node(id, "Package", {"name": name, "ecosystem": manifest.ecosystem}))
        patch.edges.append(Edge(file.id, "DEPENDS_ON", id, {"version": version} if version else None))
        if "test" not in file.props:
            patch.edges.append(Edge(project_id, "DEPENDS_ON", id))


@lru_cache(1 << 14)
def _words(name: str) -> str:
    return spoken(name.replace("__init__", ""))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(_words(name) for name in [*names][:40] if not name.startswith("__")))


def _summary(doc: str, most: int) -> str:
    return _cut(" ".join(doc[: 2 * most].partition("\n\n")[0].split()), most)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0]
