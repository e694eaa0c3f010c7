"""Java. A method is bound to its name and its number of parameters, as in `add/2`, and to `add/` for references."""

from collections import defaultdict

from tree_sitter import Node

from graftwork.code.facts import ATTRIBUTE, FIRST, INDEX, INSTANCE, RESULT, SEQUENCE, UNKNOWN, Term
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, field_text, parts, text
from graftwork.code.layout import Layout, folder_of
from graftwork.code.reading.scopes import Scopes

QUERY = """
[(line_comment) (block_comment)] @comment
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration name: (_) @name) @class
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function @unbound
(lambda_expression) @closure
(object_creation_expression (class_body) @closure)
(enum_constant body: (_) @closure)
(method_declaration (modifiers (_ name: (_) @decorator)))
(class_declaration (modifiers (_ name: (_) @decorator)))
[(import_declaration) (package_declaration)] @statement

(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(type_parameter (type_identifier) @bind (type_bound)? @alias)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind))
(enum_declaration name: (_) @type body: (enum_body (enum_constant name: (_) @field)))
(formal_parameter type: (_) @type name: (_) @bind)
(spread_parameter (variable_declarator name: (_) @bind)) @type
(catch_formal_parameter (catch_type) @type name: (_) @bind)
(resource type: (_) @type name: (_) @bind value: (_) @value)
(lambda_expression parameters: [(identifier) @bind (inferred_parameters (_) @bind)])
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (_) @bind value: (_) @each)
(method_invocation
  object: (_) @each name: (_) @_m arguments: (argument_list . (lambda_expression parameters: (identifier) @bind))
  (#any-of? @_m "forEach" "map" "filter" "flatMap" "anyMatch" "allMatch" "ifPresent" "removeIf"))
(instanceof_expression right: (_) @type name: (_) @bind)

(method_invocation name: (_) @name) @invocation
(object_creation_expression type: (_) @new)
(annotation name: (_) @callee arguments: (annotation_argument_list (element_value_pair key: (_) @keyword)))
(field_declaration (modifiers (_ name: (_) @use)))
(formal_parameter (modifiers (_ name: (_) @use)))
(explicit_constructor_invocation constructor: (super) @call)
[(field_access) (method_reference) (type_identifier)] @use
"""
GENERICS = forms.table(
    {
        forms.sequence: "List ArrayList LinkedList Set HashSet Collection Iterable Iterator Queue Deque Optional",
        forms.mapping: "Map HashMap LinkedHashMap TreeMap ConcurrentMap ConcurrentHashMap",
    }
)
JAVA_LANG = """
    AutoCloseable Boolean Byte CharSequence Character Class ClassLoader Cloneable Comparable Compiler Deprecated Double
    Enum Error Exception Float IllegalArgumentException IllegalStateException InheritableThreadLocal Integer
    InterruptedException Iterable Long Math Module NullPointerException Number Object Package Process ProcessBuilder
    ProcessHandle Record Runnable Runtime RuntimeException ScopedValue SecurityException SecurityManager Short
    StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder System Thread ThreadDeath ThreadGroup
    ThreadLocal Throwable UnsupportedOperationException Void
"""
BUILTINS = {name: f"java.lang.{name}" for name in JAVA_LANG.split()} | {"java": "java", "javax": "javax"}


def _overloads(name: str, node: Node) -> list[str]:
    parameters = parts(node.child_by_field_name("parameters"))
    is_open = bool(parameters) and parameters[-1].type == "spread_parameter"
    return forms.overload_names(name, len(parameters) - is_open, None if is_open else len(parameters))


def _method(scopes: Scopes, node: Node, at: int) -> Term:
    name = forms.overload_name(field_text(node, "name"), len(parts(node.child_by_field_name("arguments"))))
    holder = node.child_by_field_name("object")
    return scopes.terms.of(ATTRIBUTE, scopes.expression(holder, at), name) if holder else scopes.look_up(name, at)


def _reference(scopes: Scopes, node: Node, at: int) -> Term:
    holder = scopes.term(forms.child(node, 0), at)
    name = text(node.children[-1])
    return holder if name == "new" else scopes.terms.of(ATTRIBUTE, holder, f"{name}/")


def _qualified(scopes: Scopes, name: str) -> Term:
    """A package's steps are in lower case, and the classes in it are not."""
    steps = name.split(".")
    count = next((count for count, step in enumerate(steps) if step[:1].isupper()), len(steps))
    return scopes.terms.path(scopes.module(".".join(steps[:count])), steps[count:]) if count else UNKNOWN


def _scoped_type(scopes: Scopes, node: Node, at: int) -> Term:
    return scopes.terms.either([forms.attribute(0, -1)(scopes, node, at), _qualified(scopes, text(node))], FIRST)


def _import(scopes: Scopes, node: Node) -> None:
    path = next((text(part) for part in parts(node) if part.type.endswith("identifier")), "")
    marks = {child.type for child in node.children}
    if "static" in marks and "asterisk" not in marks:  # a method's name alone does not say which one it is
        holder, _, member = path.rpartition(".")
        scopes.static_imports[member] = _qualified(scopes, holder)
    is_whole = not marks.isdisjoint({"asterisk", "package"})
    bring = scopes.bind_import if "package" in marks else scopes.bring
    bring("*" if is_whole else path.rpartition(".")[2], node, _qualified(scopes, path))


def folders_by_ending(layout: Layout) -> dict[str, list[str]]:
    """Each folder with Java in it, under every package name that it may have."""
    folders = defaultdict(list)
    for folder in sorted({folder_of(path) for path in layout.paths if path.endswith(".java")}):
        steps = folder.split("/")[:-1]
        for start in range(len(steps)):
            folders[".".join(steps[start:])].append(folder)
    return folders


def _find(layout: Layout, importer: str, package: str) -> list[str]:
    return [folder_of(importer)] if package == "." else layout.look_up(folders_by_ending, package)


def _may_hold(module: str, name: str) -> bool:
    """A package holds classes, and a class holds methods and constants."""
    is_class = name[:1].isupper() and not name.isupper()
    return is_class if module.islower() else "/" in name or name.isupper()


JAVA = Language(
    grammar="tree_sitter_java:language",
    query=QUERY,
    forms={
        "this": forms.this,
        "super": forms.parent,
        "field_access": forms.attribute("object", "field"),
        "method_invocation": lambda scopes, node, at: scopes.terms.of(RESULT, _method(scopes, node, at)),
        "method_reference": _reference,
        "scoped_type_identifier": _scoped_type,
        "generic_type": forms.generic(0, 1, GENERICS),
        "array_type": forms.wrap(SEQUENCE, "element"),
        "spread_parameter": forms.wrap(SEQUENCE, -2),
        "array_access": forms.wrap(INDEX, "array"),
        "ternary_expression": forms.combined(forms.either, "consequence", "alternative"),
        **dict.fromkeys(["identifier", "type_identifier"], forms.name),
        **dict.fromkeys(["object_creation_expression", "cast_expression"], forms.wrap(INSTANCE, "type")),
        **dict.fromkeys(["catch_type", "type_bound"], forms.combined(forms.either)),
        **dict.fromkeys(["parenthesized_expression", "wildcard", "annotated_type"], forms.inner(-1)),
    },
    special_names=frozenset({"this", "super", "class"}),
    callee=_method,
    statements=dict.fromkeys(["import_declaration", "package_declaration"], _import),
    blocks={"block", "for_statement", "enhanced_for_statement", "catch_clause", "try_with_resources_statement"},
    return_field="type",
    overloads=_overloads,
    shape=lambda method: forms.parameter_types(parts(method.child_by_field_name("parameters"))),
    implicit_self=True,
    shares_folder=True,
    ecosystem="maven",
    find=_find,
    indexes=(folders_by_ending,),
    may_hold=_may_hold,
    builtin=lambda name: BUILTINS.get(name, ""),
)
