"""Reads a noun phrase: which mentions it is about, whose they are, and whether it means all of each or some use of it.

the `timeout` parameter of `get`      the keyword `timeout`, owned by `get`
`Retry` options `total` and `read`    two keywords, owned by `Retry`
calling `exit()` with a string        `exit`, but only in part
"""

import re
from dataclasses import dataclass, replace
from itertools import product, takewhile

from graftwork.pipeline.news.reading.mentions import MARK, Mention, Passage

TOKEN = re.compile(rf"{MARK}|'s\b|[\w.-]*\w|[,/&]")
IS_MARK = re.compile(MARK).fullmatch
OPENER = re.compile(
    r"(?i)^(?:(?:the|all|direct|any) )*(?:support for|(?:use|usage) of|using|calling|calls to|accessing"
    r"|importing(?: from)?) "
)
EXAMPLES = re.compile(rf"(?:\b(?:like|such as|including|namely|called|named)|:) (?=(?:the )?{MARK})")
NEXT_PHRASE = re.compile(r"(?:,? (?:and|or|as well as|along with)|,) (?=(?:the|its|their) )")
REEXPORT = re.compile(r"\b(?:import|re-?export)s? of (?P<names>.{1,200}?) (?:in|from) (?P<modules>.+)")
PASSING = re.compile(r"(?i)(?:passing|setting|specifying|providing|supplying)$")
JOINERS = frozenset([",", "/", "&", "and", "or"])
ENDS = frozenset([",", "and", "or"])
"""Of the words that belong to the last name: "`from_ymd` and other constructors"."""
OWNING = frozenset(["of", "in", "from", "on", "to", "for", "within", "under", "inside"])
CONDITIONS = frozenset(["with", "without", "when", "if", "using", "unless", "where", "via", "by", "outside", "after"])
PREPOSITIONS = OWNING | CONDITIONS | {"as", "at", "since", "into", "between", "than"}
HARMLESS = re.compile(
    r"(?:for|in|on|from|to) (?:removal|good|now|a (?:long|while)|some time|several|many|years|security|consistency)"
)
WHOLE_PACKAGE = re.compile(r"\b(?:APIs?|public|top.level|namespace|library|package|module|crate|core|class|[A-Z]\w+)\b")
ADJECTIVES_IN_ING = frozenset(["following", "remaining", "corresponding", "existing", "long-standing", "confusing"])
KEYWORD_NOUNS = re.compile(r"(?:param|parameter|arg|argument|kwarg|keyword|keyword-argument|option|prop)s?")
MODULE_NOUNS = re.compile(r"(?:sub-?)?(?:module|package|namespace|crate)s?|library|libraries")
NOUNS = re.compile(
    r"(?:function|method|classmethod|attribute|field|member|constant|variable|decorator|annotation|macro|trait|struct"
    r"|enum|variant|type|exception|error|constructor|helper|hook|component|object|setting|key|flag|export|import|api"
    r"|getter|setter|accessor|global|shortcut|wrapper|mixin|middleware|signal|fixture|name|symbol|model|builder"
    r"|backend|adapter|handler|provider|validator|widget|filter|instance)s?"
    r"|(?:sub)?class(?:es)?|alias(?:es)?|propert(?:y|ies)|utilit(?:y|ies)"
)
FREE_FUNCTION = "function that is no method"
LONE_NOUNS = frozenset(["interface", "interfaces", "support", "itself", "entirely", "completely", "too", "both"])
"""They may follow a name directly, and leave it whole."""
FORM_WORDS = frozenset(["signature", "signatures", "overload", "overloads", "form", "syntax", "default", "value"])
OTHER_ACTS = re.compile(
    r"(?:add|allow|ensure|fix|make|use|improve|update|introduce|enable|document|avoid|see)(?:e?[sd])?"
)
"""An entry that opens with one of these does something else to the name than its heading says."""


@dataclass(frozen=True, slots=True)
class Api:
    """Something that a text says has changed."""

    mention: Mention
    owners: tuple[Mention, ...] = ()
    """The sentence puts it in one of these."""
    context: tuple[Mention, ...] = ()
    """Modules and classes that are named near it, nearest first."""
    noun: str = ""
    """What the text calls it: method, setting, constructor."""
    whole: bool = True
    """Every use is concerned, and not just one with certain arguments or in certain circumstances."""
    replacements: tuple[Mention, ...] = ()
    excepted: tuple[Mention, ...] = ()
    """Members that stay, though their module or class goes."""

    @property
    def member(self) -> str:
        return self.mention.parts[-1]

    @property
    def qualifier(self) -> tuple[str, ...]:
        return self.mention.parts[:-1]

    @property
    def keeps_its_name(self) -> bool:
        """Whether it is replaced by something of the same name elsewhere."""
        return any(new.parts[-1:] == (self.member,) for new in self.replacements)

    @property
    def is_callable(self) -> bool:
        return self.mention.arguments is not None or self.noun.startswith(("function", "method", "constructor"))

    @property
    def is_keyword(self) -> bool:
        return self.mention.is_keyword or bool(KEYWORD_NOUNS.fullmatch(self.noun))

    @property
    def is_module(self) -> bool:
        return self.mention.is_module or bool(MODULE_NOUNS.fullmatch(self.noun))


def apis_in(words: str, passage: Passage) -> list[Api]:
    """What the noun phrase `words` of the passage is about."""
    if found := REEXPORT.search(words):
        return _reexports(passage.named_in(found["names"]), passage.named_in(found["modules"]))
    before, *examples = EXAMPLES.split(words, maxsplit=1)
    if examples:
        context = tuple(passage.named_in(before))
        listed = [replace(api, context=context + api.context) for api in apis_in(examples[0], passage)]
        return [api for api in _coordinated(before, passage) if api.whole] + listed
    return _coordinated(words, passage)


def qualified(apis: list[Api], tail: str, passage: Passage) -> list[Api]:
    """Apply what follows a phrase or its verb: "from `Field`" names an owner, "when it is empty" a condition."""
    tokens = TOKEN.findall(tail)
    if not tokens or HARMLESS.match(tail.strip()):
        return apis
    owners = tuple(passage.named_in("".join(takewhile(lambda token: token not in CONDITIONS, tokens))))
    if tokens[0] not in OWNING or not any(owner.parts for owner in owners):
        owners = ()
    is_elsewhere = tokens[0] == "from" and not WHOLE_PACKAGE.search(tail)  # "from the list of reserved words"
    is_limited = not owners and (tokens[0] in ("for", "on", "as") or is_elsewhere)
    is_conditional = is_limited or bool(CONDITIONS.intersection(tokens))
    return [replace(api, owners=api.owners or owners, whole=api.whole and not is_conditional) for api in apis]


def is_noun(word: str) -> bool:
    word = word.lower()
    return bool(NOUNS.fullmatch(word) or KEYWORD_NOUNS.fullmatch(word) or MODULE_NOUNS.fullmatch(word))


def _reexports(names: list[Mention], modules: list[Mention]) -> list[Api]:
    """Only the name in that module goes, and the original is its replacement."""
    apis = []
    for name, module in product(names, modules):
        if name.parts and module.parts:
            mention = Mention(f"{module.shown}.{name.parts[-1]}", (*module.parts, name.parts[-1]))
            apis.append(Api(mention, replacements=(name,) if len(name.parts) > 1 else ()))
    return apis


def _coordinated(words: str, passage: Passage) -> list[Api]:
    """After "the gap between", what follows "and" is no further subject."""
    apis: list[Api] = []
    is_inside = False
    for phrase in NEXT_PHRASE.split(words):
        bare = OPENER.sub("", phrase.strip())
        found = _single(bare, passage)
        apis += [replace(api, whole=False) for api in found] if is_inside else found
        is_inside |= bool(found) and not any(api.whole for api in found) and not PREPOSITIONS.isdisjoint(bare.split())
    return [api for api in apis if api.mention.parts]


def _single(words: str, passage: Passage) -> list[Api]:
    tokens = _without_description(TOKEN.findall(words))
    front = list(takewhile(lambda token: token.lower() not in PREPOSITIONS, tokens))
    tail = " ".join(tokens[len(front) :])
    if front and front[-1] in ("alias", "aliases") and tail.startswith(("of ", "for ")):
        tail = ""  # what they stand for does not own them
    apis = []
    for group in _groups(front):
        apis += _heads(group, passage)
    if not apis:
        return [Api(mention, whole=False) for mention in passage.named_in(tail)]
    return qualified(apis, tail, passage)


def _without_description(tokens: list[str]) -> list[str]:
    """Of "the `x` decorator enabling coroutines", the words up to "decorator"."""
    for place in range(2, len(tokens) - 1):
        if tokens[place].endswith("ing") and is_noun(tokens[place - 1]) and IS_MARK(tokens[place - 2]):
            return tokens[:place]
    return tokens


def _groups(tokens: list[str]) -> list[list[str]]:
    """Split "`A` variable, `b` key and `c` property" where a name follows a noun and a joiner."""
    groups: list[list[str]] = [[]]
    is_closed = False
    for token in tokens:
        if is_closed and token in JOINERS:
            groups.append([])
        is_closed = is_noun(token) and any(map(IS_MARK, groups[-1]))
        groups[-1].append(token)
    return groups


def _heads(tokens: list[str], passage: Passage) -> list[Api]:
    """The last run of names is what the phrase is about. Names before it say whose they are."""
    places = [place for place, token in enumerate(tokens) if IS_MARK(token)]
    if not places:
        return []
    first = _start_of_last_run(tokens, places)
    before = [token.lower() for token in tokens[:first]]
    after = [token.lower() for token in takewhile(lambda token: token not in ENDS, tokens[places[-1] + 1 :])]
    heads = passage.named_in("".join(tokens[first:]))
    owners = tuple(passage.named_in("".join(before)))
    noun = _noun(before, after, has_owner=bool(owners))
    is_passed = any(map(PASSING.match, before)) and len(before) <= 2
    whole = _leaves_whole(after, heads) and (is_passed or not _is_narrowed(before))
    if is_passed:
        noun = "argument"

    apis = []
    sibling: tuple[Mention, ...] = ()
    for head in heads:
        apis.append(Api(head, owners, sibling, noun, whole))
        if len(head.parts) > 1:  # "`os.path.isdir`, `isfile` and `islink`"
            sibling = (Mention(head.shown, head.parts[:-1]),)
    return apis


def _start_of_last_run(tokens: list[str], places: list[int]) -> int:
    first = places[-1]
    for place in reversed(places[:-1]):
        between = tokens[place + 1 : first]
        if not between or not JOINERS.issuperset(between):
            break
        first = place
    return first


def _noun(before: list[str], after: list[str], has_owner: bool) -> str:
    if "free" in before + after:
        return FREE_FUNCTION
    nouns = [word for word in after if is_noun(word)]
    if keyword_nouns := [word for word in nouns if KEYWORD_NOUNS.fullmatch(word)]:
        return keyword_nouns[0]
    if nouns:
        return nouns[-1]
    if before and is_noun(before[-1]) and not (has_owner and MODULE_NOUNS.fullmatch(before[-1])):
        return before[-1]
    return ""


def _leaves_whole(after: list[str], heads: list[Mention]) -> bool:
    """In "the `ssl` functions" and "`env` string coercion" the name only says where something else belongs."""
    if not after or LONE_NOUNS.issuperset(after):
        return True
    last = after[-1]
    if after[0] == "'s" or not (is_noun(last) or heads[-1].shown.lower().endswith(last)):
        return False
    is_plural = last.endswith("s") and last not in ("class", "subclass", "alias")
    return not is_plural or len(heads) > 1 or heads[0].arguments is not None or bool(KEYWORD_NOUNS.fullmatch(last))


def _is_narrowed(before: list[str]) -> bool:
    """By a word such as "signature", or by a verb: "chaining `property`"."""
    if before and OTHER_ACTS.fullmatch(before[0]):
        return True
    gerunds = [word for word in before if word.endswith("ing") and word not in ADJECTIVES_IN_ING and not is_noun(word)]
    return bool(gerunds) or not FORM_WORDS.isdisjoint(before) or "new" in before
