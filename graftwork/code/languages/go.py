"""Go."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from graftwork.code.facts import ELEMENT, FIRST, INDEX, INSTANCE, INTERFACE, MAPPING, PART, RESULT, UNKNOWN, Term
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, Lazy, field_text, parts, text
from graftwork.code.layout import Layout, folder_of, nearest, own_packages
from graftwork.code.reading.scopes import Scopes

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
(_expression/identifier) @bare
"""
NOT_IN_SHAPE = re.compile(r"\w+\.(?!\.)|\s|(?<=func)\((?s:.*)")
TYPE_SET = re.compile(r"[*~|]")
TYPE_PARAMETER = re.compile(r"\b[A-Z]\b")
IO_INTERFACE = re.compile(r"io\.(?:Read|Write|Seek|Close)+e?r")
IO_METHODS = {
    "Read": "[]byte > int error",
    "Write": "[]byte > int error",
    "Seek": "int64 int > int64 error",
    "Close": "> error",
}
VERSIONED = re.compile(r"[/.]v\d+$")


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee = node.child_by_field_name("function")
    name = text(callee)
    if name not in ("new", "make", "append"):
        return scopes.terms.of(RESULT, scopes.expression(callee, at))
    arguments = node.child_by_field_name("arguments")
    first = scopes.term(arguments and forms.child(arguments, 0), at)
    return first if name == "append" else scopes.terms.of(INSTANCE, first)


def _types(parameters: Node | None) -> list[Node | None]:
    """One for each name, as in `a, b int`."""
    types = []
    for parameter in parts(parameters):
        types += [parameter.child_by_field_name("type")] * (len(parameter.children_by_field_name("name")) or 1)
    return types


def _shape(method: Node) -> str:
    """The types of the parameters and of the results, without their packages."""
    result = method.child_by_field_name("result")
    results = _types(result) if result is None or result.type == "parameter_list" else [result]
    taken = [NOT_IN_SHAPE.sub("", text(type)) for type in _types(method.child_by_field_name("parameters"))]
    given = [NOT_IN_SHAPE.sub("", text(type)) for type in results]
    return " ".join([*taken, ">", *given]).replace("interface{}", "any")


def _class_shape(node: Node) -> str:
    type = node.child_by_field_name("type")
    if type is None or type.type != "interface_type":
        return ""
    is_constraint = any(part.type == "type_elem" and TYPE_SET.search(text(part)) for part in parts(type))
    return "" if is_constraint else INTERFACE


def _satisfies(wanted: str, offered: str, is_only_method: bool) -> bool:
    """A type parameter, which by custom is one capital, may stand for any type."""
    if wanted == offered:
        return True
    ours = wanted.split(" ")
    theirs = offered.split(" ")
    if len(ours) != len(theirs):
        return False
    return all(a == b or TYPE_PARAMETER.search(f"{a} {b}") for a, b in zip(ours, theirs, strict=True))


def _outside_methods(interface: str) -> dict[str, str]:
    """Those of `io.ReadCloser` and the like are in its name."""
    if interface == "fmt.Stringer":
        return {"String": "> string"}
    if not IO_INTERFACE.fullmatch(interface):
        return {}
    return {name: shape for name, shape in IO_METHODS.items() if name in interface}


def _results(scopes: Scopes, node: Node, at: int) -> Term:
    return forms.one_or_fixed(scopes.terms, [scopes.term(type, at) for type in _types(node)])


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
    folders = []
    for module in _modules(path):
        homes = nearest(layout.look_up(own_packages, f"go:{module}"), importer)
        folders += [f"{home}{path[len(module) :]}/" for home in homes]
    folders += [f"{home}{path}/" for home in layout.look_up(own_packages, "go:std")]  # its paths have no prefix
    folders = [folder.replace("//", "/").lstrip("/") for folder in folders]
    return [folder for folder in folders if layout.has_folder(folder)][:1]


def _outside(layout: Layout, importer: str, path: str) -> list[str]:
    is_own = path.startswith(".") or any(layout.look_up(own_packages, f"go:{module}") for module in _modules(path))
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
    shape=_shape,
    class_shape=_class_shape,
    satisfies=_satisfies,
    outside_methods=_outside_methods,
    shares_folder=True,
    ecosystem="go",
    find=_find,
    indexes=(own_packages,),
    package=_modules,
    outside=_outside,
    extension_folders=lambda layout, path: [folder_of(path)],
)
