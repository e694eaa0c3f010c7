"""The languages of which only definitions and their docs are read."""

from graftwork.code.languages.description import Language


def _defines(role: str, types: str) -> str:
    return "".join(f"({type} name: (_) @name) @{role}\n" for type in types.split())


COMMENTS = "(comment) @comment\n"

CSHARP = Language(
    "tree_sitter_c_sharp:language",
    "[(comment) (documentation_comment)] @comment\n"
    + _defines(
        "class", "class_declaration interface_declaration struct_declaration enum_declaration record_declaration"
    )
    + _defines("function", "method_declaration constructor_declaration local_function_statement"),
)
RUBY = Language(
    "tree_sitter_ruby:language",
    COMMENTS + _defines("class", "class module") + _defines("function", "method singleton_method"),
)
PHP = Language(
    "tree_sitter_php:language_php",
    COMMENTS
    + _defines("class", "class_declaration interface_declaration trait_declaration enum_declaration")
    + _defines("function", "function_definition method_declaration"),
)
