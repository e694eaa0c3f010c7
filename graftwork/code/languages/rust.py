"""Rust."""

import posixpath
import re
import string
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from graftwork.code.facts import ATTRIBUTE, FIRST, INDEX, INSTANCE, NEAREST, RESULT, SEQUENCE, UNKNOWN, Term
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, Lazy, field_text, parts, text
from graftwork.code.layout import Layout, folder_of, folders_above, nearest
from graftwork.code.reading.scopes import NAMESPACE, Scopes

QUERY = """
[(line_comment) (block_comment)] @comment
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(impl_item type: (_) @owner) @extension
(mod_item name: (_) @name body: (_)) @namespace
(closure_expression) @closure
(attribute_item (attribute . [(identifier) (scoped_identifier)] @decorator (#match? @decorator "test$")))
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @statement

(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds (_) @base))
(struct_item body: (field_declaration_list (field_declaration name: (_) @field type: (_) @type)))
(type_item name: (_) @bind type: (_) @alias)
(type_parameter name: (_) @bind bounds: (_)? @alias)
(where_predicate left: (type_identifier) @bind bounds: (_) @alias)
(const_item name: (_) @bind type: (_) @type)
(static_item name: (_) @bind type: (_) @type)
(parameter pattern: (_) @bind type: (_) @type)
(closure_parameters (_pattern) @bind)
(call_expression
  function: (field_expression value: (_) @each field: (_) @_m)
  arguments: (arguments . (closure_expression parameters: (closure_parameters . (_pattern) @bind .)))
  (#any-of? @_m "map" "filter" "filter_map" "flat_map" "for_each" "find" "any" "all" "position" "retain"))
(let_declaration pattern: (_) @bind type: (_)? @type value: (_)? @value)
(let_condition pattern: (_) @bind value: (_) @value)
(for_expression pattern: (_) @bind value: (_) @each)
(match_expression value: (_) @value body: (match_block (match_arm pattern: (match_pattern . (_) @bind))))

(call_expression function: (_) @call)
(struct_expression name: (_) @new)
(struct_expression name: (_) @callee body: (field_initializer_list (field_initializer field: (_) @keyword)))
(macro_invocation macro: (_) @macro)
(attribute . (scoped_identifier) @macro)
(attribute . (identifier) @_a arguments: (token_tree (identifier) @macro) (#eq? @_a "derive"))
(token_tree (identifier) @invocation . (token_tree . "("))
[(scoped_identifier) (scoped_type_identifier) (field_expression)] @use
(type_identifier) @use
(_expression/identifier) @bare
"""
GENERICS = forms.table(
    {
        forms.first: "Option Result Box Rc Arc RefCell Ref RefMut Mutex MutexGuard RwLock Cow Pin",
        forms.sequence: "Vec VecDeque HashSet BTreeSet",
        forms.mapping: "HashMap BTreeMap",
    }
)
SAME_VALUE = {"unwrap", "expect", "clone", "to_owned", "as_ref", "as_mut", "borrow", "borrow_mut", "lock", "map_err"}
SAME_VALUE |= {"ok", "ok_or", "ok_or_else", "unwrap_or", "unwrap_or_else", "unwrap_or_default", "context", "take"}
WRAPPERS = {"Some", "Ok", "Box::new", "Rc::new", "Arc::new", "RefCell::new", "Mutex::new"}
OWN_STARTS = "crate", "super", "self"
MAYBE = "?"
"""Marks the first step of a path that is a crate only if it comes with Rust, or a manifest declares it."""
STANDARD_CRATES = {"std", "core", "alloc", "proc_macro"}
PRELUDE = {
    path.rpartition(".")[2]: f"std.{path}"
    for path in ("vec.Vec", "string.String", "boxed.Box", "option.Option", "result.Result", "iter.Iterator", "mem.drop")
}
CONSTRUCTOR = re.compile(r"new|default|open|create|(?:new|with|from)_\w+|from")
PATH = re.compile(r"(?:\w+::)*\w+(?:\.\w+)*")
PATH_BYTES = f"{string.ascii_letters}{string.digits}_.:".encode()
OWN_FOLDER = re.compile(r"(?:^|/)(?:(?:mod|lib|main|build)|(?:bin|tests|examples|benches)/[^/]+)\.rs$")
"""The files whose submodules lie beside them."""


def _name(scopes: Scopes, node: Node, at: int) -> Term:
    return _start(scopes, text(node), at)


def _start(scopes: Scopes, name: str, at: int) -> Term:
    """What the first step of a path means."""
    if name == "Self":
        return scopes.enclosing_class(at)
    if name == "super" and any(scope.kind == NAMESPACE for scope in scopes.at(at).outwards()):
        return scopes.module("self")
    if name in OWN_STARTS:
        return scopes.module(name)
    return scopes.look_up(name, at)


def _path(scopes: Scopes, node: Node, at: int) -> Term:
    head = node.child_by_field_name("path")
    if head and head.child_count == 0:
        return _steps(scopes, [text(head), field_text(node, "name")], at)
    return scopes.terms.of(ATTRIBUTE, scopes.term(head, at), field_text(node, "name"))


def _steps(scopes: Scopes, steps: list[str], at: int) -> Term:
    start = _start(scopes, steps[0], at)
    if steps[0].islower() and steps[0] not in OWN_STARTS:  # it may name a crate
        start = scopes.terms.either([start, scopes.module(f"{MAYBE}{steps[0]}")], NEAREST)
    return scopes.terms.path(start, steps[1:])


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee = node.child_by_field_name("function")
    if callee is None:
        return UNKNOWN
    if callee.type == "field_expression":
        return _method_call(scopes, callee, at)
    if text(callee) in WRAPPERS:
        arguments = node.child_by_field_name("arguments")
        return scopes.term(arguments and forms.child(arguments, 0), at)
    result = scopes.terms.of(RESULT, scopes.expression(callee, at))
    if field_text(callee, "name") == "default":  # most often derived, and so not written anywhere
        made = scopes.terms.of(INSTANCE, scopes.term(callee.child_by_field_name("path"), at))
        return scopes.terms.either([result, made], FIRST)
    return result


def _method_call(scopes: Scopes, callee: Node, at: int) -> Term:
    result = scopes.terms.of(RESULT, scopes.expression(callee, at))
    method = field_text(callee, "field")
    if not result or method not in SAME_VALUE:
        return result
    same = scopes.expression(callee.child_by_field_name("value"), at)
    return scopes.terms.either([same, result] if method in ("unwrap", "expect") else [result, same], FIRST)


def _in_macro(scopes: Scopes, node: Node, at: int) -> Term:
    """A macro's arguments are only tokens. A plain path before a bracket is taken to be a call."""
    before = scopes.source[max(0, at - 100) : node.end_byte]
    start = len(before.rstrip(PATH_BYTES))
    written = before[start:].decode()
    if before.endswith(b"fn ", 0, start) or not PATH.fullmatch(written):
        return UNKNOWN
    path, *members = written.split(".")
    holder = scopes.receiver(at) if path == "self" else _steps(scopes, path.split("::"), at)
    return scopes.terms.path(holder, members)


def _variant(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    is_wrapper = field_text(node, "type") in WRAPPERS
    return [(part, value if is_wrapper else lambda: UNKNOWN) for part in parts(node)[1:]]


def _struct(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    return list(forms.by_name("name", "pattern")(scopes, node, value))[1:]


def _module(scopes: Scopes, node: Node) -> None:
    name = field_text(node, "name")
    scopes.bring(name, node, scopes.module(f"self::{name}"))


def _extern_crate(scopes: Scopes, node: Node) -> None:
    name = field_text(node, "name")
    scopes.bring(field_text(node, "alias") or name, node, scopes.module("crate" if name == "self" else name))


def _use(scopes: Scopes, node: Node) -> None:
    for steps, leaf in _leaves(node):
        last = steps.pop() if len(steps) > 1 and steps[-1] in ("*", "self") else ""
        name = field_text(leaf, "alias") or ("*" if last == "*" else steps[-1])
        scopes.bring(name, node, scopes.terms.path(_use_start(scopes, steps[0], node.start_byte), steps[1:]), leaf)


def _leaves(declaration: Node) -> Iterator[tuple[list[str], Node]]:
    """Each whole path in a tree such as `a::{b, c::d}`, with its last node."""
    waiting: list[tuple[list[str], Node | None]] = [([], declaration.child_by_field_name("argument"))]
    while waiting:
        prefix, part = waiting.pop()
        if part is None:
            continue
        if part.type == "use_list":
            waiting += [(prefix, one) for one in parts(part)]
        elif part.type == "scoped_use_list":
            waiting.append(([*prefix, *field_text(part, "path").split("::")], part.child_by_field_name("list")))
        else:
            written = field_text(part, "path") if part.type == "use_as_clause" else text(part)
            yield [step for step in (*prefix, *written.split("::")) if step] or ["self"], part


def _use_start(scopes: Scopes, name: str, at: int) -> Term:
    """A path starts with a crate, unless the file has already bound its first step."""
    if name in OWN_STARTS or name[:1].isupper():
        return _start(scopes, name, at)
    if scopes.is_bound(name, at):
        return _steps(scopes, [name], at)
    return scopes.module(name)


def _submodule(layout: Layout, module: str, name: str) -> list[str]:
    if name == "super":
        return _find(layout, module, name)
    folder = folder_of(module) if OWN_FOLDER.search(module) else f"{module.removesuffix('.rs')}/"
    return layout.first(f"{folder}{name}.rs", f"{folder}{name}/mod.rs")


def _crate_root(layout: Layout, path: str) -> list[str]:
    return layout.first(*(f"{folder}{name}.rs" for folder in folders_above(path) for name in ("lib", "main")))


def _find(layout: Layout, importer: str, module: str) -> list[str]:
    if module == "self":
        return [importer]
    if module == "crate":
        return [importer] if importer.endswith("main.rs") else _crate_root(layout, importer)
    if module == "super":
        folder = folder_of(folder_of(importer) if importer.endswith("/mod.rs") else importer)
        return layout.first(f"{folder}mod.rs", f"{folder[:-1]}.rs", f"{folder}lib.rs", f"{folder}main.rs")
    name = module.removeprefix(MAYBE)
    own = _submodule(layout, importer, name.removeprefix("self::"))
    return own or layout.first(*nearest(layout.look_up(own_crates, name), importer))


def own_crates(layout: Layout) -> dict[str, list[str]]:
    """The root file of each library in the workspace, under every name that it is used by."""
    manifests = sorted(item for item in layout.manifests.items() if item[1].ecosystem == "cargo")
    by_package = defaultdict(list)
    roots = defaultdict(list)
    for path, manifest in manifests:
        libraries = [(name, files[0]) for name, files in manifest.aliases.items() if files[0].endswith(".rs")]
        name, file = libraries[0] if libraries else (manifest.name, "src/lib.rs")
        root = posixpath.normpath(folder_of(path) + file)
        by_package[manifest.name].append(root)
        roots[_crate_name(name)].append(root)
    for _, manifest in manifests:
        for alias, (package, *_) in manifest.aliases.items():
            roots[_crate_name(alias)] += by_package.get(package, [])
    return roots


def declared_crates(layout: Layout) -> dict[str, list[str]]:
    names: set[str] = set()
    for manifest in layout.manifests.values():
        if manifest.ecosystem == "cargo":
            names.update(map(_crate_name, [*manifest.dependencies, *manifest.aliases]))
    return {name: [name] for name in names}


def _crate_name(package: str) -> str:
    return package.replace("-", "_")


def _outside(layout: Layout, importer: str, module: str) -> list[str]:
    name = module.removeprefix(MAYBE)
    if name in STANDARD_CRATES:
        return [name]
    if name in OWN_STARTS or name.startswith("self::") or layout.look_up(own_crates, name):
        return []
    return layout.look_up(declared_crates, name) if module.startswith(MAYBE) else [name]


def _constructs(callee: str) -> str:
    holder, _, name = callee.rpartition(".")
    is_type = holder.rpartition(".")[2][:1].isupper()
    return holder if is_type and CONSTRUCTOR.fullmatch(name) else ""


def _package(module: str) -> list[str]:
    name = module.removeprefix(MAYBE)
    return [name, name.replace("_", "-")]


def folders_of_crates(layout: Layout) -> dict[str, list[str]]:
    """For each folder that holds a crate's root, the folders of Rust at or below it."""
    homes = {folder_of(path) for path in layout.paths if f"/{path}".endswith(("/lib.rs", "/main.rs"))}
    folders = defaultdict(list)
    for folder in sorted({folder_of(path) for path in layout.paths if path.endswith(".rs")}):
        for home in homes.intersection([folder, *folders_above(folder)]):
            folders[home].append(folder)
    return folders


def _crate_folders(layout: Layout, path: str) -> list[str]:
    root = _crate_root(layout, path)
    return layout.look_up(folders_of_crates, folder_of(root[0])) if root else [folder_of(path)]


RUST = Language(
    grammar="tree_sitter_rust:language",
    query=QUERY,
    forms={
        "self": forms.this,
        "field_expression": forms.attribute("value", "field"),
        "call_expression": _call,
        "struct_expression": forms.wrap(INSTANCE, "name"),
        "index_expression": forms.wrap(INDEX),
        "generic_function": forms.inner("function"),
        "array_type": forms.wrap(SEQUENCE, "element"),
        **dict.fromkeys(["identifier", "type_identifier"], _name),
        **dict.fromkeys(["scoped_identifier", "scoped_type_identifier"], _path),
        **dict.fromkeys(
            ["generic_type", "generic_type_with_turbofish"], forms.generic("type", "type_arguments", GENERICS)
        ),
        **dict.fromkeys(["tuple_type", "tuple_expression"], forms.combined(forms.fixed)),
        **dict.fromkeys(["trait_bounds", "bounded_type"], forms.combined(forms.either)),
        **dict.fromkeys(["reference_type", "pointer_type", "dynamic_type", "abstract_type"], forms.inner(-1)),
        **dict.fromkeys(["reference_expression", "unary_expression", "parenthesized_expression"], forms.inner(-1)),
        **dict.fromkeys(["try_expression", "await_expression"], forms.inner()),
    },
    patterns={
        "tuple_pattern": forms.unpack,
        "tuple_struct_pattern": _variant,
        "struct_pattern": _struct,
        **dict.fromkeys(["mut_pattern", "ref_pattern", "reference_pattern"], forms.through(-1)),
        **dict.fromkeys(["slice_pattern", "or_pattern"], forms.opaque),
    },
    callee=_in_macro,
    special_names=frozenset({"Self", *OWN_STARTS}),
    followed_builtins=frozenset(name.encode() for name in ("Self", *PRELUDE)),
    statements={"use_declaration": _use, "extern_crate_declaration": _extern_crate, "mod_item": _module},
    blocks={"block", "if_expression", "while_expression", "for_expression", "match_arm"},
    ecosystem="cargo",
    find=_find,
    imports_by_file=True,
    indexes=(own_crates, declared_crates, folders_of_crates),
    submodule=_submodule,
    package=_package,
    outside=_outside,
    builtin=lambda name: PRELUDE.get(name, ""),
    constructs=_constructs,
    extension_folders=_crate_folders,
)
