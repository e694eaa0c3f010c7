"""Finds the entries of a text that remove, deprecate or change an API. It knows nothing of the project."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from graftwork.pipeline.news import outline, statements
from graftwork.pipeline.news.mentions import Mention, Passage
from graftwork.pipeline.news.outline import Setting
from graftwork.pipeline.news.phrases import Api, apis_in
from graftwork.pipeline.news.shapes import Verb
from graftwork.pipeline.news.statements import Statement
from graftwork.text.blocks import Block

LONGEST_QUOTE = 1200
LONGEST_BLOCK = 20_000
REVOKED = re.compile(r"(?i)deprecation (?:\w+ ){0,2}revoked")
CELL_BREAK = re.compile(r"\s*\|\s*|\s{2,}")
OLD_COLUMN = re.compile(r"(?i)deprecated|removed|\bold\b|before|previous|legacy|former|\bv?\d+(?:\.[\dx]+)*\b")
NEW_COLUMN = re.compile(r"(?i)\bnew\b|after|replace|instead|\buse\b|alternative|migration|\bv?\d+(?:\.[\dx]+)*\b")


@dataclass(frozen=True)
class Entry:
    start: int
    end: int
    group: int
    """Entries of one block, or of a section whose heading states the change, make one idea. This is where it starts."""
    apis: tuple[Api, ...]
    """With all that the headings and the rest of the passage add to them."""
    headings: tuple[str, ...]
    topic: outline.Topic
    said: Statement
    introduction: str = ""
    """The words above it that say what happens to it, where it is only a name in a list."""

    @property
    def verb(self) -> Verb:
        return self.said.verb


def entries_in(text: str, blocks: Sequence[Block]) -> list[Entry]:
    entries = []
    for _, section in groupby(blocks, lambda block: block.section_start):
        prose = [block for block in section if block.kind != "code"]
        if prose and not REVOKED.search(text, prose[0].start, prose[-1].end):
            entries += _in_section(text, prose)
    return entries


def _in_section(text: str, blocks: list[Block]) -> list[Entry]:
    entries: list[Entry] = []
    advised: list[Mention] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        setting = outline.setting_of(block)
        words = text[block.start : min(block.end, block.start + LONGEST_BLOCK)]
        if block.kind == "row":
            entries += _in_row(text, block, setting)
        elif setting.is_advice and not statements.CUE.search(words.lower()):
            advised += Passage(words).mentions[:1]
        elif setting.verb or statements.CUE.search(words.lower()):
            is_label = words.endswith(":") and following is not None and following.lead_in != block.lead_in
            passage = Passage(words)
            reading = statements.read(passage, setting.verb, is_listed=block.kind == "entry" and not is_label)
            entries += [_entry(block, setting, said, reading.replacements) for said in reading.statements]
            advised += reading.replacements
    return _with_heading(text, blocks, entries, advised)


def _entry(block: Block, setting: Setting, said: Statement, replacements: list[Mention]) -> Entry:
    apis = []
    for api, replacing in zip(said.apis, _paired(said.apis, replacements), strict=True):
        placed = replace(api, context=api.context + setting.context, replacements=api.replacements or replacing)
        if said.verb == setting.verb and block.kind != "paragraph":
            placed = replace(placed, owners=api.owners or setting.owners, noun=api.noun or setting.noun)
        apis.append(placed)
    start = block.start
    end = block.end
    if end - start > LONGEST_QUOTE and said.end:
        start = block.start + said.start
        end = block.start + said.end
    introduction = outline.introduction_of(block) if said.is_implied else ""
    return Entry(start, end, start, tuple(apis), block.headings, setting.topic, said, introduction)


def _paired(apis: list[Api], replacements: list[Mention]) -> list[tuple[Mention, ...]]:
    """Two lists of the same length are read side by side."""
    named = [mention for mention in dict.fromkeys(replacements) if mention.parts]
    if len(named) == len(apis):
        return [(mention,) for mention in named]
    return [tuple(named)] * len(apis)


def _with_heading(text: str, blocks: list[Block], entries: list[Entry], advised: list[Mention]) -> list[Entry]:
    """Add what the heading itself says, unless the text below it, which is more exact, says it too."""
    first = blocks[0]
    if not first.headings:
        return entries
    passage = outline.heading_passage(first.headings[-1])
    if not passage.mentions:
        return entries
    setting = outline.under_headings(first.headings[:-1])
    reading = statements.read(passage)
    states_change = any(said.apis and said.verb != "changes" for said in reading.statements)
    going = [api for entry in entries if entry.verb != "changes" for api in entry.apis]
    if not states_change and setting.verb in ("removes", "deprecates"):
        reading = statements.read(passage, setting.verb, is_listed=True)

    heading = _heading_block(text, blocks, passage.mentions[0].shown)
    stated = [_entry(heading, setting, said, reading.replacements) for said in reading.statements]
    narrowed = {api.mention.parts[-1] for entry in stated for api in entry.apis if not api.whole}
    covered = {api.mention.parts[-1] for api in going}
    if not states_change and (any(api.whole for api in going) or first.kind == "entry"):
        stated = []
    stated = [replace(entry, apis=_without(entry.apis, covered)) for entry in stated]

    if not states_change and len({entry.group for entry in entries}) > 2:
        advised = []  # the section is about several things
    adjusted = []
    for entry in stated + entries:
        apis = tuple(_adjusted(api, narrowed, advised) for api in entry.apis)
        adjusted.append(replace(entry, apis=apis, group=first.section_start if states_change else entry.group))
    return adjusted


def _without(apis: tuple[Api, ...], names: set[str]) -> tuple[Api, ...]:
    return tuple(api for api in apis if api.mention.parts[-1] not in names)


def _adjusted(api: Api, narrowed: set[str], advised: list[Mention]) -> Api:
    others = tuple(mention for mention in advised if mention.parts and mention != api.mention)
    whole = api.whole and api.mention.parts[-1] not in narrowed
    return replace(api, whole=whole, replacements=api.replacements or others)


def _heading_block(text: str, blocks: list[Block], name: str) -> Block:
    """What to quote for a heading: itself and the block right below it, or else a paragraph that repeats its name."""
    first = blocks[0]
    start = first.section_start
    end = text.find("\n", start)
    is_direct = not re.search(r"\w", text[end : first.start])
    if is_direct and first.end - start <= LONGEST_QUOTE:
        end = first.end
    elif telling := [block for block in blocks[:3] if name in text[block.start : block.end]]:
        start = telling[0].start
        end = min(telling[0].end, start + LONGEST_QUOTE)
    return Block(start, end, "paragraph", first.headings[:-1], "", first.section_start)


def _in_row(text: str, block: Block, setting: Setting) -> Iterator[Entry]:
    """A table either maps old names to new ones, or is a list of names laid out in columns, with no header."""
    header = block.lead_in.rpartition("\n")[2]
    titles = _cells(header)
    cells = _cells(text[block.start : block.end])
    if not cells or not titles:
        return
    if all(title.startswith((":", "`")) for title in titles):
        if setting.verb:
            yield from _in_grid(text, block, setting, header)
        return
    if verb := _verb_of_table(titles, setting):
        old = Passage(cells[0])
        new = Passage(cells[1] if len(cells) > 1 else "")
        said = Statement(verb, apis_in(old.words, old), is_implied=True)
        yield _entry(block, replace(setting, verb=verb), said, new.mentions[:1])


def _in_grid(text: str, block: Block, setting: Setting, header: str) -> Iterator[Entry]:
    rows = [block]
    header_start = text.rfind(header, block.section_start, block.start)
    if header_start >= 0 and not re.search(r"\w", text[header_start + len(header) : block.start]):
        rows.insert(0, replace(block, start=header_start, end=header_start + len(header)))
    for row in rows:
        passage = Passage(text[row.start : row.end])
        apis = [Api(mention) for mention in passage.mentions if mention.parts]
        yield _entry(row, setting, Statement(setting.verb or "deprecates", apis, is_implied=True), [])


def _verb_of_table(titles: list[str], setting: Setting) -> Verb | None:
    if stated := outline.VERB_OF.get(outline.topic_of(titles[0])):
        return stated
    if setting.verb and setting.verb != "changes":
        return setting.verb
    if len(titles) > 1 and OLD_COLUMN.search(titles[0]) and NEW_COLUMN.search(titles[1]):
        return "renames"
    return None


def _cells(row: str) -> list[str]:
    return [cell for cell in CELL_BREAK.split(row.strip()) if cell]
