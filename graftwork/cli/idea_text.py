"""Ideas as text for a terminal: as wide as it is, within reason, and 80 columns when piped."""

import os
import sys
from collections.abc import Iterator, Sequence
from textwrap import dedent
from unicodedata import east_asian_width

from graftwork.cli import attempt_text
from graftwork.evolution.documents import (
    RELAYED,
    advisories,
    advisory_line,
    kind_of,
    place,
    preview,
    quotes,
    reach_sentence,
    replacement_of,
    scores,
    state,
    unlisted,
)
from graftwork.evolution.shapes import Draft, Idea, Origin, Plan, Shown, Sibling, Symbol
from graftwork.pipeline.candidates.shapes import Entry
from graftwork.text.markup import plain, readable
from graftwork.text.plurals import counted

WIDEST = 100
SHORT_ID = 8
ADVISORIES_ON_A_CARD = 3
NOTABLY_LONGER = 15
"""A quote is shown under its name only if it says so many characters more."""


def short_id(idea: Idea) -> str:
    return _shortened(idea["id"]) if idea["status"] else idea["id"]


def _shortened(id: str) -> str:
    return id.removeprefix("idea:")[:SHORT_ID]


def rows(ideas: Sequence[Idea]) -> Iterator[str]:
    """For a pipe: one line each, with id, score, status, name, place and source between tabs."""
    for idea in ideas:
        where = place(idea["plan"]["targets"][0]) if idea["plan"] and idea["plan"]["targets"] else ""
        cells = idea["id"], f"{idea['evolution_score']:.2f}", idea["status"] or "", idea["name"], where, idea["source"]
        yield "\t".join(" ".join(cell.split()) for cell in cells)


def cards(ideas: Sequence[Idea]) -> Iterator[str]:
    for idea in ideas:
        yield from _card(idea)
        yield ""


def _card(idea: Idea) -> Iterator[str]:
    margin = " " * (SHORT_ID + 2)
    yield from wrap(f"{'URGENT: ' if idea['urgent'] else ''}{idea['name']}", f"{short_id(idea)}  ", margin, most=2)
    quote = plain(readable(idea["quote"]))
    if idea["upgrade"]:
        yield from _worst_advisories(idea, margin)
    elif len(quote) > len(idea["name"]) + NOTABLY_LONGER or idea["name"][1:30] not in quote:
        yield from wrap(quote and f"“{quote}”", margin, most=3)
    if idea["plan"] and (targets := idea["plan"]["targets"]):
        more = f" and {counted(len(targets) - 1, 'more line')}" if idea["dependency"] and len(targets) > 1 else ""
        is_bare_line = idea["dependency"] and targets[0]["name"] == targets[0]["path"]
        first = place(targets[0]) if is_bare_line else _named(targets[0])
        yield from wrap(f"{first}{more}", f"{margin}→ ", f"{margin}  ")
    facts = [f"{idea['evolution_score']:.2f}", kind_of(idea)]
    if idea["support"]:
        facts.append(counted(idea["support"] + 1, "item"))
    yield from wrap(" · ".join([*facts, _credit(idea, short=True)]), margin)
    yield from wrap(state(idea), margin)


def _worst_advisories(idea: Idea, margin: str) -> Iterator[str]:
    listed = advisories(idea)
    for advisory in listed[:ADVISORIES_ON_A_CARD]:
        yield from wrap(advisory["name"], f"{margin}- ", f"{margin}  ", most=2)
    if more := listed[ADVISORIES_ON_A_CARD:]:
        yield f"{margin}- {len(more)} more, which `show` lists"


def page(idea: Shown) -> Iterator[str]:
    plan = idea["plan"]
    standing = f"{idea['status']} · {kind_of(idea)}" if idea["status"] else "not an idea"
    yield from wrap(idea["name"])
    yield from wrap(f"{idea['id']} · {standing} · score {idea['evolution_score']:.2f}")
    yield from wrap(_credit(idea))
    yield from wrap(state(idea))
    yield from _section("The claim" if plan or idea["quote"] else "Text", list(_claim(idea)))
    others = [f"{other['name']} ({_credit(other, short=True)})" for other in idea["supporters"][:5]]
    others += unlisted(idea, len(others))
    yield from _section(f"Also carried by {counted(idea['support'], 'other item')}", _bullets(others))
    flaws = [f"{_shortened(advisory['id'])} {advisory_line(advisory)}" for advisory in advisories(idea)]
    yield from _section("The advisories", _bullets(flaws))
    yield from _section("Why", [*wrap(idea["why"], "  "), *wrap(scores(idea), "  ")])
    if plan and plan["targets"]:
        yield from _lines_touched(plan) if idea["dependency"] else _code(plan)
        yield from _plan(plan)
    yield from _section("The item's other claims", _bullets([_sibling(other) for other in idea["other_claims"]]))
    yield from _section("Decisions", _bullets([_decision(entry) for entry in idea["decisions"]]))
    yield from _section("Attempts", list(attempt_text.listing(idea["attempts"])))


def _claim(idea: Shown) -> Iterator[str]:
    if idea["relayed"]:
        yield from wrap(RELAYED, "  ")
        yield from wrap(preview(idea["text"]), "  relayed: ", "  ")
    for quote, where in quotes(idea, idea["text"]):
        shown = f"“{readable(quote)}”"
        yield from wrap(f"{shown} ({where})" if where else shown, "  ")
    if replacement := replacement_of(idea):
        yield from wrap(f"It names as the replacement: {replacement}", "  ")


def _sibling(other: Sibling) -> str:
    if other["id"]:
        return f"{_shortened(other['id'])} {other['status']}: {other['name']}"
    return f"no idea ({other['evolution_score']:.2f}): {other['name']}"


def _decision(entry: Entry) -> str:
    made = f"{entry['at'][:10]} {entry['decision']}"
    return f"{made}: {entry['reason']}" if entry["reason"] else made


def wrap(text: str, first: str = "", rest: str | None = None, most: int = 0) -> list[str]:
    """By the cells that characters take. An address or a path is never broken, so that it can be clicked."""
    lines: list[str] = []
    rest = first if rest is None else rest
    width = _width()
    for word in text.split():
        if lines and _cells(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        margin = rest if lines else first
        while "/" not in word and len(fitting := _fit(word, width - len(margin))) < len(word):
            lines.append(margin + fitting)
            word = word[len(fitting) :]
            margin = rest
        lines.append(margin + word)
    if not 0 < most < len(lines):
        return lines
    last = lines[most - 1]
    while _cells(last) > width - 2:
        last = last.rpartition(" ")[0] if " " in last.strip() else last[:-1]
    return [*lines[: most - 1], f"{last} …"]


def _code(plan: Plan) -> list[str]:
    lines = []
    for target in plan["targets"]:
        lines += ["", *wrap(_named(target), "  ")]
        for number, line in enumerate(dedent(target["excerpt"].expandtabs(4)).split("\n"), target["excerpt_line"]):
            lines.append(_clipped(f"  {number:>5} │ {line}"))
    return _section("The code as it stands", lines[1:])


def _lines_touched(plan: Plan) -> list[str]:
    lines = [_clipped(f"  {place(target)}  {target['excerpt'].strip()}") for target in plan["targets"]]
    return _section("The lines that it touches", lines)


def _clipped(line: str) -> str:
    line = line.rstrip()
    return line if _cells(line) <= _width() else _fit(line, _width() - 1) + "…"


def _plan(plan: Plan) -> Iterator[str]:
    yield from _section(
        "Blast radius", [*wrap(reach_sentence(plan), "  "), *_bullets([*map(_named, plan["dependents"])])]
    )
    yield from _section("Nearest tests", _bullets([_test(test) for test in plan["tests"]]))
    prior = plan["prior"]
    signs = [f"The project mentions “{found['term']}” at {found['path']}:{found['line']}." for found in prior["found"]]
    if prior["missing"]:
        signs.append(f"No line of it has {' or '.join(f'“{term}”' for term in prior['missing'])}.")
    signs += [f"The project already depends on {name}." for name in prior["dependencies"]]
    yield from _section("Is it there already?", _bullets(signs))
    yield from _draft(plan["draft"]) if plan["draft"] else ()
    yield from _section("What to check", _bullets(plan["checks"]))


def _test(test: Symbol) -> str:
    return place(test) if test["name"] == test["path"] else f"{place(test)} {test['name'].rpartition('.')[2]}"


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
    parts = item["author"], address, item["date"] or "undated", "relayed by a model" if item["relayed"] else ""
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
