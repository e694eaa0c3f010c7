"""What describes a language to the shared extractor and resolver.

Each pattern of the query has one main capture:

    @class, @function   a definition, with its @name. A function may be a @property, belong to an @owner that is
                        declared elsewhere, or be @unbound: its name is no variable. A @prototype is defined elsewhere.
    @extension          a block that adds members to its @owner
    @namespace          a block whose names are reached through its @name
    @closure            a function without a name
    @bind               a pattern that takes a @value, an instance of a @type or of one of some @kinds, what a value
                        gives to @each turn of a loop, as an @item or when @entered, or what a type is an @alias of.
                        It holds to the end of its block, or only @within a node, or throughout the node that has it
                        as a @clause. A callback's parameter is @handed what the language's form of that name finds.
    @assign             the same, for a variable that is declared elsewhere, or a member of `self`
    @field              the same, for a member of the enclosing class
    @receiver           the parameter that stands for `self`
    @call, @use         an expression that is called, or only mentioned
    @bare               a lone name in an expression, which is followed unless it is a local variable
    @new, @macro        a type that is constructed, or a macro that is invoked
    @keyword            the name of an argument or option that is given to a @callee
    @invocation         a call whose callee is no single node, for the language's `callee` to read, with its @name
    @return, @yield, @base, @decorator, @comment
    @statement          a node for the language's `statements` table, such as an import

Captures that start with an underscore only serve predicates.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

import tree_sitter
from tree_sitter import Node

from graftwork.code.facts import Term
from graftwork.code.layout import Index, Layout

if TYPE_CHECKING:
    from graftwork.code.reading.scopes import Scopes

Lazy = Callable[[], Term]
Form = Callable[["Scopes", Node, int], Term]
"""Gives the term for an expression or type, as seen from an offset in the file."""
Naming = Callable[[Node], tuple[Node | None, Node | None]]
Pattern = Callable[["Scopes", Node, Lazy], Iterable[tuple[Node, Lazy]]]
"""Gives the parts of a pattern that unpacks a value, and what each part gets."""


@dataclass(frozen=True, eq=False)
class Language:
    grammar: str
    """`module:function`"""
    query: str
    repair: Callable[[bytes], bytes] | None = None
    """Blanks out what the grammar trips over, before parsing."""
    naming: Naming | None = None
    """Finds the @name and @owner of a function that the query gives none. One without a name is no function."""
    forms: Mapping[str, Form] = field(default_factory=dict)
    patterns: Mapping[str, Pattern] = field(default_factory=dict)
    statements: Mapping[str, Callable[["Scopes", Node], None]] = field(default_factory=dict)
    plain_names: bool = True
    """`a.b.c` is what looking `a` up gives, and then its members, so that no form is needed for it."""
    special_names: frozenset[str] = frozenset()
    """The steps of such a name that do need a form."""
    followed_builtins: frozenset[bytes] = frozenset()
    """The built-in names that are followed even where they stand alone."""
    constants: Callable[[Node], Iterable[tuple[Node, Node, tuple[int, int]]]] | None = None
    """Finds the variables of a file that are symbols: each one's name, its value, and the range that is its own."""
    callee: Form | None = None
    handed: Form | None = None
    blocks: Collection[str] = ()
    """The node types that may or may not run, and that end a variable's life where `block_scoped`."""
    block_scoped: bool = True
    return_field: str = "return_type"
    docstring: Callable[[Node], str] | None = None
    """Finds the doc in a body, in a language where it is not the comment above."""
    overloads: Callable[[str, Node], list[str]] | None = None
    """The names that a function is bound to, where its parameters tell it from others of its name."""
    shape: Callable[[Node], str] = lambda function: ""
    class_shape: Callable[[Node], str] = lambda node: ""
    satisfies: Callable[[str, str, bool], bool] | None = None
    """Where a type need not name its interfaces: whether, of two shapes, the second can stand for the first. The flag
    says that this method is all that the interface asks for."""
    outside_methods: Callable[[str], Mapping[str, str]] = lambda name: {}
    """The shape of each method of a well-known outside interface."""
    includes: bool = False
    """An import brings all that the other file sees, and a function may be defined far from its prototype."""
    implicit_self: bool = False
    """A class's members can be named without a receiver."""
    shares_folder: bool = False
    """A file sees the names of the others in its folder, and does not pass its imports on."""

    ecosystem: str = ""
    find: Callable[[Layout, str, str], list[str]] = lambda layout, importer, module: []
    """The files or folders that an import names."""
    imports_by_file: bool = False
    """What `find` gives depends on the importing file, and not just on its folder."""
    indexes: Collection[Index] = ()
    """Every index that the rules here look names up in."""
    submodule: Callable[[Layout, str, str], list[str]] = lambda layout, module, name: []
    package: Callable[[str], Iterable[str]] = lambda module: ()
    """The names under which a manifest may list the package that holds an outside module."""
    outside: Callable[[Layout, str, str], list[str]] = lambda layout, importer, module: [module]
    """The name of a module that `find` does not know, unless it is a missing one of the project's own."""
    top_module: Callable[[str], str] = lambda module: module
    builtin: Callable[[str], str] = lambda name: ""
    """The qualified name of what is known everywhere without an import."""
    may_hold: Callable[[str, str], bool] = lambda module, name: True
    """Whether a name could come from a wildcard import of this outside module."""
    constructs: Callable[[str], str] = lambda callee: ""
    """The outside type that calling this outside name gives an instance of, where the name tells."""
    same_members: Collection[str] = ()
    """The members that stand for their holder in an outside name."""
    extension_folders: Callable[[Layout, str], list[str]] | None = None
    """In a language with extensions: where, beside its own file, a class may be given members."""

    @cached_property
    def syntax(self) -> tree_sitter.Language:
        module, _, function = self.grammar.partition(":")
        return tree_sitter.Language(getattr(import_module(module), function)())

    @cached_property
    def compiled(self) -> tree_sitter.Query:
        return tree_sitter.Query(self.syntax, self.query)


def text(node: Node | None) -> str:
    return node.text.decode() if node is not None else ""  # type: ignore[union-attr]


def field_text(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []
