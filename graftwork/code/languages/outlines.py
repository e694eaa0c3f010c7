"""The languages of which only definitions and their docs are read."""

from graftwork.code.languages.description import Language


def _defines(role: str, types: str) -> str:
    return "".join(f"({type} name: (_) @name) @{role}\n" for type in types.split())


def _declarator(name: str) -> str:
    """A function's name lies under one declarator for each `*` or `&` of its return type."""
    plain = f"(function_declarator declarator: {name})"
    return f"[{plain} (_ {plain}) (_ (pointer_declarator {plain}))]"


COMMENTS = "(comment) @comment\n"
C_TYPES = """
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @class
(type_definition type: (_ !name body: (_)) declarator: (type_identifier) @name) @class
"""
CPP_NAME = "[(identifier) (field_identifier) (destructor_name) (operator_name)] @name"
CPP_FUNCTIONS = f"""
(class_specifier name: (_) @name body: (_)) @class
(function_definition declarator: {_declarator(CPP_NAME)}) @function
(function_definition declarator: {_declarator("(qualified_identifier scope: (_) @owner name: (_) @name)")}) @function
(field_declaration declarator: {_declarator(CPP_NAME)}) @function
"""
PROTOTYPES = "".join(
    f"({holder} (declaration declarator: {_declarator('(identifier) @name')}) @function)\n"
    for holder in ("translation_unit", "preproc_ifdef", "preproc_if", "declaration_list", "field_declaration_list")
)
MACROS = (
    rb"(?:(?<=class )|(?<=struct ))[A-Z][A-Z_0-9]+(?= +(?!final)[A-Za-z_]\w*\s*(?:final\b|[:{]))"
    rb"|\b(?:GUARDED_BY|[A-Z_]*LOCKS?_[A-Z]+)\([\w&*>.-]*\)(?=;| =| \{)"
)
"""The macros in `class EXPORT Name {` and `int count GUARDED_BY(lock);`."""

C = Language(
    "tree_sitter_c:language",
    f"{COMMENTS}{C_TYPES}(function_definition declarator: {_declarator('(identifier) @name')}) @function",
)
CPP = Language("tree_sitter_cpp:language", COMMENTS + C_TYPES + CPP_FUNCTIONS + PROTOTYPES, MACROS)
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
