"""C and C++. As in Java, a function is bound to its name and its number of parameters, and to `name/`."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from tree_sitter import Node

from graftwork.code.facts import ATTRIBUTE, FIRST, INDEX, INSTANCE, RESULT, STATIC, UNKNOWN, Kind, Term
from graftwork.code.languages import family_of, forms, preprocessor
from graftwork.code.languages.description import Language, Lazy, field_text, parts, text
from graftwork.code.layout import Layout, folder_of, name_of, nearest
from graftwork.code.reading.scopes import Scopes

COMMON = """
(comment) @comment
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @class
(type_definition type: (_ !name body: (_)) declarator: (type_identifier) @name) @class
(preproc_function_def name: (_) @name) @function
(function_definition) @function
(declaration declarator: [(function_declarator) (pointer_declarator)]) @function @prototype
[(preproc_include) (preproc_function_def)] @statement

(type_definition type: [(type_identifier) (_ name: (_))] @alias declarator: (type_identifier) @bind)
(parameter_declaration type: (_) @type declarator: (_) @bind)
(declaration type: (_) @type declarator: (_) @bind)

(call_expression function: (_) @name) @invocation
(type_identifier) @use
(expression/identifier) @bare
"""
CPP_ONLY = """
(class_specifier name: (_) @name body: (_)) @class
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(declaration declarator: (reference_declarator)) @function @prototype
(field_declaration
  declarator: [(function_declarator) (pointer_declarator) (reference_declarator)]) @function @prototype
(lambda_expression) @closure

(field_declaration type: (_) @type declarator: (_) @field)
(optional_parameter_declaration type: (_) @type declarator: (_) @bind)
(declaration type: (placeholder_type_specifier) @type (init_declarator declarator: (_) @bind value: (_) @value))
(for_range_loop type: (_) @type declarator: (_) @bind right: (_) @each)
(alias_declaration name: (_) @bind type: (_) @alias)

(new_expression type: (_) @new)
(declaration type: (_) @new declarator: (init_declarator value: (argument_list)))
(expression/qualified_identifier) @use
"""
GENERICS = forms.table(
    {
        forms.first: "unique_ptr shared_ptr weak_ptr optional atomic",
        forms.sequence: "vector deque list set unordered_set",
        forms.mapping: "map unordered_map",
    }
)
NAMES = {"identifier", "field_identifier", "destructor_name", "operator_name"}
TEST_MACRO = re.compile(r"(?:TYPED_)?TEST(?:_[A-Z]+)?")
CASTS = {"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast", "make_unique", "make_shared"}
CALL_IN_MACRO = re.compile(r"(?<![\w.>#])([A-Za-z_]\w*)\s*\((?!\s*\*\s*\w+\s*\)\s*\()")
KEYWORDS = {"if", "while", "for", "switch", "return", "sizeof", "defined", "typeof", "alignof", "decltype", "void"}


def _declarator(function: Node) -> Node | None:
    """The part with the parameters. It lies under one declarator for each `*` or `&` of the return type."""
    node: Node | None = function
    while node and not node.child_by_field_name("parameters"):
        node = forms.child(node, -1 if node.type == "reference_declarator" else "declarator")
    return node


def _naming(function: Node) -> tuple[Node | None, Node | None]:
    """A function's name, and the class that stands before it. A test that a macro makes is named by its arguments."""
    declarator = _declarator(function)
    if declarator is None:
        argument = function.child_by_field_name("declarator")  # `TEST(name) {` reads as a type and a name in brackets
        return (forms.child(argument, 0) if argument and argument.type == "parenthesized_declarator" else None), None
    name = declarator.child_by_field_name("declarator")
    if _is_test(function) and (arguments := [part.child_by_field_name("type") for part in _parameters(function)]):
        return arguments[-1], arguments[0] if len(arguments) > 1 else None
    owner = None
    while name and name.type in ("qualified_identifier", "template_function"):
        owner = name.child_by_field_name("scope") or owner
        name = name.child_by_field_name("name")
    return (name if name and name.type in NAMES else None), owner


def _is_test(function: Node) -> bool:
    """Whether a macro makes it. Nothing can then call it by the name that it is listed under."""
    declarator = _declarator(function)
    if function.type != "function_definition":
        return False
    return declarator is None or TEST_MACRO.fullmatch(field_text(declarator, "declarator")) is not None


def _parameters(function: Node) -> list[Node]:
    declarator = _declarator(function)
    listed = declarator.child_by_field_name("parameters") if declarator else None
    given = [part for part in listed.children if part.is_named or part.type == "..."] if listed else []
    return [part for part in given if not part.is_extra and part.text != b"void"]


def _overloads(name: str, function: Node) -> list[str]:
    if _is_test(function):
        return []
    parameters = _parameters(function)
    is_open = any("..." in part.type or "variadic" in part.type for part in parameters)
    needed = len(parameters) - is_open - sum(part.type == "optional_parameter_declaration" for part in parameters)
    return forms.overload_names(name, needed, None if is_open else len(parameters))


def _shape(function: Node) -> str:
    is_static = any(part.type == "storage_class_specifier" and part.text == b"static" for part in function.children)
    return (STATIC if is_static or _is_test(function) else "") + forms.parameter_types(_parameters(function))


def _name(scopes: Scopes, node: Node, at: int) -> Term:
    """A variable, or else a function that is handed around."""
    name = text(node)
    if scopes.is_bound(name, at):
        return scopes.look_up(name, at)
    return scopes.terms.either([scopes.look_up(name, at), scopes.look_up(f"{name}/", at)], FIRST)


def _callee(scopes: Scopes, call: Node, at: int) -> Term:
    count = len(parts(call.child_by_field_name("arguments")))
    return _function_term(scopes, call.child_by_field_name("function"), count, at)


def _function_term(scopes: Scopes, node: Node | None, count: int, at: int) -> Term:
    """The overloads that take so many arguments, or else any, or else a class of that name."""
    if node is None:
        return UNKNOWN
    if node.type == "template_function":
        return _function_term(scopes, node.child_by_field_name("name"), count, at)
    if node.type == "identifier":
        name = text(node)
        if scopes.is_bound(name, at):
            return scopes.look_up(name, at)
        return scopes.terms.either([scopes.look_up(bound, at) for bound in _bound_names(name, count)], FIRST)
    if node.type == "field_expression":
        holder = scopes.term(node.child_by_field_name("argument"), at)
        return _method(scopes, holder, field_text(node, "field"), count)
    if node.type == "qualified_identifier":
        owner, last = _scope_of(scopes, node, at)
        if owner is None:
            return _function_term(scopes, last, count, at)
        return _method(scopes, owner, text(last), count)
    return UNKNOWN


def _bound_names(name: str, count: int) -> list[str]:
    return [forms.overload_name(name, count), f"{name}/", name]


def _method(scopes: Scopes, holder: Term, written: str, count: int) -> Term:
    names = _bound_names(written.partition("<")[0], count)
    return scopes.terms.either([scopes.terms.of(ATTRIBUTE, holder, name) for name in names], FIRST)


def _scope_of(scopes: Scopes, node: Node, at: int) -> tuple[Term | None, Node | None]:
    """The class before the last `::`, and the name after it. The project's namespaces are passed over: None."""
    holder: Term | None = None
    last: Node | None = node
    while last and last.type == "qualified_identifier":
        step = field_text(last, "scope").partition("<")[0]
        if holder is not None:
            holder = scopes.terms.of(ATTRIBUTE, holder, step)
        elif step == "std" or step[:1].isupper() or scopes.is_bound(step, at):
            holder = scopes.look_up(step, at)
        last = last.child_by_field_name("name")
    return holder, last


def _qualified(scopes: Scopes, node: Node, at: int) -> Term:
    holder, last = _scope_of(scopes, node, at)
    if holder is None or (last and last.type == "template_type" and field_text(last, "name") in GENERICS):
        return scopes.term(last, at)
    name = text(last).partition("<")[0]
    return scopes.terms.either([scopes.terms.of(ATTRIBUTE, holder, bound) for bound in (name, f"{name}/")], FIRST)


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee = node.child_by_field_name("function")
    if callee and callee.type == "qualified_identifier":
        callee = callee.child_by_field_name("name")
    if callee and callee.type == "template_function" and field_text(callee, "name") in CASTS:
        types = parts(callee.child_by_field_name("arguments"))
        return scopes.terms.of(INSTANCE, scopes.term(types[0], at)) if types else UNKNOWN
    return scopes.terms.of(RESULT, _callee(scopes, node, at))


def _declared_function(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    """It declares a variable if that is a pointer, or stands in a function as `Lock lock(mutex)` does."""
    inner = node.child_by_field_name("declarator")
    if inner is None:
        return []
    if inner.type == "parenthesized_declarator":
        return [(inner, lambda: UNKNOWN)]
    return [(inner, value)] if scopes.is_in_body(node.start_byte) else []


def _include(scopes: Scopes, node: Node) -> None:
    path = field_text(node, "path").strip()
    if path.startswith(('"', "<")):
        scopes.bring("*", node, scopes.module(path[:-1]))  # with the mark that opens it


def _macro(scopes: Scopes, node: Node) -> None:
    """A macro's body is only text. A name before a bracket is taken to be a call."""
    body = node.child_by_field_name("value")
    if body is None:
        return
    own = {text(parameter) for parameter in parts(node.child_by_field_name("parameters"))}
    for name in dict.fromkeys(CALL_IN_MACRO.findall(text(body))):
        if name not in own and name not in KEYWORDS:
            scopes.note(Kind.CALL, scopes.look_up(f"{name}/", body.start_byte), body)


def files_by_name(layout: Layout) -> dict[str, list[str]]:
    files = defaultdict(list)
    for path in sorted(layout.paths):
        if family_of(path) == "c":
            files[name_of(path)].append(path)
    return files


def _find(layout: Layout, importer: str, module: str) -> list[str]:
    """The compiler's include path is not known, so a header is sought by the end of its path."""
    is_quoted = module.startswith('"')
    written = module[1:]
    if is_quoted and (beside := layout.first(posixpath.normpath(folder_of(importer) + written))):
        return beside
    ending = f"/{posixpath.normpath(written)}".replace("/..", "")
    found = [path for path in layout.look_up(files_by_name, name_of(written)) if f"/{path}".endswith(ending)]
    public = [path for path in found if f"/{path}".removesuffix(ending).rpartition("/")[2] in ("", "include", "inc")]
    if is_quoted or "/" in written:
        return nearest(public or found, importer)
    return nearest(public, importer)  # `<errno.h>` is the system's, even if some folder has a file of that name


def _builtin(name: str) -> str:
    """A function that no header of the project declares comes from outside."""
    function, _, count = name.partition("/")
    return function if (count and not function.endswith("_cast")) or name == "std" else ""


C = Language(
    grammar="tree_sitter_c:language",
    query=COMMON,
    repair=preprocessor.repaired,
    naming=_naming,
    forms={
        "identifier": _name,
        "type_identifier": forms.name,
        "namespace_identifier": forms.name,
        "this": forms.this,
        "call_expression": _call,
        "field_expression": forms.attribute("argument", "field"),
        "qualified_identifier": _qualified,
        "template_type": forms.generic("name", "arguments", GENERICS),
        "subscript_expression": forms.wrap(INDEX, "argument"),
        "pointer_expression": forms.inner("argument"),
        "parenthesized_expression": forms.inner(),
        "type_descriptor": forms.inner("type"),
        **dict.fromkeys(["struct_specifier", "union_specifier", "class_specifier"], forms.inner("name")),
        **dict.fromkeys(["new_expression", "cast_expression"], forms.wrap(INSTANCE, "type")),
    },
    patterns={
        "function_declarator": _declared_function,
        **dict.fromkeys(["reference_declarator", "parenthesized_declarator"], forms.through(-1)),
        **dict.fromkeys(["pointer_declarator", "array_declarator", "init_declarator"], forms.through("declarator")),
    },
    statements={"preproc_include": _include, "preproc_function_def": _macro},
    callee=_callee,
    blocks={"compound_statement", "for_statement", "for_range_loop", "if_statement", "while_statement"},
    plain_names=False,
    return_field="type",
    overloads=_overloads,
    shape=_shape,
    includes=True,
    find=_find,
    indexes=(files_by_name,),
    outside=lambda layout, importer, module: [module[1:]],
    builtin=_builtin,
    may_hold=lambda module, name: False,
)
CPP = replace(C, grammar="tree_sitter_cpp:language", query=COMMON + CPP_ONLY, implicit_self=True)
