"""What the graph cannot know: the calls in languages of which it reads only the definitions, or nothing."""

from collections.abc import Iterable

from graftwork.code.languages import family_of
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.graph.store import Store

WITHOUT_CALLS = {"csharp": "C#", "ruby": "Ruby", "php": "PHP"}
"""Their definitions are read."""
ECOSYSTEMS = {"nuget": "csharp", "gem": "ruby", "composer": "php", "npm": "javascript", "maven": "java"}
UNREAD = {
    **{name: name for name in ("swift", "scala", "lua", "r", "dart", "zig", "nim", "vue", "svelte", "sql", "groovy")},
    **{"kt": "kotlin", "kts": "kotlin", "sh": "shell", "bash": "shell", "zsh": "shell", "ps1": "powershell"},
    **{"pl": "perl", "jl": "julia", "hs": "haskell", "ml": "ocaml", "ex": "elixir", "exs": "elixir", "erl": "erlang"},
    **{"clj": "clojure", "m": "objective-c or matlab", "cu": "cuda", "f90": "fortran", "fs": "fsharp"},
    **{"sol": "solidity", "tf": "terraform", "ipynb": "notebook", "pyx": "cython", "astro": "astro"},
    **{"mm": "objective-c or matlab", "coffee": "coffeescript"},
}
"""By suffix: the languages that the graph does not hold at all."""
CALLERS = {
    "python": ("cython", "notebook"),
    "javascript": ("vue", "svelte", "astro", "coffeescript"),
    "java": ("kotlin", "scala", "groovy", "clojure"),
    "c": ("objective-c or matlab", "cuda", "cython", "swift", "zig"),
}
"""For each language that is read, those of them that call it directly."""
NOT_PROGRAMS = {"shell", "powershell", "sql", "terraform"}


def unread_language(path: str) -> str:
    return UNREAD.get(path.rpartition(".")[2].lower(), "")


def calls_are_read(path: str) -> bool:
    return family_of(path) not in WITHOUT_CALLS


def blind_spots(store: Store, paths: Iterable[str]) -> list[str]:
    """A sentence for each reason why what depends on these files may be missing. Most often there is none."""
    return _blind_spots(store, {family_of(path) for path in paths})


def blind_spots_of(store: Store, node: Node) -> list[str]:
    """The same for a symbol, file, package or outside API."""
    return _blind_spots(store, {family(node)})


def family(node: Node) -> str:
    if "path" in node.props:
        return family_of(node.props["path"])
    return str(node.props.get("language") or ECOSYSTEMS.get(node.props.get("ecosystem", ""), ""))


def unread_code(store: Store) -> str:
    """The project's code that is not in the graph, as in `12 Kotlin files`. Empty if there is none."""
    counts = tables.CODE_UNREAD.get(store) or {}
    return ", ".join(_files(language, count) for language, count in counts.items() if language not in NOT_PROGRAMS)


def _blind_spots(store: Store, families: set[str]) -> list[str]:
    counts = tables.CODE_UNREAD.get(store) or {}
    sentences = []
    for name in sorted(families):
        if name in WITHOUT_CALLS:
            sentences.append(f"Calls in {WITHOUT_CALLS[name]} are not read, so what depends on this is not known.")
        for caller in CALLERS.get(name, ()):
            if caller in counts:
                sentences.append(f"Calls from the project's {_files(caller, counts[caller])} are not read.")
    return sentences


def _files(language: str, count: int) -> str:
    return f"{count} {language.title().replace(' Or ', ' or ')} file{'s' if count > 1 else ''}"
