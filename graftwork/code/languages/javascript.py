"""JavaScript, TypeScript and TSX."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from graftwork.code.facts import (
    ATTRIBUTE,
    ELEMENT,
    FIRST,
    FUNCTION,
    INDEX,
    INSTANCE,
    RESULT,
    SEQUENCE,
    TYPE,
    UNKNOWN,
    Kind,
    Term,
    callback_key,
)
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, Lazy, field_text, parts, text
from graftwork.code.layout import Layout, folder_of, folders_above, nearest, own_packages
from graftwork.code.reading.scopes import Scopes

ANONYMOUS = "[(arrow_function) (function_expression) (generator_function)]"
OPTION = "[(pair key: (property_identifier) @keyword) (shorthand_property_identifier) @keyword]"
COMMON = f"""
(comment) @comment
(class_declaration name: (_) @name) @class
(class name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class !name) @class)
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_body (method_definition name: (_) @name) @function)
(method_definition ["get" "set"] name: (_) @name) @function @property
(object (method_definition name: (_) @name) @function @unbound)
(variable_declarator name: (identifier) @name value: {ANONYMOUS} @function)
(variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) @_f arguments: (arguments . {ANONYMOUS} @function @unbound))
  (#match? @_f "(memo|forwardRef|useCallback|debounce|throttle|cache)$"))
(pair key: (property_identifier) @name value: {ANONYMOUS} @function @unbound)
(assignment_expression
  left: (member_expression object: (identifier) @_o property: (_) @name) right: {ANONYMOUS} @function @unbound
  (#any-of? @_o "exports" "module"))
(assignment_expression
  left: (member_expression object: (member_expression) @_o property: (_) @name) right: {ANONYMOUS} @function @unbound
  (#eq? @_o "module.exports"))
(assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name) right: {ANONYMOUS} @function
  (#not-match? @owner "^(exports|module)$"))
(assignment_expression
  left: (member_expression object: (member_expression object: (_) @owner property: (_) @_p) property: (_) @name)
  right: {ANONYMOUS} @function (#eq? @_p "prototype"))
(export_statement "default" @name value: {ANONYMOUS} @function @unbound)
(export_statement "default" @name value: (class !name) @class @unbound)
{ANONYMOUS} @closure
(decorator (_) @decorator)

[(import_statement) (export_statement)] @statement
(assignment_expression left: (member_expression) @_l (#match? @_l "^(module[.])?exports([.][^.]+)?$")) @statement
(call_expression function: [(identifier) (import)] @_f (#any-of? @_f "require" "import")) @statement

(arrow_function parameter: (_) @bind @handed)
(catch_clause parameter: (_) @bind)
(assignment_expression left: (_) @assign right: (_) @value)
(for_in_statement left: (_) @bind "of" right: (_) @each)
(for_in_statement left: (_) @bind "in")
(function_expression name: (_) @bind)
(if_statement
  condition: (parenthesized_expression (binary_expression left: (identifier) @bind "instanceof" right: (_) @type))
  consequence: (_) @within)

(return_statement (_) @return)
(arrow_function body: (expression) @return)
(call_expression function: (_) @call)
(new_expression constructor: (_) @new)
(call_expression function: (_) @callee arguments: (arguments (object {OPTION})))
(new_expression constructor: (_) @callee arguments: (arguments (object {OPTION})))
(member_expression) @use
[(primary_expression/identifier) (shorthand_property_identifier)] @bare
"""
JSX = """
(jsx_opening_element name: (_) @call (#match? @call "^[A-Z]|[.]"))
(jsx_self_closing_element name: (_) @call (#match? @call "^[A-Z]|[.]"))
"""
UNTYPED = f"""
(field_definition property: (_) @name value: {ANONYMOUS} @function)
(field_definition property: (_) @field value: (_) @value)
(class_heritage (_) @base)
(formal_parameters (_) @bind @handed)
(variable_declarator name: (_) @bind value: (_)? @value)
"""
TYPED = f"""
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name value: [(object_type) (intersection_type)]) @class
(type_alias_declaration name: (_) @bind value: [(type_identifier) (union_type) (generic_type) (array_type)] @alias)
(type_alias_declaration value: (intersection_type [(type_identifier) (generic_type)] @base))
(internal_module name: (identifier) @name) @namespace
(abstract_method_signature name: (_) @name) @function
(interface_body (method_signature name: (_) @name) @function)
(type_alias_declaration value: (object_type (method_signature name: (_) @name) @function))
(ambient_declaration (function_signature name: (_) @name) @function)
(public_field_definition name: (_) @name value: {ANONYMOUS} @function)
(public_field_definition name: (_) @field type: (_)? @type value: (_)? @value)
(interface_body (property_signature name: (_) @field type: (_) @type))
(type_alias_declaration value: (object_type (property_signature name: (_) @field type: (_) @type)))
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(type_parameter name: (_) @bind constraint: (constraint (_) @alias)?)
(required_parameter pattern: (_) @bind type: (_) @type)
(required_parameter pattern: (_) @bind !type) @handed
(formal_parameters (_ type: (type_annotation (function_type) @statement)))
(optional_parameter pattern: (_) @bind type: (_)? @type)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @type)
(variable_declarator name: (_) @bind type: (_)? @type value: (_)? @value)
(nested_type_identifier) @use
(type_identifier) @bare
(type_query (identifier) @bare)
(assignment_expression "using" left: (_) @bind right: (_) @value)
"""
GENERICS = forms.table(
    {
        forms.first: "Promise PromiseLike Awaited Readonly Partial Required NonNullable Omit Pick",
        forms.sequence: "Array ReadonlyArray Set ReadonlySet Iterable IterableIterator AsyncIterable",
        forms.mapping: "Map ReadonlyMap WeakMap Record",
    }
)
LONE_GLOBALS = "__dirname __filename fetch process global window document navigator"
GLOBAL_TYPES = """
    AbortController AbortSignal ArrayBuffer Blob Buffer Date Document Element Error Event EventTarget File FormData
    Headers HTMLElement Intl NodeJS Promise ReadableStream RegExp Request Response TextDecoder TextEncoder Uint8Array
    URL URLSearchParams WebSocket Window Worker WritableStream XMLHttpRequest
"""
"""Any value that a file does not bind is global. A type may as well be a parameter or an alias, so only these count."""
CONFIGS = "tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json"
DECLARATIONS = "lexical_declaration", "variable_declaration"
WRAPPERS = {"await_expression", "as_expression", "satisfies_expression", "parenthesized_expression"}
NOT_FACTORIES = {"require", "import", "Symbol", "Symbol.for"}
NOT_GLOBALS = {"undefined", "arguments", "require", "import", "module", "exports"}
SUFFIXES = ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts"


def _quoted(node: Node | None) -> str:
    return text(node)[1:-1] if node and node.type == "string" else ""


def _type_name(scopes: Scopes, node: Node, at: int) -> Term:
    name = text(node)
    is_known = scopes.is_bound(name, at) or name.encode() in scopes.language.followed_builtins
    return scopes.look_up(name, at) if is_known else UNKNOWN


def _required(scopes: Scopes, call: Node) -> Term:
    arguments = call.child_by_field_name("arguments")
    name = _quoted(arguments and forms.child(arguments, 0))
    return scopes.module(name) if name else UNKNOWN


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee = node.child_by_field_name("function")
    if (name := text(callee)) in ("require", "import"):
        return _required(scopes, node)
    if name in ("Array.from", "Object.freeze", "Object.assign") and (given := node.child_by_field_name("arguments")):
        return scopes.term(forms.child(given, 0), at)
    if name == "Object.create" and (given := node.child_by_field_name("arguments")):
        return scopes.terms.of(INSTANCE, scopes.term(forms.child(given, 0), at))
    if callee and callee.type == "member_expression" and field_text(callee, "property") == "bind":
        return scopes.term(callee.child_by_field_name("object"), at)
    return forms.wrapping(scopes, node, at, scopes.terms.of(RESULT, scopes.expression(callee, at)))


def _member(scopes: Scopes, node: Node, at: int) -> Term:
    holder = scopes.term(node.child_by_field_name("object"), at)
    name = field_text(node, "property")
    member = scopes.terms.of(ATTRIBUTE, holder, name)
    return scopes.terms.either([member, holder], FIRST) if name in ("call", "apply", "prototype") else member


def _new(scopes: Scopes, node: Node, at: int) -> Term:
    made = node.child_by_field_name("constructor")
    if combine := GENERICS.get(text(made)):
        given = [scopes.term(one, at) for one in parts(node.child_by_field_name("type_arguments"))]
        return scopes.terms.of(INSTANCE, combine(scopes.terms, given))
    return scopes.terms.of(INSTANCE, scopes.term(made, at))


def _cast(scopes: Scopes, node: Node, at: int) -> Term:
    declared = scopes.terms.of(INSTANCE, scopes.term(forms.child(node, 1), at))
    return scopes.terms.either([declared, scopes.term(forms.child(node, 0), at)], FIRST)


def _object(scopes: Scopes, node: Node, at: int) -> Term:
    """A literal, or a type written as one."""
    fields = {}
    for part in parts(node):
        key = part.child_by_field_name("key") or part.child_by_field_name("name") or part
        value = part.child_by_field_name("value") or part.child_by_field_name("type") or part
        term = scopes.term(value, at)
        fields[text(key)] = scopes.terms.of(INSTANCE, term) if node.type == "object_type" else term
    return scopes.terms.record(fields)


def _operator(scopes: Scopes, node: Node, at: int) -> Term:
    is_choice = field_text(node, "operator") in ("||", "??")
    return forms.combined(forms.either, "left", "right")(scopes, node, at) if is_choice else UNKNOWN


def _defaulted(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    left = node.child_by_field_name("left")
    right = node.child_by_field_name("right")
    return [(left, lambda: scopes.terms.either([value(), scopes.term(right, node.start_byte)]))] if left else []


def _handed(scopes: Scopes, parameter: Node, at: int) -> Term:
    function = parameter.parent
    position = 0
    if function and function.type == "formal_parameters":
        position = parts(function).index(parameter)
        function = function.parent
    arguments = function and function.parent
    if not (function and arguments and arguments.type == "arguments" and (call := arguments.parent)):
        return UNKNOWN
    callee = scopes.expression(forms.child(call, 0), call.start_byte)
    if call.type == "new_expression":
        callee = scopes.terms.of(ATTRIBUTE, callee, "constructor")
    return scopes.terms.of(ATTRIBUTE, callee, callback_key(parts(arguments).index(function), position))


def _callback(scopes: Scopes, type: Node) -> None:
    """Record what a function hands to a callback whose type is written out among its parameters."""
    parameter = type.parent and type.parent.parent
    if parameter and parameter.parent and (scope := scopes.at(type.start_byte)).kind == FUNCTION:
        argument = parts(parameter.parent).index(parameter)
        given = [
            part for part in parts(type.child_by_field_name("parameters")) if field_text(part, "pattern") != "this"
        ]
        for position, part in enumerate(given):
            scope.hands[callback_key(argument, position)] = part.child_by_field_name("type")


def _constants(root: Node) -> Iterator[tuple[Node, Node, tuple[int, int]]]:
    """Those at the top of a file that a call makes, and those that are exported as parts of another value."""
    for statement in root.children:
        is_exported = statement.type == "export_statement"
        declaration = statement.child_by_field_name("declaration") if is_exported else statement
        for declarator in parts(declaration) if declaration and declaration.type in DECLARATIONS else ():
            name = declarator.child_by_field_name("name")
            value = declarator.child_by_field_name("value")
            if name is None or value is None:
                continue
            if name.type == "identifier" and _is_made(value):
                yield name, value, value.byte_range
            elif is_exported:
                source = value.child_by_field_name("function") or value
                yield from ((part, source, (part.start_byte, part.start_byte)) for part in _unpacked_names(name))


def _is_made(value: Node) -> bool:
    node: Node | None = value
    while node and (node.type in WRAPPERS or node.type == "non_null_expression"):
        node = forms.child(node, 0)
    if node is None or node.type not in ("call_expression", "new_expression"):
        return False
    return field_text(node, "function") not in NOT_FACTORIES


def _unpacked_names(pattern: Node) -> list[Node]:
    names = [part.child_by_field_name("value") or part for part in parts(pattern)]
    return [name for name in names if name.type in ("identifier", "shorthand_property_identifier_pattern")]


def _import(scopes: Scopes, node: Node) -> None:
    clause = forms.child(node, 0)
    if clause and clause.type == "import_require_clause":
        scopes.bring(text(forms.child(clause, 0)), node, scopes.module(_quoted(clause.child_by_field_name("source"))))
        return
    module = scopes.module(_quoted(node.child_by_field_name("source")))
    scopes.bring("", node, module)
    for part in parts(clause) if clause and clause.type == "import_clause" else ():
        if part.type == "namespace_import":
            scopes.bring(text(forms.child(part, 0)), node, module)
        elif part.type == "identifier":
            default = scopes.terms.either([scopes.terms.make(ATTRIBUTE, module, "default"), module], FIRST)
            scopes.bind_import(text(part), node, default)
        else:
            for specifier, (name, alias) in zip(parts(part), _specifiers(part), strict=True):
                term = scopes.terms.make(ATTRIBUTE, module, name)
                scopes.note(Kind.IMPORTED_NAME, term, specifier)
                scopes.bind_import(alias, node, term)


def _specifiers(clause: Node) -> Iterator[tuple[str, str]]:
    for part in parts(clause):
        yield field_text(part, "name"), field_text(part, "alias") or field_text(part, "name")


def _export(scopes: Scopes, node: Node) -> None:
    source = _quoted(node.child_by_field_name("source"))
    first = forms.child(node, 0)
    at = node.start_byte
    module = scopes.module(source) if source else UNKNOWN
    if module:
        scopes.bring("*" if first and first.type == "string" else "", node, module)
    if first and first.type == "namespace_export":
        scopes.exports[text(forms.child(first, 0))] = lambda: module
    elif first and first.type == "export_clause":
        for name, alias in _specifiers(first):
            scopes.exports[alias] = _reader(scopes, module, name, at)
            scopes.note(Kind.IMPORTED_NAME, scopes.terms.of(ATTRIBUTE, module, name), first)
    elif marks := {child.type for child in node.children} & {"default", "="}:
        exported = node.child_by_field_name("declaration") or forms.child(node, -1)
        scopes.exports[marks.pop()] = lambda: scopes.term(exported, at)


def _reader(scopes: Scopes, module: Term, name: str, at: int) -> Lazy:
    return lambda: scopes.terms.make(ATTRIBUTE, module, name) if module else scopes.look_up(name, at)


def _assign_export(scopes: Scopes, node: Node) -> None:
    name = field_text(node, "left").removeprefix("module.").removeprefix("exports")[1:]
    scopes.exports[name or "="] = lambda: scopes.term(node.child_by_field_name("right"), node.start_byte)


def _file_at(layout: Layout, path: str) -> list[str]:
    path = posixpath.normpath(path)
    stem = posixpath.splitext(path)[0] if path.endswith(SUFFIXES) else path  # TypeScript imports a.ts as a.js
    index = "index" if path == "." else f"{path}/index"
    return layout.first(path, *(base + suffix for base in (stem, index) for suffix in SUFFIXES))


def path_aliases(layout: Layout) -> dict[str, list[str]]:
    """For each folder with a tsconfig: its aliases, longest first, each with a tab and then a path it stands for."""
    aliases: dict[str, list[str]] = defaultdict(list)
    for folder in sorted({folder_of(path) for path in layout.manifests}):
        configs = [layout.manifests[folder + name] for name in CONFIGS if folder + name in layout.manifests]
        for config in configs:
            for alias in sorted(config.aliases, key=len, reverse=True):
                aliases[folder] += [f"{alias}\t{folder}{path}" for path in config.aliases[alias]]
    return aliases


def _places(layout: Layout, importer: str, module: str) -> Iterator[str]:
    """Where a module that is not relative may lie: behind an alias, or in a package of the same workspace."""
    for folder in folders_above(importer):
        for entry in layout.look_up(path_aliases, folder):
            alias, _, path = entry.partition("\t")
            prefix, star, _ = alias.partition("*")
            if module == alias or (star and module.startswith(prefix)):
                yield path.replace("*", module[len(prefix) :])
    package = _package(module)[0]
    for home in nearest(layout.look_up(own_packages, f"npm:{package}"), importer):
        yield from (f"{home}{inside}{module[len(package) :]}" for inside in ("src", ".", "lib"))


def _find(layout: Layout, importer: str, module: str) -> list[str]:
    if module.startswith("."):
        return _file_at(layout, posixpath.join(posixpath.dirname(importer), module))
    return next(filter(None, (_file_at(layout, place) for place in _places(layout, importer, module))), [])


def _outside(layout: Layout, importer: str, module: str) -> list[str]:
    is_own = module.startswith((".", "/", "#", "~", "@/")) or layout.look_up(own_packages, f"npm:{_package(module)[0]}")
    return [] if is_own or not module else [module.removeprefix("node:")]


def _package(module: str) -> list[str]:
    return ["/".join(module.split("/")[: 2 if module.startswith("@") else 1])]


JAVASCRIPT = Language(
    grammar="tree_sitter_javascript:language",
    query=COMMON + JSX + UNTYPED,
    forms={
        "this": forms.this,
        "this_type": lambda scopes, node, at: scopes.terms.of(TYPE, scopes.receiver(at)),
        "super": forms.parent,
        "type_identifier": _type_name,
        "member_expression": _member,
        "nested_type_identifier": forms.attribute("module", "name"),
        "call_expression": _call,
        "new_expression": _new,
        "as_expression": _cast,
        "binary_expression": _operator,
        "subscript_expression": forms.wrap(INDEX, "object"),
        "ternary_expression": forms.combined(forms.either, "consequence", "alternative"),
        "assignment_expression": forms.inner("right"),
        "array": forms.combined(forms.sequence),
        "spread_element": forms.wrap(ELEMENT),
        "array_type": forms.wrap(SEQUENCE),
        "tuple_type": forms.combined(forms.fixed),
        "type_query": forms.wrap(TYPE),
        "generic_type": forms.generic("name", "type_arguments", GENERICS),
        **dict.fromkeys(["identifier", "shorthand_property_identifier"], forms.name),
        **dict.fromkeys(["object", "object_type"], _object),
        **dict.fromkeys(["union_type", "intersection_type"], forms.combined(forms.either)),
        **dict.fromkeys(["parenthesized_expression", "await_expression", "non_null_expression"], forms.inner()),
        **dict.fromkeys(
            ["satisfies_expression", "type_annotation", "parenthesized_type", "readonly_type"], forms.inner()
        ),
    },
    patterns={
        "array_pattern": forms.unpack,
        "object_pattern": forms.by_name("key", "value"),
        "rest_pattern": forms.opaque,
        **dict.fromkeys(["assignment_pattern", "object_assignment_pattern"], _defaulted),
    },
    special_names=frozenset({"this", "super", "call", "apply", "prototype"}),
    followed_builtins=frozenset(name.encode() for name in (LONE_GLOBALS + GLOBAL_TYPES).split()),
    constants=_constants,
    handed=_handed,
    statements={
        "import_statement": _import,
        "export_statement": _export,
        "assignment_expression": _assign_export,
        "function_type": _callback,
        "call_expression": lambda scopes, node: scopes.bring("", node, _required(scopes, node)),
    },
    blocks={"statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body"},
    ecosystem="npm",
    find=_find,
    indexes=(own_packages, path_aliases),
    package=_package,
    outside=_outside,
    top_module=lambda module: _package(module)[0],
    builtin=lambda name: "" if name in NOT_GLOBALS else name,
    same_members={"default", "prototype", "call", "apply"},
    extension_folders=lambda layout, path: [],
)
TYPESCRIPT = replace(JAVASCRIPT, grammar="tree_sitter_typescript:language_typescript", query=COMMON + TYPED)
TSX = replace(JAVASCRIPT, grammar="tree_sitter_typescript:language_tsx", query=COMMON + JSX + TYPED)
