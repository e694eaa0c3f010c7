"""Brings the stored code graph in line with the project's folder."""

import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from graftwork.pipeline import project
from graftwork.pipeline.code.extract import Facts, extract
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import CODE, PROJECT_DOCS, Edge, Node, Passage, Patch, digest
from graftwork.pipeline.items import Outcome, clean
from graftwork.pipeline.passages import split
from graftwork.pipeline.project import PROJECT_ID


def sync(engine: Engine, root: Path, dry_run: bool = False) -> Iterator[Outcome]:
    paths = [path.relative_to(root) for path in (*root.rglob("*.py"), *root.glob("README*"))]
    texts = {
        path.as_posix(): clean((root / path).read_text(errors="replace"))
        for path in sorted(paths)
        if not any(part.startswith(".") for part in path.parts)
    }
    facts = {path: extract(text.encode()) for path, text in texts.items() if path.endswith(".py")}
    stored = engine.store.group(PROJECT_ID)
    patches = {f"file:{path}": _patch(path, text, facts) for path, text in texts.items()}
    changed = [p for id, p in patches.items() if id not in stored or stored[id].fingerprint != p.fingerprint]
    if not dry_run and (changed or stored.keys() - patches.keys()):
        repository = Patch(PROJECT_ID, nodes=[Node(PROJECT_ID, "Repository", {"name": root.name})])
        engine.store.apply([repository, *changed, *(Patch(id) for id in stored.keys() - patches.keys())])
        project.change(engine, code_version=digest([patch.fingerprint for patch in patches.values()]))
    yield from (Outcome("updated" if patch.owner in stored else "added", patch.owner) for patch in changed)
    yield from [Outcome("unchanged", str(root), times=len(patches) - len(changed))] * (len(patches) > len(changed))


def _patch(path: str, text: str, facts: Mapping[str, Facts]) -> Patch:
    id = f"file:{path}"
    patch = Patch(id, group=PROJECT_ID, state={("source", id): text}, edges=[Edge(PROJECT_ID, "CONTAINS", id)])
    patch.nodes.append(Node(id, "File", {"name": posixpath.basename(path), "path": path}))
    if path in facts:
        names = " ".join(d.qualname for d in facts[path].definitions if "." not in d.qualname)
        patch.passages.append(Passage(id, 0, CODE, path, names))
        for d in {d.qualname: d for d in facts[path].definitions}.values():
            parent, _, name = d.qualname.rpartition(".")
            props = d._asdict() | {"name": name, "path": path, "label": None}
            patch.nodes.append(Node(f"code:{path}::{d.qualname}", d.label, {}).with_props(props))
            patch.edges.append(Edge(f"code:{path}::{parent}" if parent else id, "CONTAINS", patch.nodes[-1].id))
            described = bool(d.doc) or d.label == "Class"
            patch.passages.append(Passage(patch.nodes[-1].id, 0, CODE, d.qualname, d.doc[:400], embed=described))
        patch.edges += _links(path, facts)
    else:
        patch.passages += [
            Passage(id, i, PROJECT_DOCS, "", piece, place) for i, (piece, place) in enumerate(split(text))
        ]
    patch.fingerprint = digest(text, patch.edges)
    return patch


def _links(path: str, facts: Mapping[str, Facts]) -> Iterator[Edge]:
    known = {d.qualname: (path, d.qualname) for d in facts[path].definitions}
    for local, (module, name) in facts[path].imports.items():
        dots = len(module) - len(module.lstrip("."))
        base = (
            posixpath.normpath(posixpath.join(path, *[".."] * dots, module[dots:].replace(".", "/")))
            if dots
            else module.replace(".", "/")
        )
        for file in (f for f in (f"{base}.py", f"{base}/__init__.py") if f in facts):
            yield Edge(f"file:{path}", "IMPORTS", f"file:{file}")
            if any(d.qualname == name for d in facts[file].definitions):
                known[local] = file, name
    for caller, callee in facts[path].calls:
        if target := known.get(callee.replace("self.", caller.partition(".")[0] + ".", 1)):
            yield Edge(
                f"code:{path}::{caller}" if caller else f"file:{path}", "CALLS", f"code:{target[0]}::{target[1]}"
            )
