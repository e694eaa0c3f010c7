"""What describes a language to the shared extractor and resolver.

Each pattern of the query has one main capture:

    @class, @function   a definition, with its @name. A function may be a @property, belong to an @owner that is
                        declared elsewhere, or be @unbound: its name is no variable.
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
from graftwork.code.layout import Layout

if TYPE_CHECKING:
    from graftwork.code.scopes import Scopes

Lazy = Callable[[], Term]
Form = Callable[["Scopes", Node, int], Term]
"""Gives the term for an expression or type, as seen from an offset in the file."""
Pattern = Callable[["Scopes", Node, Lazy], Iterable[tuple[Node, Lazy]]]
"""Gives the parts of a pattern that unpacks a value, and what each part gets."""


@dataclass(frozen=True, eq=False)
class Language:
    grammar: str
    """`module:function`"""
    query: str
    noise: bytes = b""
    """A regular expression for what the grammar trips over. It is blanked out before parsing."""
    forms: Mapping[str, Form] = field(default_factory=dict)
    patterns: Mapping[str, Pattern] = field(default_factory=dict)
    statements: Mapping[str, Callable[["Scopes", Node], None]] = field(default_factory=dict)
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
    implicit_self: bool = False
    """A class's members can be named without a receiver."""
    shares_folder: bool = False
    """A file sees the names of the others in its folder, and does not pass its imports on."""

    ecosystem: str = ""
    find: Callable[[Layout, str, str], list[str]] = lambda layout, importer, module: []
    """The files or folders that an import names."""
    submodule: Callable[[Layout, str, str], list[str]] = lambda layout, module, name: []
    package: Callable[[str], Iterable[str]] = lambda module: ()
    """The names under which a manifest may list the package that holds an outside module."""
    outside: Callable[[Layout, str, str], list[str]] = lambda layout, importer, module: [module]
    """The name of a module that `find` does not know, unless it is a missing one of the project's own."""
    top_module: Callable[[str], str] = lambda module: module
    builtin: Callable[[str], str] = lambda name: ""
    """The qualified name of what is known everywhere without an import."""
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
    return (node.text or b"").decode("utf-8", "replace") if node is not None else ""


def field_text(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []
