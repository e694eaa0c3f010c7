"""Python."""

import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node, Parser

from graftwork.code.facts import (
    ATTRIBUTE,
    CLASS,
    CLASS_OF,
    DESCRIBED,
    ELEMENT,
    FIRST,
    INDEX,
    MAPPING,
    RESULT,
    SEQUENCE,
    TYPE,
    UNKNOWN,
    Term,
    Terms,
)
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, field_text, parts, text
from graftwork.code.layout import Layout, folder_of, folders_above, is_folder, name_of
from graftwork.code.reading.scopes import Scopes

QUERY = """
(class_definition name: (_) @name) @class
(function_definition name: (_) @name) @function
(lambda) @closure
(decorator (_) @decorator)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
[(import_statement) (import_from_statement)] @statement

(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @bind)
(lambda_parameters (identifier) @bind)
(default_parameter name: (_) @bind value: (_) @value)
(typed_parameter . (identifier) @bind type: (_) @type)
(typed_default_parameter name: (_) @bind type: (_) @type)
(parameters . (identifier) @receiver)
(assignment left: (_) @bind type: (_)? @type right: (_)? @value)
(named_expression name: (_) @bind value: (_) @value)
(type_alias_statement left: (type (identifier) @bind) right: (_) @alias)
(for_statement left: (_) @bind right: (_) @each)
(for_in_clause left: (_) @bind right: (_) @each) @clause
(with_item (as_pattern . (_) @entered alias: (as_pattern_target (_) @bind)))
(except_clause (as_pattern . (_) @kinds alias: (as_pattern_target (_) @bind)))
(if_statement
  condition: (call function: (_) @_f arguments: (argument_list . (identifier) @bind . (_) @kinds))
  consequence: (_) @within (#eq? @_f "isinstance"))
(assert_statement
  . (call function: (_) @_f arguments: (argument_list . (identifier) @bind . (_) @kinds)) (#eq? @_f "isinstance"))
(case_clause . (case_pattern (as_pattern (case_pattern (class_pattern . (_) @type)) (identifier) @bind)))
(elif_clause
  condition: (call function: (_) @_f arguments: (argument_list . (identifier) @bind . (_) @kinds))
  consequence: (_) @within (#eq? @_f "isinstance"))

(return_statement (_) @return)
(yield "yield" . (_) @yield)
(call function: (_) @call)
(call function: (_) @callee arguments: (argument_list (keyword_argument name: (_) @keyword)))
(attribute) @use
(type (string)) @use
(member_type) @use
(primary_expression/identifier) @bare
(generic_type (identifier) @bare)
(class_pattern . (dotted_name) @use)
"""

GENERICS = forms.table(
    {
        forms.either: "Optional Union",
        forms.first: "Annotated Final ClassVar Awaitable Required NotRequired Mapped",
        forms.class_itself: "Type type",
        forms.mapping: "Dict dict Mapping MutableMapping DefaultDict defaultdict OrderedDict",
        lambda terms, of: forms.sequence(terms, of[:1]): "List list Set set FrozenSet frozenset Deque deque Sequence "
        "MutableSequence Collection Iterable Iterator Generator AsyncIterable AsyncIterator AsyncGenerator "
        "ContextManager AbstractContextManager",
        lambda terms, of: forms.sequence(terms, of) if of[1:] == [UNKNOWN] else forms.fixed(terms, of): "Tuple tuple",
    }
)


def _elements(terms: Terms, of: Sequence[Term]) -> list[Term]:
    return [terms.of(ELEMENT, term) for term in of]


BUILTINS = forms.table(
    {
        forms.first: "copy deepcopy copy.copy copy.deepcopy replace dataclasses.replace partial functools.partial",
        forms.instance: "cast typing.cast t.cast",
        lambda terms, of: terms.of(CLASS_OF, of[0]) if len(of) == 1 else UNKNOWN: "type",
        lambda terms, of: terms.either(_elements(terms, of[:1])): "next min max",
        lambda terms, of: forms.sequence(terms, _elements(terms, of[:1])): "list tuple set sorted reversed iter",
        lambda terms, of: forms.sequence(terms, [forms.fixed(terms, _elements(terms, of))]): "zip",
        lambda terms, of: forms.sequence(
            terms, [forms.fixed(terms, _elements(terms, [UNKNOWN, *of[:1]]))]
        ): "enumerate",
    }
)
"""Standard functions whose result follows from their arguments."""
BUILTIN_NAMES = {name: f"builtins.{name}" for name in dir(builtins) if not name.startswith("_")}
BUILTIN_TYPES = {name for name in BUILTIN_NAMES if isinstance(getattr(builtins, name), type)} - {"type", "super"}
USUAL_ROOTS = "", "src/"
PLAIN_PARAMETERS = re.compile(r"\(\w+((?:, \w+)*)\)")
QUOTES = re.compile(r"""(?s)[rRuU]?("{3}|'{3}|"|')(.*)\1""")
INDENT = re.compile(r"\n[ \t]+")


def _name(scopes: Scopes, node: Node, at: int) -> Term:
    name = text(node)
    return scopes.terms.of(TYPE, scopes.receiver(at)) if name == "Self" else scopes.look_up(name, at)


def _dotted(scopes: Scopes, written: str, at: int) -> Term:
    head, *names = written.split(".")
    return scopes.terms.path(scopes.look_up(head, at), names)


def _attribute(scopes: Scopes, node: Node, at: int) -> Term:
    written = text(node)
    if written.replace(".", "_").isidentifier() and "__class__" not in written:  # most are plain, and this is quicker
        return _dotted(scopes, written, at)
    if not (base := scopes.term(node.child(0), at)):
        return UNKNOWN
    name = field_text(node, "attribute")
    return scopes.terms.make(CLASS_OF, base) if name == "__class__" else scopes.terms.make(ATTRIBUTE, base, name)


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee = node.child(0)
    name = text(callee)
    if name == "super":
        return forms.parent(scopes, node, at)
    if name.endswith("TypeVar"):
        bounds = [part for part in parts(node.child(1)) if field_text(part, "name") == "bound"]
        return _type(scopes, bounds[0].child_by_field_name("value"), at) if bounds else UNKNOWN
    result = scopes.terms.of(RESULT, scopes.expression(callee, at))
    combine = BUILTINS.get(name)
    if combine and (arguments := node.child_by_field_name("arguments")):
        given = parts(arguments) if arguments.type == "argument_list" else [arguments]
        read = _type if combine is forms.instance else Scopes.term
        return scopes.terms.either([result, combine(scopes.terms, [read(scopes, one, at) for one in given])], FIRST)
    return forms.wrapping(scopes, node, at, result)


def _type(scopes: Scopes, node: Node | None, at: int) -> Term:
    before = scopes.in_type
    scopes.in_type = True
    term = scopes.term(node, at)
    scopes.in_type = before
    return term


def _string(scopes: Scopes, node: Node, at: int) -> Term:
    """In a type, a string is an expression that is read later."""
    if not (scopes.in_type and (quoted := QUOTES.fullmatch(text(node)))):
        return UNKNOWN
    statement = forms.child(Parser(PYTHON.syntax).parse(quoted[2].strip().encode()).root_node, 0)
    return scopes.term(statement and forms.child(statement, 0), at)


def _subscript(scopes: Scopes, node: Node, at: int) -> Term:
    head, *given = parts(node)
    if node.type == "generic_type":
        given = parts(given[0]) if given else []
    if combine := GENERICS.get(forms.last_name(head)):
        return combine(scopes.terms, [_type(scopes, one, at) for one in given])
    term = scopes.term(head, at)
    if term and given and scopes.in_type and scopes.at(at).kind == CLASS:
        return scopes.terms.make(DESCRIBED, term, scopes.term(given[-1], at))
    return term if given and given[0].type == "slice" else scopes.terms.of(INDEX, term)


def _comprehension(scopes: Scopes, node: Node, at: int) -> Term:
    body = node.child_by_field_name("body")
    return scopes.terms.of(SEQUENCE, scopes.term(body, body.start_byte)) if body else UNKNOWN


def _dictionary(scopes: Scopes, node: Node, at: int) -> Term:
    values = [pair.child_by_field_name("value") for pair in parts(node)[: forms.MOST_PARTS] if pair.type == "pair"]
    held = scopes.terms.either([scopes.term(value, value.start_byte) for value in values if value])
    return scopes.terms.group(MAPPING, [UNKNOWN, held])


def _operator(scopes: Scopes, node: Node, at: int) -> Term:
    """`A | B` is a union of types."""
    return _union(scopes, node, at) if field_text(node, "operator") == "|" else UNKNOWN


_union = forms.combined(forms.either)


def _import(scopes: Scopes, node: Node) -> None:
    for name in node.children_by_field_name("name"):
        module = field_text(name, "name") or text(name)
        alias = field_text(name, "alias")
        scopes.bring(alias, node, scopes.module(module))
        if not alias:
            top = module.partition(".")[0]
            scopes.bind_import(top, node, scopes.module(top))


def _import_from(scopes: Scopes, node: Node) -> None:
    module = scopes.module(field_text(node, "module_name"))
    names = node.children_by_field_name("name")
    for name in names:
        member = field_text(name, "name") or text(name)
        scopes.bring(
            field_text(name, "alias") or member, node, scopes.terms.make(ATTRIBUTE, module, member), place=name
        )
    if not names:
        scopes.bring("*", node, module)


def _docstring(body: Node) -> str:
    first = body.named_child(0) if body.named_child_count else None
    if first and first.is_extra:
        first = forms.child(body, 0)
    if first and first.type == "expression_statement" and (quoted := QUOTES.fullmatch(text(first))):
        return INDENT.sub("\n", quoted[2]).strip()
    return ""


def _shape(method: Node) -> str:
    """The positional parameters after `self`. Optional ones end in `=`, and `*` stands for any more."""
    parameters = method.child_by_field_name("parameters")
    plain = PLAIN_PARAMETERS.fullmatch(text(parameters))
    if plain:
        return plain[1].replace(",", "").strip()
    marked: list[str] = []
    for parameter in parts(parameters)[1:]:
        name = text(parameter).partition(":")[0].partition("=")[0].strip()
        if name.startswith("*"):
            marked += ["*"] if name[1:2].isidentifier() else []
            break
        if name == "/":
            marked = [f"_{one}" for one in marked]
        else:
            marked.append(f"{name}=" if "default" in parameter.type else name)
    return " ".join(marked)


def _satisfies(wanted: str, offered: str, is_only_method: bool) -> bool:
    """One method says little, since many classes have a `get` or a `run`. So then its parameters' names must agree."""
    passed = [name.rstrip("=") for name in wanted.split() if name != "*"]
    taken = [name for name in offered.split() if name != "*"]
    needed = sum(not name.endswith("=") for name in taken)
    if needed > len(passed) and "*" not in wanted:
        return False
    if len(taken) < len(passed) and "*" not in offered:
        return False
    pairs = zip(passed, taken, strict=False)
    return not is_only_method or all(one.startswith("_") or one == other.strip("_=") for one, other in pairs)


def _module_at(layout: Layout, path: str) -> list[str]:
    """A package, a module, or a namespace package."""
    found = layout.first(f"{path}/__init__.py", f"{path}.py", f"{path}/__init__.pyi", f"{path}.pyi")
    return found or ([f"{path}/"] if layout.has_folder(f"{path}/") else [])


def _holders(layout: Layout) -> dict[str, set[str]]:
    """For each name, the folders that are no package and that hold a module or folder so named."""
    holders = defaultdict(set)
    for path in (*layout.paths, *layout.folders):
        if path.endswith((".py", ".pyi", "/")) and f"{folder_of(path)}__init__.py" not in layout.paths:
            holders[name_of(path).removesuffix(".pyi").removesuffix(".py")].add(folder_of(path))
    return holders


def roots_of_modules(layout: Layout) -> dict[str, list[str]]:
    """Those of them that may be on `sys.path`: the usual two, those with a manifest, and those that hold a package."""
    packages = {folder_of(path) for path in layout.paths if path.endswith("/__init__.py")}
    roots = {folder_of(package) for package in packages if packages.isdisjoint(folders_above(package))}
    projects = {folder_of(path) for path, manifest in layout.manifests.items() if manifest.ecosystem == "pypi"}
    roots |= projects | {f"{folder}src/" for folder in projects} | set(USUAL_ROOTS)
    found = {}
    for name, folders in _holders(layout).items():
        found[name] = sorted(roots.intersection(folders), key=lambda folder: (folder not in USUAL_ROOTS, folder))
    return found


def _find(layout: Layout, importer: str, module: str) -> list[str]:
    if module.startswith("."):
        return _find_relative(layout, importer, module)
    top, _, inside = module.partition(".")
    path = module.replace(".", "/")
    if top == layout.name and layout.first("__init__.py"):  # the project's folder is itself a package
        return _module_at(layout, inside.replace(".", "/")) if inside else ["__init__.py"]
    if top in sys.stdlib_module_names:
        shadows = layout.first(f"{top}.py", f"{top}/__init__.py") and not layout.first("__init__.py")
        return _module_at(layout, path) if shadows else []
    namespaces: list[str] = []
    for root in _search_path(layout, importer, top):
        found = _module_at(layout, root + path)
        if found and not is_folder(found[0]):
            return found
        namespaces += found
    return namespaces[:1]


def _search_path(layout: Layout, importer: str, top: str) -> Iterator[str]:
    for folder in folders_above(importer):
        is_there = layout.has_folder(f"{folder}{top}/") or layout.first(f"{folder}{top}.py", f"{folder}{top}.pyi")
        if is_there and not layout.first(f"{folder}__init__.py"):
            yield folder
    yield from layout.look_up(roots_of_modules, top)


def _find_relative(layout: Layout, importer: str, module: str) -> list[str]:
    name = module.lstrip(".")
    above = list(folders_above(importer))
    dots = len(module) - len(name)
    if dots > len(above):
        return []
    base = above[dots - 1]
    if name:
        return _module_at(layout, base + name.replace(".", "/"))
    return layout.first(f"{base}__init__.py") or [base]


def _submodule(layout: Layout, module: str, name: str) -> list[str]:
    if is_folder(module):
        return _module_at(layout, module + name)
    return _module_at(layout, folder_of(module) + name) if module.endswith(("__init__.py", "__init__.pyi")) else []


def _outside(layout: Layout, importer: str, module: str) -> list[str]:
    top = module.partition(".")[0]
    if not top:
        return []
    is_own = top != module and any(not is_folder(path) for path in _find(layout, importer, top))
    return [] if is_own else [module]


def _constructs(callee: str) -> str:
    """Classes have capitals, but for the built-in ones."""
    holder, _, name = callee.rpartition(".")
    is_class = name in BUILTIN_TYPES if holder == "builtins" else name[:1].isupper()
    return callee if is_class else ""


def _package(module: str) -> list[str]:
    name = module.partition(".")[0].lower().replace("_", "-")
    return [name, f"py{name}", f"python-{name}"]


PYTHON = Language(
    grammar="tree_sitter_python:language",
    query=QUERY,
    forms={
        "identifier": _name,
        "attribute": _attribute,
        "call": _call,
        "type": lambda scopes, node, at: _type(scopes, forms.child(node, 0), at),
        "string": _string,
        "binary_operator": _operator,
        "assignment": forms.inner("right"),
        "named_expression": forms.inner("value"),
        "conditional_expression": forms.combined(forms.either, 0, 2),
        "dotted_name": lambda scopes, node, at: _dotted(scopes, text(node), at),
        "member_type": forms.attribute(0, 1),
        **dict.fromkeys(["subscript", "generic_type"], _subscript),
        **dict.fromkeys(["parenthesized_expression", "await"], forms.inner()),
        **dict.fromkeys(["boolean_operator", "union_type"], _union),
        **dict.fromkeys(["list", "set"], forms.combined(forms.sequence)),
        **dict.fromkeys(["tuple", "expression_list"], forms.combined(forms.fixed)),
        **dict.fromkeys(["list_comprehension", "set_comprehension", "generator_expression"], _comprehension),
        **dict.fromkeys(["dictionary", "dictionary_comprehension"], _dictionary),
    },
    patterns={
        **dict.fromkeys(["pattern_list", "tuple_pattern", "list_pattern", "tuple"], forms.unpack),
        **dict.fromkeys(["list_splat_pattern", "dictionary_splat_pattern"], forms.opaque),
    },
    statements={"import_statement": _import, "import_from_statement": _import_from},
    blocks={"block"},
    block_scoped=False,
    special_names=frozenset({"Self", "__class__"}),
    shape=_shape,
    satisfies=_satisfies,
    docstring=_docstring,
    ecosystem="pypi",
    find=_find,
    indexes=(roots_of_modules,),
    submodule=_submodule,
    package=_package,
    outside=_outside,
    top_module=lambda module: module.partition(".")[0],
    builtin=lambda name: BUILTIN_NAMES.get(name, ""),
    constructs=_constructs,
)
