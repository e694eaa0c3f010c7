"""Finds the entries of a text that remove, deprecate or change an API. It knows nothing of the project."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from graftwork.pipeline.news.reading import cues, outline, statements
from graftwork.pipeline.news.reading.mentions import Mention, Passage
from graftwork.pipeline.news.reading.outline import Setting
from graftwork.pipeline.news.reading.phrases import Api, apis_in
from graftwork.pipeline.news.reading.statements import Statement
from graftwork.pipeline.news.shapes import Verb
from graftwork.text.blocks import Block

LONGEST_QUOTE = 1200
LONGEST_BLOCK = 20_000
REVOKED = re.compile(r"(?i)deprecation (?:\w+ ){0,2}revoked")
C_INTERFACE = re.compile(r"\bC[- ]API\b")
CONTENTS_LINK = re.compile(r"\[.{1,200}\]\(#[^)]*\)")
CELL_BREAK = re.compile(r"\s*\|\s*|\s{2,}")
PLAIN_NAME = re.compile(r"[A-Za-z_][\w.]*(?:\(\))?")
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
    is_row: bool = False

    @property
    def verb(self) -> Verb:
        return self.said.verb


def entries_in(text: str, blocks: Sequence[Block]) -> list[Entry]:
    entries = []
    for _, section in groupby(blocks, lambda block: block.section_start):
        prose = [block for block in section if _is_prose(text, block)]
        if prose and not _is_void(text, prose):
            entries += _in_section(text, prose)
    return _without_undone(entries)


def _without_undone(entries: list[Entry]) -> list[Entry]:
    """A changelog has its newest release on top, so "no longer deprecated" undoes what stands below it."""
    kept = []
    restored: set[str] = set()
    for entry in entries:
        if entry.said.is_undoing:
            restored.update(api.member for api in entry.apis)
        elif restored and entry.verb == "deprecates":
            kept.append(replace(entry, apis=tuple(api for api in entry.apis if api.member not in restored)))
        else:
            kept.append(entry)
    return kept


def _is_prose(text: str, block: Block) -> bool:
    return block.kind != "code" and not CONTENTS_LINK.fullmatch(text, block.start, block.end)


def _is_void(text: str, section: list[Block]) -> bool:
    """A revoked deprecation is none, and the names of a C interface are not those of the language above it."""
    is_for_c = any(C_INTERFACE.search(heading) for heading in section[0].headings)
    return is_for_c or bool(REVOKED.search(text, section[0].start, section[-1].end))


def _in_section(text: str, blocks: list[Block]) -> list[Entry]:
    entries: list[Entry] = []
    advised: list[Mention] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        setting = outline.setting_of(block)
        words = text[block.start : min(block.end, block.start + LONGEST_BLOCK)]
        if block.kind == "row":
            entries += _in_row(text, block, setting)
        elif setting.is_advice and not cues.CUE.search(words.lower()):
            advised += Passage(words).mentions[:1]
        elif setting.verb or cues.CUE.search(words.lower()):
            passage = Passage(words)
            is_label = _is_label(words, passage, following)
            reading = statements.read(passage, setting.verb, is_listed=block.kind == "entry" and not is_label)
            entries += [_entry(block, setting, said, reading.replacements) for said in reading.statements]
            advised += reading.replacements
    return _with_heading(text, blocks, entries, advised)


def _is_label(words: str, passage: Passage, following: Block | None) -> bool:
    """An entry that only says whose the names below it are."""
    has_entries = following is not None and following.kind == "entry" and following.lead_in[:80] == words[:80]
    return has_entries and (words.endswith(":") or len(passage.words) == 1)


def _entry(block: Block, setting: Setting, said: Statement, replacements: list[Mention]) -> Entry:
    apis = []
    for api, replacing in zip(said.apis, _paired(said.apis, said.replacements or replacements), strict=True):
        placed = replace(api, context=api.context + setting.context, replacements=api.replacements or replacing)
        if said.verb == setting.verb and block.kind != "paragraph":
            placed = replace(placed, owners=api.owners or setting.owners, noun=api.noun or setting.noun)
        apis.append(placed)
    start = block.start
    end = block.end
    if end - start > LONGEST_QUOTE and said.end:
        start = block.start + said.start
        end = block.start + said.end
    introduction = outline.introduction_of(block)
    if not said.is_implied or introduction.count(" ") < 4:
        introduction = ""
    return Entry(start, end, start, tuple(apis), block.headings, setting.topic, said, introduction, block.kind == "row")


def _paired(apis: list[Api], replacements: list[Mention]) -> list[tuple[Mention, ...]]:
    """Two lists of the same length are read side by side."""
    named = [mention for mention in dict.fromkeys(replacements) if mention.parts]
    if len(named) == len(apis):
        return [(mention,) for mention in named]
    return [tuple(named)] * len(apis)


def _with_heading(text: str, blocks: list[Block], entries: list[Entry], advised: list[Mention]) -> list[Entry]:
    """A heading that names an API makes its section one story, whose parts complete each other."""
    first = blocks[0]
    passage = outline.heading_passage(first.headings[-1] if first.headings else "")
    if not passage.mentions:
        return entries
    stated = _in_heading(text, blocks, passage)
    narrowed = _members([entry for entry in stated if entry.verb != "changes"], whole=False)
    if any(map(_states_going, stated)):
        story = [replace(entry, group=first.section_start) for entry in _unrepeated(stated, entries) + entries]
        return [_completed(entry, narrowed, advised) for entry in story]

    # The heading is only a name, under one such as "Deprecated". It may as well be the module of what is listed.
    going = [entry for entry in entries if entry.verb != "changes"]
    if _members(going, whole=True) or first.kind == "entry":
        stated = []
    is_one_story = len({entry.group for entry in entries}) <= 2
    story = _unrepeated(stated, entries) + entries
    return [_completed(entry, narrowed, advised if is_one_story else []) for entry in story]


def _in_heading(text: str, blocks: list[Block], passage: Passage) -> list[Entry]:
    setting = outline.under_headings(blocks[0].headings[:-1])
    inherited = setting.verb if setting.verb != "changes" else None
    reading = statements.read(passage, inherited, is_listed=True)
    heading = _heading_block(text, blocks, passage.mentions[0].shown)
    return [_entry(heading, setting, said, reading.replacements) for said in reading.statements]


def _states_going(entry: Entry) -> bool:
    return bool(entry.apis) and entry.verb != "changes" and not entry.said.is_implied


def _members(entries: list[Entry], whole: bool) -> set[str]:
    return {api.member for entry in entries for api in entry.apis if api.whole == whole}


def _unrepeated(stated: list[Entry], entries: list[Entry]) -> list[Entry]:
    """The text below a heading is more exact, so it is preferred where it says the same of an API."""
    in_part = _members([entry for entry in entries if entry.verb != "changes"], whole=False)
    kept = []
    for heading in stated:
        repeated = in_part | _members([entry for entry in entries if entry.verb == heading.verb], whole=True)
        kept.append(replace(heading, apis=tuple(api for api in heading.apis if api.member not in repeated)))
    return kept


def _completed(entry: Entry, narrowed: set[str], advised: list[Mention]) -> Entry:
    """With the limits that the heading sets, and the replacements that the rest of the section names."""
    apis = []
    for api in entry.apis:
        others = tuple(new for new in advised if new.parts and new != api.mention and entry.verb != "changes")
        whole = api.whole and api.member not in narrowed
        apis.append(replace(api, whole=whole, replacements=api.replacements or others))
    return replace(entry, apis=tuple(apis))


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
    is_continuation = len(cells) == 1 < len(titles)
    if not is_continuation and (verb := _verb_of_table(titles, setting)):
        name = cells[0].replace("\\", "")
        old = Passage(f"`{name}`" if PLAIN_NAME.fullmatch(name) else cells[0])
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
