"""What one Python file defines, imports and calls."""

from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Language, Node, Parser

PYTHON = Language(tree_sitter_python.language())


class Definition(NamedTuple):
    label: str
    qualname: str
    line: int
    end_line: int
    signature: str
    doc: str


class Facts(NamedTuple):
    definitions: list[Definition]
    imports: dict[str, tuple[str, str]]
    """For each local name: the module, and the name in it."""
    calls: list[tuple[str, str]]
    """The caller's qualname, and the callee as written."""


def extract(source: bytes) -> Facts:
    facts = Facts([], {}, [])
    stack = [(Parser(PYTHON).parse(source).root_node, "")]
    while stack:
        node, scope = stack.pop()
        if node.type in ("function_definition", "class_definition") and (body := node.child_by_field_name("body")):
            scope = f"{scope}.{_field(node, 'name')}".lstrip(".")
            first = body.named_children[0] if body.named_children else None
            doc = _text(first).strip("\"' \n") if first and _text(first)[:1] in "\"'" else ""
            signature = " ".join(source[node.start_byte : body.start_byte].decode(errors="replace").split())
            label = "Class" if node.type == "class_definition" else "Function"
            facts.definitions.append(
                Definition(label, scope, node.start_point[0] + 1, node.end_point[0] + 1, signature, doc)
            )
        elif node.type == "import_from_statement":
            for name in node.children_by_field_name("name"):
                original = _field(name, "name") or _text(name)
                facts.imports[_field(name, "alias") or original] = _field(node, "module_name"), original
        elif node.type == "call":
            facts.calls.append((scope, _field(node, "function")))
        stack += [(child, scope) for child in reversed(node.named_children)]
    return facts


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _field(node: Node, name: str) -> str:
    return _text(node.child_by_field_name(name))
