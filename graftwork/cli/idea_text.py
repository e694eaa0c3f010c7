"""Ideas as text for a terminal: as wide as it is, within reason, and 80 columns when piped."""

import os
import sys
from collections.abc import Iterator, Sequence
from textwrap import dedent
from unicodedata import east_asian_width

from graftwork.evolution.documents import RELAYED, counted, place, preview, reach_sentence, state, unlisted
from graftwork.evolution.shapes import Draft, Idea, Origin, Plan, Shown, Symbol

WIDEST = 100
SHORT_ID = 8


def short_id(idea: Idea) -> str:
    return idea["id"].removeprefix("idea:")[:SHORT_ID] if idea["status"] else idea["id"]


def rows(ideas: Sequence[Idea]) -> Iterator[str]:
    """For a pipe: one line each, with id, score, status, name, place and source between tabs."""
    for idea in ideas:
        where = place(idea["plan"]["targets"][0]) if idea["plan"] and idea["plan"]["targets"] else ""
        cells = idea["id"], f"{idea['evolution_score']:.2f}", idea["status"] or "", idea["name"], where, idea["source"]
        yield "\t".join(" ".join(cell.split()) for cell in cells)


def cards(ideas: Sequence[Idea]) -> Iterator[str]:
    margin = " " * (SHORT_ID + 2)
    for idea in ideas:
        plan = idea["plan"]
        quote = plan["headline"] if plan else ""
        if quote and _is_opening(idea["name"], " ".join(quote.split())):
            yield from wrap(f"“{quote}”", f"{short_id(idea)}  ", margin, most=4)
        else:
            yield from wrap(idea["name"], f"{short_id(idea)}  ", margin, most=2)
            yield from wrap(quote and f"“{quote}”", margin, most=3)
        yield from wrap(_named(plan["targets"][0]) if plan and plan["targets"] else "", f"{margin}→ ", f"{margin}  ")
        if plan and plan["prior"]["likely"]:
            yield from wrap(
                "The project already mentions “{term}” ({path}:{line}).".format(**plan["prior"]["found"][0]), margin
            )
        support = f" · {counted(idea['support'] + 1, 'item')}" if idea["support"] else ""
        yield from wrap(f"{idea['evolution_score']:.2f}{support} · {_credit(idea, short=True)}", margin)
        yield from wrap(state(idea), margin)
        yield ""


def page(idea: Shown) -> Iterator[str]:
    plan = idea["plan"]
    yield from wrap(idea["name"])
    yield from wrap(f"{idea['id']} · {idea['status'] or 'not an idea'} · score {idea['evolution_score']:.2f}")
    yield from wrap(_credit(idea))
    yield from wrap(state(idea))
    quotes = [(e["quote"], e["place"]) for e in plan["evidence"]] if plan else [(preview(idea["text"]), "")]
    claim = [line for quote, at in quotes for line in wrap(f"“{quote}” {at and f'({at})'}", "  ") if quote]
    relayed = [*wrap(RELAYED, "  "), *wrap(preview(idea["text"]), "  relayed: ", "  ")]
    yield from _section("The claim" if plan else "Text", relayed if idea["relayed"] else claim)
    others = [f"{other['name']} ({_credit(other, short=True)})" for other in idea["supporters"][:5]]
    others += unlisted(idea, len(others))
    yield from _section(f"Also carried by {counted(idea['support'], 'other item')}", _bullets(others))
    yield from _section("Why it matches", wrap(idea["why"], "  "))
    if plan and plan["targets"]:
        yield from _plan(plan)
    record = [f"{e['at'][:10]} {e['decision']}{e['reason'] and ': '}{e['reason']}" for e in idea["decisions"]]
    yield from _section("Decisions", _bullets(record))


def wrap(text: str, first: str = "", rest: str | None = None, most: int = 0) -> list[str]:
    """By the cells that characters take. An address or a path is never broken, so that it can be clicked."""
    lines: list[str] = []
    rest, width = first if rest is None else rest, _width()
    for word in text.split():
        if lines and _cells(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        margin = rest if lines else first
        while "/" not in word and len(fitting := _fit(word, width - len(margin))) < len(word):
            lines.append(margin + fitting)
            word, margin = word[len(fitting) :], rest
        lines.append(margin + word)
    if not 0 < most < len(lines):
        return lines
    last = lines[most - 1]
    while _cells(last) > width - 2:
        last = last.rpartition(" ")[0] if " " in last.strip() else last[:-1]
    return [*lines[: most - 1], f"{last} …"]


def _is_opening(name: str, quote: str) -> bool:
    """A post has no title, and is named by its first words."""
    return name == quote or (name.endswith("…") and quote.startswith(name[:-1]))


def _plan(plan: Plan) -> Iterator[str]:
    code = []
    for target in plan["targets"]:
        code += ["", *wrap(_named(target), "  ")]
        for number, line in enumerate(dedent(target["excerpt"].expandtabs(4)).split("\n"), target["excerpt_line"]):
            row = f"  {number:>5} │ {line}".rstrip()
            code.append(row if _cells(row) <= _width() else _fit(row, _width() - 1) + "…")
    yield from _section("The code as it stands", code[1:])
    yield from _section(
        "Blast radius", [*wrap(reach_sentence(plan), "  "), *_bullets([*map(_named, plan["dependents"])])]
    )
    tests = [
        f"{place(test)} {test['name'].rpartition('.')[2] * (test['name'] != test['path'])}" for test in plan["tests"]
    ]
    yield from _section("Nearest tests", _bullets(tests))
    prior = plan["prior"]
    signs = [f"The project mentions “{found['term']}” at {found['path']}:{found['line']}." for found in prior["found"]]
    signs += [f"No line of its code has {' or '.join(f'“{term}”' for term in prior['missing'])}."] * bool(
        prior["missing"]
    )
    signs += [f"The project already depends on {name}." for name in prior["dependencies"]]
    yield from _section("Is it there already?", _bullets(signs))
    yield from _draft(plan["draft"]) if plan["draft"] else ()
    yield from _section("What to check", _bullets(plan["checks"]))


def _draft(draft: Draft) -> Iterator[str]:
    steps = _bullets([f"{_named(step['symbol'])}: {step['change']}" for step in draft["steps"]])
    yield from _section("The change, as drafted by an LLM", [*wrap(draft["summary"], "  "), *steps])
    yield from _section("Risks", _bullets(draft["risks"]))
    yield from _section("Acceptance tests", _bullets(draft["acceptance_tests"]))


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title, *lines] if lines else []


def _bullets(texts: Sequence[str]) -> list[str]:
    return [line for text in texts for line in wrap(text, "  - ", "    ")]


def _named(symbol: Symbol) -> str:
    return symbol["path"] if symbol["name"] == symbol["path"] else f"{symbol['name']} ({place(symbol)})"


def _credit(item: Origin, short: bool = False) -> str:
    address = os.path.basename(item["source"]) if short and "://" not in item["source"] else item["source"]
    parts = item["author"], address, item["date"] or "undated", "relayed by a model" * item["relayed"]
    return " · ".join(filter(None, parts))


def _width() -> int:
    return max(30, min(WIDEST, os.get_terminal_size().columns or 80)) if sys.stdout.isatty() else 80


def _cells(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(character) in "WF") for character in text)


def _fit(text: str, cells: int) -> str:
    text = text[:cells]
    while _cells(text) > cells:
        text = text[:-1]
    return text
