"""Go."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from graftwork.code.facts import ELEMENT, FIRST, INDEX, INSTANCE, MAPPING, PART, RESULT, UNKNOWN, Term
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, Lazy, field_text, parts, text
from graftwork.code.layout import Layout, folder_of
from graftwork.code.scopes import Scopes

QUERY = """
(comment) @comment
(type_spec name: (_) @name) @class
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(type_spec type: (interface_type (method_elem name: (_) @name) @function))
(func_literal) @closure
(import_spec) @statement

(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: [(slice_type) (array_type) (map_type)] @base)
(type_spec type: (interface_type (type_elem . [(type_identifier) (qualified_type)] @base .)))
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @field type: (_) @type))))
(field_declaration !name type: [(type_identifier) @field (qualified_type name: (_) @field)] @type)
(type_alias name: (_) @bind type: (_) @alias)
(type_parameter_declaration name: (_) @bind type: (_) @alias)
(function_declaration (parameter_list (parameter_declaration name: (_) @bind type: (_) @type)))
(method_declaration (parameter_list (parameter_declaration name: (_) @bind type: (_) @type)))
(func_literal (parameter_list (parameter_declaration name: (_) @bind type: (_) @type)))
(variadic_parameter_declaration name: (_) @bind) @type
(var_spec name: (_) @bind type: (_)? @type value: (expression_list . (_) @value .)?)
(const_spec name: (_) @bind type: (_)? @type)
(short_var_declaration left: (_) @bind right: (_) @value)
(range_clause left: (expression_list . (_) @bind))
(range_clause left: (expression_list (_) . (_) @bind) right: (_) @item)
(type_switch_statement alias: (_) @bind)
(type_switch_statement alias: (_) @bind (type_case . type: (_) @type . (statement_list) @within))

(call_expression function: (_) @call)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @new)
(composite_literal
  type: (qualified_type) @callee body: (literal_value (keyed_element key: (literal_element (identifier) @keyword))))
(type_conversion_expression type: (generic_type) @call)
[(selector_expression) (qualified_type)] @use
(type_identifier) @use
(argument_list (identifier) @use)
(keyed_element value: (literal_element (identifier) @use))
(assignment_statement right: (expression_list (identifier) @use))
"""
VERSIONED = re.compile(r"[/.]v\d+$")


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if (name := text(callee)) not in ("new", "make", "append") or not arguments:
        return scopes.terms.of(RESULT, scopes.term(callee, at))
    first = scopes.term(forms.child(arguments, 0), at)
    return first if name == "append" else scopes.terms.of(INSTANCE, first)


def _results(scopes: Scopes, node: Node, at: int) -> Term:
    types = [
        scopes.term(part.child_by_field_name("type"), at)
        for part in parts(node)
        for _ in part.children_by_field_name("name") or [part]
    ]
    return forms.one_or_fixed(scopes.terms, types)


def _unary(scopes: Scopes, node: Node, at: int) -> Term:
    operand = scopes.term(node.child_by_field_name("operand"), at)
    return {"&": operand, "*": operand, "<-": scopes.terms.of(ELEMENT, operand)}.get(text(node.child(0)), UNKNOWN)


def _targets(scopes: Scopes, node: Node, value: Lazy) -> Iterator[tuple[Node, Lazy]]:
    """In `v, ok := m[k]` and `v, ok := x.(T)` the first name takes the whole value."""
    names = parts(node)
    if len(names) == 1:
        yield names[0], value
        return
    yield names[0], lambda: scopes.terms.either([scopes.terms.of(PART, value(), 0), value()], FIRST)
    yield from list(forms.unpack(scopes, node, value))[1:]


def _import(scopes: Scopes, node: Node) -> None:
    path = field_text(node, "path")[1:-1]
    usual = VERSIONED.sub("", path).rpartition("/")[2].removeprefix("go-").removesuffix("-go")
    name = field_text(node, "name") or usual
    scopes.bring({".": "*", "_": ""}.get(name, name), node, scopes.module(path))


def _modules(path: str) -> list[str]:
    """The modules that a package may be in, longest first."""
    steps = path.split("/")
    return ["/".join(steps[:count]) for count in range(len(steps), 0, -1)]


def _find(layout: Layout, importer: str, path: str) -> list[str]:
    if path == ".":
        return [folder_of(importer)]
    homes = [(layout.packages.get(("go", module)), path[len(module) :]) for module in _modules(path)]
    homes.append((layout.packages.get(("go", "std")), f"/{path}"))  # the standard library's paths have no prefix
    folders = [f"{home}{rest}/".replace("//", "/").lstrip("/") for home, rest in homes if home is not None]
    return [folder for folder in folders if folder in layout.folders][:1]


def _outside(layout: Layout, importer: str, path: str) -> list[str]:
    is_own = path.startswith(".") or any(("go", module) in layout.packages for module in _modules(path))
    return [] if is_own else [path]


GO = Language(
    grammar="tree_sitter_go:language",
    query=QUERY,
    forms={
        "selector_expression": forms.attribute("operand", "field"),
        "qualified_type": forms.attribute("package", "name"),
        "call_expression": _call,
        "type_conversion_expression": forms.wrap(RESULT, "type"),
        "unary_expression": _unary,
        "index_expression": forms.wrap(INDEX, "operand"),
        "slice_expression": forms.inner("operand"),
        "expression_list": forms.combined(forms.one_or_fixed),
        "parameter_list": _results,
        "generic_type": forms.inner("type"),
        "map_type": forms.combined(forms.mapping, "key", "value"),
        **dict.fromkeys(["identifier", "type_identifier", "package_identifier"], forms.name),
        **dict.fromkeys(["composite_literal", "type_assertion_expression"], forms.wrap(INSTANCE, "type")),
        **dict.fromkeys(
            ["pointer_type", "parenthesized_expression", "parenthesized_type", "type_constraint"], forms.inner()
        ),
        **dict.fromkeys(
            [
                "slice_type",
                "array_type",
                "implicit_length_array_type",
                "channel_type",
                "variadic_parameter_declaration",
            ],
            lambda scopes, node, at: scopes.terms.group(MAPPING, [UNKNOWN, scopes.term(forms.child(node, -1), at)]),
        ),
    },
    patterns={"expression_list": _targets},
    statements={"import_spec": _import},
    blocks={"block", "if_statement", "for_statement", "type_switch_statement", "expression_switch_statement"}
    | {"expression_case", "type_case", "default_case", "communication_case"},
    return_field="result",
    shares_folder=True,
    ecosystem="go",
    find=_find,
    package=_modules,
    outside=_outside,
    extension_folders=lambda layout, path: [folder_of(path)],
)
