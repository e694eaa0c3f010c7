"""Languages. Each is a tree-sitter query and a few tables, loaded only when a file needs it."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graftwork.code.languages.description import Language

LANGUAGES = {
    "python": ("python", "py pyi pyw"),
    "javascript": ("javascript", "js jsx mjs cjs"),
    "typescript": ("javascript", "ts mts cts"),
    "tsx": ("javascript", "tsx"),
    "go": ("go", "go"),
    "rust": ("rust", "rs"),
    "java": ("java", "java"),
    "c": ("c", "c"),
    "cpp": ("c", "h cc cpp cxx hh hpp hxx"),
    "csharp": ("outlines", "cs"),
    "ruby": ("outlines", "rb rake"),
    "php": ("outlines", "php"),
}
"""For each name: the module that describes it, as a constant of that name in capitals, and its suffixes."""
BY_SUFFIX = {suffix: name for name, (_, suffixes) in LANGUAGES.items() for suffix in suffixes.split()}
FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}


def language_name(path: str) -> str:
    """Empty for a file that is not code in one of these languages."""
    stem, _, suffix = path.rpartition(".")
    return BY_SUFFIX.get(suffix.lower(), "") if stem else ""


def family_of(path: str) -> str:
    """The language whose modules a file can import: TypeScript counts as JavaScript, and C++ as C."""
    name = language_name(path)
    return FAMILIES.get(name, name)


@cache
def load(name: str) -> "Language":
    language: Language = getattr(import_module(f"{__name__}.{LANGUAGES[name][0]}"), name.upper())
    return language
