"""Whether the project already does what an item describes, or depends on something that does."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from graftwork.code.excerpts import sources
from graftwork.code.facts import file_id
from graftwork.code.kinds import is_test
from graftwork.code.locate import index as code_index
from graftwork.code.locate.index import Index
from graftwork.core.engine import Engine
from graftwork.core.project import PROJECT_ID
from graftwork.evolution.origins import is_relayed
from graftwork.evolution.shapes import Mention, Prior
from graftwork.graph.model import ANY, PROJECT_DOCS, Node
from graftwork.text import words
from graftwork.text.terms import PART, URL, stems

NAME = re.compile(
    r"`([A-Za-z_][\w.]{2,40})(?:\(\))?`|(?<![@#\w])([A-Z][a-z]+[A-Z]\w+|[A-Z]{2,}\d+\w*|[a-z]+_[a-z_]+)\b"
)
"""What a text calls a thing by: in backticks, CamelCase, snake_case, or like BM25."""
WISH = re.compile(r"\b(?:TODO|FIXME|XXX|not (?:yet|supported|implemented)|unsupported|unlike|instead of)\b", re.I)
"""A line that names a thing only to say that it is absent."""
MOST_TERMS = 4
MOST_FILES = 300


def survey(engine: Engine, item: Node, text: str, near: Sequence[str]) -> Prior:
    """Look for the item's key terms in the code, first in the files `near`."""
    index = code_index.current(engine)
    places = {term: mention(index, term, near) for term in ([] if is_relayed(item) else key_terms(item, text))}
    return Prior(
        found=[place for place in places.values() if place],
        missing=[term for term, place in places.items() if not place],
        dependencies=_dependencies(engine, item, text),
        likely=bool(next(iter(places.values()), None)),
    )


def already_done(engine: Engine, item: Node, prior: Prior, near: Sequence[str]) -> str:
    """The reason to set the item aside as nothing new; empty if there is none."""
    if item.label == "Repository" and _repository_name(item) in map(_package_key, prior["dependencies"]):
        return f"the project already depends on {item.name}."
    title = item.props.get("title", "").partition(":")[0]
    # Two words may only name the topic; then the item must also bring no term that is new to the code.
    specific = len(stems(title)) >= 2 and (len(title.split()) > 2 or not prior["missing"])
    if specific and (place := mention(code_index.current(engine), title, near, done=True)):
        return f"the code already has “{title}”, at {place['path']}:{place['line']}."
    return ""


def key_terms(item: Node, text: str) -> list[str]:
    """What the idea is called, first: the phrases of its title, its names, and the concepts that it dwells on."""
    text, title = URL.sub(" ", text), item.props.get("title", "")
    said = f" {' '.join(stems(text))} "
    names = [quoted or bare for quoted, bare in NAME.findall(text)]
    names = sorted(dict.fromkeys(names), key=lambda name: -names.count(name))[:2]
    runs = groupby(re.findall(r"\w[\w'’./+-]*\w|\S", title), lambda word: bool(stems(word)))
    phrases = [_short_name(list(run), said) for is_content, run in runs if is_content]
    concepts = [concept for concept in item.props.get("concepts", ()) if 2 <= len(concept.split()) <= 3]
    dwelt_on = [concept for concept in concepts if said.count(f" {' '.join(stems(concept))} ") > 1]
    chosen: dict[str, str] = {}
    for term in (*(p for p in phrases if 2 <= len(stems(p)) <= 4), *dwelt_on, *([] if title else concepts[:2]), *names):
        key = f" {' '.join(stems(term))} "
        if key.strip() and key in said and not any(key in other or other in key for other in chosen):
            chosen[key] = term
    return list(chosen.values())[:MOST_TERMS]


def _short_name(phrase: Sequence[str], said: str) -> str:
    """Of "explicit lazy imports", the "lazy imports" that the text goes on to say again and again."""
    uses = {text: said.count(f" {' '.join(stems(text))} ") for text in map(" ".join, (phrase, *pairwise(phrase)))}
    whole, most = " ".join(phrase), max(uses, key=lambda text: uses[text])
    return most if uses[most] >= 3 * max(1, uses[whole]) else whole


def mention(index: Index, term: str, near: Sequence[str], done: bool = False) -> Mention | None:
    """A line, outside the tests, that has the term's words in a row, in prose or in a name.

    Code comes before docs. As a sign that the thing is `done`, only code counts, and no line that wishes for it.
    """
    wanted = stems(term)
    paths = sorted((p for p in index.files_with(wanted) if not is_test(p)), key=lambda p: p not in near)[:MOST_FILES]
    matches = [] if done else index.store.search_text(words.terms(term), [PROJECT_DOCS], ANY, 10)
    paths += dict.fromkeys(match.passage.node.removeprefix(file_id("")) for match in matches)
    phrase, hint = f" {' '.join(wanted)} ", max(wanted, key=len, default="")[:-1]
    texts = sources(index.store, paths)
    for path in paths:
        for number, line in enumerate(texts.get(path, "").split("\n"), 1):
            if hint in line.lower() and phrase in f" {' '.join(stems(line))} " and not (done and WISH.search(line)):
                return Mention(term=term, path=path, line=number)
    return None


def _dependencies(engine: Engine, item: Node, text: str) -> list[str]:
    """The project's dependencies that the item is, or names."""
    edges = engine.store.edges([PROJECT_ID], "out", ["DEPENDS_ON"])
    names = sorted({node.name for node in engine.store.nodes([edge.target for edge in edges]).values()})
    own = _repository_name(item) if item.label == "Repository" else ""
    return [name for name in names if _package_key(name) == own or _is_named(name, text)]


def _is_named(package: str, text: str) -> bool:
    """Many packages are called by an ordinary word, such as `rich`: that counts only where it is written as a name."""
    name = re.escape(package)
    if len(PART.findall(package)) > 1 or re.search(r"\d|^py|py$|lib\d?$|[^aeiouy]{4}", package):
        return bool(re.search(rf"(?<![\w-]){name}(?![\w-])", text, re.IGNORECASE))
    as_name = rf"`{name}[`.]|\b(?:import|install) {name}\b|\b{name}(?:\.\w+\(| v?\d+\.\d| library| package)"
    capital = rf"(?<=[a-z,] )(?=[A-Z])(?i:{name})\b(?! [A-Z])"
    return bool(re.search(as_name, text, re.IGNORECASE) or re.search(capital, text.partition("\n")[2]))


def _repository_name(item: Node) -> str:
    return _package_key(item.name.partition(":")[0])


def _package_key(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip().rpartition("/")[2].lower())
