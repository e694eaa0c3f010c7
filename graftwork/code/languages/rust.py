"""Rust."""

import re

from tree_sitter import Node

from graftwork.code.facts import ATTRIBUTE, FIRST, INDEX, INSTANCE, RESULT, SEQUENCE, UNKNOWN, Term
from graftwork.code.languages import forms
from graftwork.code.languages.description import Language, Lazy, field_text, parts, text
from graftwork.code.layout import Layout, folder_of, folders_above
from graftwork.code.scopes import NAMESPACE, Scopes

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
[(use_declaration) (mod_item !body)] @statement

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
(arguments (identifier) @use)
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
STANDARD_CRATES = {"std", "core", "alloc", "proc_macro"}
PRELUDE = {
    path.rpartition(".")[2]: f"std.{path}"
    for path in ("vec.Vec", "string.String", "boxed.Box", "option.Option", "result.Result", "iter.Iterator", "mem.drop")
}
CONSTRUCTOR = re.compile(r"new|default|open|create|(?:new|with|from)_\w+|from")
PATH_BEFORE = re.compile(r"([.:]|fn )?\b((?:\w+::)*\w+(?:\.\w+)*)$")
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
    if name in ("crate", "super", "self"):
        return scopes.module(name)
    return scopes.look_up(name, at)


def _path(scopes: Scopes, node: Node, at: int) -> Term:
    head = node.child_by_field_name("path")
    if head and head.child_count == 0:
        return _steps(scopes, [text(head), field_text(node, "name")], at)
    return scopes.terms.of(ATTRIBUTE, scopes.term(head, at), field_text(node, "name"))


def _steps(scopes: Scopes, steps: list[str], at: int) -> Term:
    start = _start(scopes, steps[0], at)
    if steps[0].islower() and steps[0] not in ("crate", "super", "self"):  # it may name a crate
        start = scopes.terms.either([start, scopes.module(steps[0])], FIRST)
    return scopes.terms.path(start, steps[1:])


def _call(scopes: Scopes, node: Node, at: int) -> Term:
    callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if arguments and text(callee) in WRAPPERS:
        return scopes.term(forms.child(arguments, 0), at)
    result = scopes.terms.of(RESULT, scopes.term(callee, at))
    if result and callee and (method := field_text(callee, "field")) in SAME_VALUE:
        same = scopes.term(callee.child_by_field_name("value"), at)
        return scopes.terms.either([same, result] if method in ("unwrap", "expect") else [result, same], FIRST)
    if callee and field_text(callee, "name") == "default":  # most often derived, and so not written anywhere
        made = scopes.terms.of(INSTANCE, scopes.term(callee.child_by_field_name("path"), at))
        return scopes.terms.either([result, made], FIRST)
    return result


def _in_macro(scopes: Scopes, node: Node, at: int) -> Term:
    """A macro's arguments are only tokens. A plain path before a bracket is taken to be a call."""
    written = PATH_BEFORE.search(scopes.source[max(0, at - 100) : node.end_byte].decode(errors="ignore"))
    if not written or written[1]:
        return UNKNOWN
    path, *members = written[2].split(".")
    start = scopes.receiver(at) if path == "self" else _steps(scopes, path.split("::"), at)
    return scopes.terms.path(start, members)


def _variant(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    is_wrapper = field_text(node, "type") in WRAPPERS
    return [(part, value if is_wrapper else lambda: UNKNOWN) for part in parts(node)[1:]]


def _struct(scopes: Scopes, node: Node, value: Lazy) -> list[tuple[Node, Lazy]]:
    return list(forms.by_name("name", "pattern")(scopes, node, value))[1:]


def _module(scopes: Scopes, node: Node) -> None:
    name = field_text(node, "name")
    scopes.bring(name, node, scopes.module(f"self::{name}"))


def _use(scopes: Scopes, node: Node) -> None:
    waiting: list[tuple[list[str], Node | None]] = [([], node.child_by_field_name("argument"))]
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
            steps = [step for step in (*prefix, *written.split("::")) if step] or ["self"]
            last = steps.pop() if len(steps) > 1 and steps[-1] in ("*", "self") else ""
            name = field_text(part, "alias") or ("*" if last == "*" else steps[-1])
            is_own = steps[0] in ("crate", "super", "self")
            start = _start(scopes, steps[0], node.start_byte) if is_own else scopes.module(steps[0])
            scopes.bring(name, node, scopes.terms.path(start, steps[1:]), place=part)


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
    homes = [home for name in _package(module) if (home := layout.packages.get(("cargo", name))) is not None]
    own = _submodule(layout, importer, module.removeprefix("self::"))
    return own or layout.first(*(f"{home}src/lib.rs" for home in homes))


def _outside(layout: Layout, importer: str, module: str) -> list[str]:
    """Any path may start with a crate, so only those count that come with Rust or that a manifest declares."""
    if module in STANDARD_CRATES:
        return [module]
    names = _package(module)
    if any(("cargo", name) in layout.packages for name in names):
        return []
    return [module] if any(("cargo", name) in layout.declared for name in names) else []


def _constructs(callee: str) -> str:
    holder, _, name = callee.rpartition(".")
    is_type = holder.rpartition(".")[2][:1].isupper()
    return holder if is_type and CONSTRUCTOR.fullmatch(name) else ""


def _package(module: str) -> list[str]:
    return [module, module.replace("_", "-")]


def _crate_folders(layout: Layout, path: str) -> list[str]:
    if not (root := _crate_root(layout, path)):
        return [folder_of(path)]
    return sorted(folder for folder in layout.folders if folder.startswith(folder_of(root[0])))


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
    statements={"use_declaration": _use, "mod_item": _module},
    blocks={"block", "if_expression", "while_expression", "for_expression", "match_arm"},
    ecosystem="cargo",
    find=_find,
    submodule=_submodule,
    package=_package,
    outside=_outside,
    builtin=lambda name: PRELUDE.get(name, ""),
    constructs=_constructs,
    extension_folders=_crate_folders,
)
