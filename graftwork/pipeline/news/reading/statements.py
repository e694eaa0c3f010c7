"""Reads what one passage says has changed: which APIs go or behave differently, and what replaces them."""

import re
from dataclasses import dataclass, field, replace

from graftwork.pipeline.news.reading.mentions import MARK, Mention, Passage, Sentence
from graftwork.pipeline.news.reading.phrases import Api, apis_in, qualified
from graftwork.pipeline.news.shapes import Verb

ARROW = r"(?:=>|->|-->|→|⇒|➡️?)"
CUE = re.compile(
    rf"deprecat|remov|renam|replac|\bmov|drop|delet|obsolet|supersed|no longer|\bnow\b|instead|prefer|chang"
    rf"|discourag|not be used|\bgone\b|private|{ARROW}"
)
"""No passage without one of these, in lower case, states a change by itself."""
ADVERBS = (
    r"(?:(?:now|also|all|both|since|\w+ly|soft|hard|be(?:en|ing)?|long|already|marked|documented|as|an?|considered)"
    r"[ -]){0,6}"
)
AUXILIARY = r"(?:is|are|was|were|has|have|had|will|would|may|should|gets?|got)"
PASSIVE = re.compile(
    rf"(?:\b(?P<auxiliary>{AUXILIARY}) {ADVERBS}|(?<={MARK} ){ADVERBS})(?P<verb>"
    r"[Dd]eprecated|[Rr]emoved|renamed|moved|replaced|dropped|deleted|obsoleted?|superseded|discouraged|gone"
    r"|(?:slated|scheduled|planned|marked) for (?:removal|deletion)|pending removal|made private"
    r"|no longer (?:available|supported|exported|exposed|provided|public|needed|necessary|recommended))\b"
    r"|\b(?P<other>no longer exists?|should (?:not|no longer) be used|(?:is|are) now (?:called|named))"
)
ACTIVE = re.compile(
    r"(?i)(?:^(?:the (?=deprecation|removal))?|\bwe(?:'ve|'re| have| are| will)? |\bled to the "
    r"|(?:release|version|\d) (?:has |will )?|\bha(?:s|ve) (?=\w+ed (?:the|its) ))"
    r"(?:(?:also|now|finally|officially|formally|fully|soft|hard)[ -])*"
    r"(?P<verb>deprecat(?:e[sd]?|ing|ions? of)|remov(?:e[sd]?|ing|al of)|drop(?:s|ped)?|delete[sd]?"
    r"|renam(?:e[sd]?|ing)|move[sd]?|replace[sd]?|no longer (?:supports?|exports?|provides?|exposes?|includes?))\b:? "
)
MARKED_AS = re.compile(r"(?i)^mark(?:s|ed)? (?P<object>.+?) (?:as )?deprecated")
WARNS = re.compile(
    r"\b(?:will )?(?:now )?(?:also )?(?:emit|raise|issue|trigger|produce|log|print)s?"
    r" (?:an? )?[Dd]eprecation(?: warning)?"
)
BEHAVES = re.compile(
    r"\b(?:(?:will|is|are|does|do|can) )?(?:no longer|now(?! (?:that|also|all|supports?|accepts?|allows?|takes?"
    r"|has|have|be|works?|correctly|properly|includes?|provides?|implements?|available|supported|exposes?|handles?"
    r"|faster)\b)) \w+"
    r"|\b(?:ha(?:s|ve)(?: been)?|was|were|will be) changed|\bchanged (?:from|to)\b|\bwill change\b"
)
STRICTER = re.compile(
    r"no longer (?:accept|support|allow|return|take)|now (?:reject|rais|throw|panic|requir|default|fail|return)"
    r"|\bdefault\b.*\bchange|[Cc]hange.*\bdefault\b"
)
CHANGES = re.compile(r"(?i)^change[sd]? (?!to |in )")
DEFAULT_OF = re.compile(r"(?i)^(?:the )?(?:default(?: value)?|return (?:type|value)|behaviou?r|signature) (?:of|for) ")
RENAMING = re.compile(rf"^(?P<old>.{{1,200}}?) ?{ARROW} ?(?P<new>.+)")
INCLUDES = re.compile(r"(?:This includes|These (?:are|include)):? ")
ADVICE = re.compile(r"(?i)\b(?:use|prefer|call|import)\b.{1,300}? (?:instead of|over|rather than|in place of) ")
ADVISED_PAIR = re.compile(
    rf"({MARK})[a-z ]{{0,40}} (?:instead of|over|rather than|in place of) (?:the )?(?:deprecated )?({MARK})"
)
REPLACEMENT = re.compile(
    r"(?i)\b(?:in (?:favou?r|lieu) of|in preference (?:for|to)|(?:replaced?|superseded)\b[^;]{0,60}? (?:by|with)"
    r"|(?:renamed?|moved?)\b[^;]{0,60}? to|(?:migrat|switch|chang)\w* to|(?<!the )(?<!to )use(?! of)|prefer"
    r"|(?:to|by|consider|recommend) (?:use|using)|alias (?:of|for)|now (?:called|named)"
    r"|(?:replacement|alternative) is|import (?:it|them) (?:directly )?from)\b"
    r"(?P<new>[^;]*?)(?=\b(?:instead|over|rather than|which|because|since|when|if|as|to)\b|[;)]|$)"
    r"|(?:^|(?<=[;,]))(?P<subject>[^;,]{0,200}) (?:should|can|must|may) be used"
)
OBJECT_END = re.compile(
    r"(?i),? (?:in (?:favou?r|lieu) of|which|that|because|since|(?<!well )(?<!such )as(?! well)|so|due to"
    r"|instead|but|now that|used|use|and (?:(?:will|add|use|replac|mov|mak)\w*|you|we|it)|deprecated (?:in|since))\b"
    r"|, (?!(?:and|or|the|as well)\b)[a-z]| [-–—]+ "
)
SUBJECT_END = re.compile(
    rf"(?i),? (?:{AUXILIARY}|which|that|can|does|do|did|still|now|no longer|used to|exists?|remains?"
    r"|deprecated (?:in|since))\b|, (?!(?:and|or|the|as well)\b)[a-z]| [-–—]+ |: | in favou?r of"
)
TAIL_END = re.compile(
    r"[,;:]|\b(?:and|but|as|because|since|due|in favou?r|in lieu|in preference|so|which|use|to)\b| [-–—]+ "
)
CLAUSE_BREAK = re.compile(r"; |,? (?:and|but|so|while|whereas|because|as(?! well| of)|since|therefore) |, (?=which )")
HAS_VERB = re.compile(rf"\b(?:{AUXILIARY}|exists?|remains?|now|no longer)\b")
INTRODUCTION = re.compile(
    r"(?i)^(?:(?:in|within|on|for|as|due|since|starting|beginning|from|with|after|because|to|however|also|additionally"
    r"|finally|similarly|furthermore|therefore|consequently|now|likewise|accordingly)\b[^,]{0,120}, |note that )"
)
LABEL = re.compile(r"^[*_ ]{0,4}(?:\((?P<scope>[\w ,/-]+)\)[*_]?:?|(?P<label>[^:,.]{1,40}?)[*_]*:[*_]*) (?=\S)")
REFERENCE = re.compile(r"(?i)^(?:(?:pull request|issue|pr|bug|bpo|gh)[ -]?#?|#)\d+:? ")
HOUSEKEEPING = re.compile(
    r"(?i)(?:\w+\()?(?:internal|ci|docs?|tests?|build|deps|examples?|readme|lint|style|perf|benchmarks?)(?:\(.*)?\)?"
)
EXCEPTED = re.compile(r"\b(?:except|apart from|other than|but not|with the exception of)\b.*")
PRONOUN = re.compile(
    r"(?i)(?:|it|they|both|these|th(?:is|e|ese) (?:function|method|class|module|package|propert|attribute|api)\w*)"
)
ASIDE = re.compile(r" ?\([^()]*\)")
NAMED_ASIDE = re.compile(rf"^([\w -]{{1,80}}) \(({MARK}(?:,? (?:and |or )?{MARK})*)\)")
"""A feature in plain words, and then its names: "JWS support (`Signer`, `TimedSigner`)"."""
DENIED = re.compile(
    r"(?i)\b(?:not|never|n't|no longer) (?:be |been |yet )*(?:deprecated|removed)|un-?deprecat|\brevert"
)
UNDONE = re.compile(r"(?i)^(?P<before>.{1,200}) (?:is|are) no longer deprecated|\bun-?deprecated? (?P<after>[^.;]*)")
VERBS: dict[str, Verb] = {
    r"deprecat|obsolet|supersed|discourag|removal$|deletion|needed|necessary|recommended|be used": "deprecates",
    r"renam|called|named": "renames",
    r"^mov": "moves",
    r"replac": "replaces",
}
OWN_USE = re.compile(r"(?:the |all )?(?:uses?|usages?|calls?|references?|mentions?) (?:of|to) ")
SUBORDINATE = re.compile(r"\b(?:now|no longer|returns?|raises?)\b.* (?:if|when|whether|once|after|unless) ")
RELATIVE = re.compile(r",? (?:which|that) $")
LISTED = re.compile(rf": {MARK}(?:,? (?:and |or )?{MARK})*$")
NEW_PLACE = re.compile(r" (?:to|into|with|by) ")


@dataclass
class Statement:
    verb: Verb
    apis: list[Api]
    start: int = 0
    end: int = 0
    """Of its sentence, within the passage."""
    words: str = ""
    """The phrase that says what changed. Where it names no code, its plain words may."""
    is_conditional: bool = False
    is_undoing: bool = False
    """It takes back a deprecation."""
    is_implied: bool = False
    """Its verb is that of its heading or its list."""
    is_stricter: bool = False
    """It says that something is now refused, or that a default or a result is another."""
    is_passive: bool = False
    """It says that the API "is deprecated", and not that the writer "removed" it, perhaps from code of their own."""
    replacements: list[Mention] = field(default_factory=list)
    """Those that its own sentence names."""
    literals: list[Mention] = field(default_factory=list)
    """Code in the sentence that is no name, such as a mode or a value that the change depends on."""


@dataclass
class Reading:
    statements: list[Statement] = field(default_factory=list)
    replacements: list[Mention] = field(default_factory=list)
    is_housekeeping: bool = False
    """It is labelled as a change to the package's own tests, docs or build."""


def read(passage: Passage, inherited: Verb | None = None, is_listed: bool = False) -> Reading:
    """`inherited` is what a heading or a list's introduction says of all below it. A listed name needs no verb."""
    return _Reader(passage, inherited, is_listed and inherited is not None).read()


class _Reader:
    def __init__(self, passage: Passage, inherited: Verb | None, is_listed: bool) -> None:
        self.passage = passage
        self.inherited = inherited
        self.is_listed = is_listed
        self.reading = Reading()
        self.context: tuple[Mention, ...] = ()
        self.is_new_sentence = True
        self.topic = ""
        """The last subject that named code, for "it" to refer to."""

    def read(self) -> Reading:
        for number, sentence in enumerate(self.passage.sentences()):
            if undone := UNDONE.search(sentence.words):
                apis = apis_in(undone["before"] or undone["after"] or "", self.passage)
                self.reading.statements.append(Statement("changes", apis, is_undoing=True))
            elif not DENIED.search(sentence.words):
                self._read_sentence(sentence, is_first=number == 0 and self.is_listed)
        return self.reading

    def _read_sentence(self, sentence: Sentence, is_first: bool) -> None:
        words = self._without_label(sentence.words.rstrip(".:! "))
        if self.reading.is_housekeeping:
            return
        words = self._without_introduction(words)
        self.is_new_sentence = True
        plain = ASIDE.sub("", NAMED_ASIDE.sub(r"\1 such as \2", words))
        statements = list(filter(None, map(self._read_clause, _clauses(plain))))
        if not statements and (implied := self._read_implied(plain, is_first)):
            implied.is_implied = True
            statements.append(implied)
        self._note_replacements(words, statements)

        named = self.passage.named_in(plain)
        excepted = tuple(self.passage.named_in("".join(EXCEPTED.findall(words))))
        for statement in statements:
            statement.start = sentence.start
            statement.end = sentence.end
            statement.apis = [self._placed(api, excepted) for api in statement.apis]
            statement.literals = [mention for mention in named if not mention.parts]
        self.reading.statements += statements
        self.context += tuple(mention for mention in named if mention.is_module)

    def _placed(self, api: Api, excepted: tuple[Mention, ...]) -> Api:
        return replace(api, context=api.context + self.context, excepted=excepted)

    def _note_replacements(self, words: str, statements: list[Statement]) -> None:
        changed = [api.mention for statement in statements for api in statement.apis]
        advised: list[Mention] = []
        for found in REPLACEMENT.finditer(words):
            named = self.passage.named_in(found["new"] or found["subject"] or "")
            advised += [mention for mention in named if mention.parts and mention not in changed]
        self.reading.replacements += advised
        for statement in statements:
            statement.replacements = advised

    def _without_label(self, words: str) -> str:
        """Drop "BREAKING:", "**parser:**" and "`ssl`:", but not "Removed:" or a name that a list describes."""
        words = REFERENCE.sub("", words)
        while found := LABEL.match(words):
            label = found["scope"] or found["label"]
            named = self.passage.named_in(label)
            rest = words[found.end() :]
            if label.count(" ") > 2 or _states_change(f"{label} "):
                break
            if named and self.is_listed and not _states_change(rest) and not named[0].is_module:
                break
            self.reading.is_housekeeping |= bool(HOUSEKEEPING.fullmatch(label))
            self.context += tuple(named)
            self.topic = label
            words = rest
        return words

    def _without_introduction(self, words: str) -> str:
        while (found := INTRODUCTION.match(words)) and not PASSIVE.search(found[0]):
            self.context += tuple(self.passage.named_in(found[0]))
            words = words[found.end() :]
        return words

    def _read_clause(self, clause: str) -> Statement | None:
        active = ACTIVE.search(clause)
        passive = PASSIVE.search(clause)
        if active and not (passive and active.start() == 0 and _is_adjective(active, passive, clause)):
            self.context += tuple(self.passage.named_in(clause[: active.start()]))
            return self._from_object(_verb(active["verb"]), clause[active.end() :])
        if marked := MARKED_AS.match(clause):
            return self._from_object("deprecates", marked["object"])
        if passive and _has_own_subject(clause, passive):
            return self._from_passive(clause, passive)
        if warns := WARNS.search(clause):
            statement = self._from_subject("deprecates", clause[: warns.start()])
            statement.apis = qualified(statement.apis, clause[warns.end() :], self.passage)
            return statement
        return self._read_behaviour(clause)

    def _read_behaviour(self, clause: str) -> Statement | None:
        if changes := CHANGES.match(clause):
            changed = NEW_PLACE.split(clause[changes.end() :])[0]
            statement = self._from_subject("changes", DEFAULT_OF.sub("", changed))
        elif behaves := BEHAVES.search(clause):
            statement = self._from_subject("changes", DEFAULT_OF.sub("", clause[: behaves.start()]))
        else:
            self._subject(clause)
            return None
        statement.is_conditional = bool(re.search(r"\b(?:if|when|unless|where|in case|on Windows)\b", clause))
        statement.is_stricter = bool(STRICTER.search(clause))
        return statement

    def _from_passive(self, clause: str, passive: re.Match[str]) -> Statement:
        verb = _verb(passive["verb"] or passive["other"])
        if verb == "removes" and passive["auxiliary"] in ("will", "would", "should"):
            verb = "deprecates"
        subject = clause[: passive.start()]
        if RELATIVE.search(subject) and passive["auxiliary"] in ("was", "were"):
            subject = ""  # it recalls an earlier change
        elif RELATIVE.search(subject):  # "`a` now calls `b`, which is deprecated"
            subject = "".join(re.findall(rf"({MARK})(?: \w+)?{RELATIVE.pattern}", subject))
        statement = self._from_subject(verb, subject)
        statement.is_passive = bool(passive["auxiliary"])
        tail = clause[passive.end() :]
        if LISTED.fullmatch(tail) and not any(api.whole for api in statement.apis):
            statement.apis = apis_in(statement.words + tail, self.passage)
        elif verb in ("removes", "deprecates") or tail.startswith(" from"):
            statement.apis = qualified(statement.apis, TAIL_END.split(tail)[0], self.passage)
        return statement

    def _from_subject(self, verb: Verb, words: str) -> Statement:
        subject = self._subject(words)
        return Statement(verb, apis_in(subject, self.passage), words=subject)

    def _subject(self, words: str) -> str:
        subject = SUBJECT_END.split(f" {words}", maxsplit=1)[0].strip()
        if PRONOUN.fullmatch(subject):
            return self.topic
        if self.is_new_sentence or re.search(MARK, subject):
            self.topic = subject
        self.is_new_sentence = False
        return subject

    def _from_object(self, verb: Verb, words: str) -> Statement:
        changed = OBJECT_END.split(f" {words}", maxsplit=1)[0].strip()
        if PRONOUN.fullmatch(changed):
            changed = self.topic
        elif ":" not in changed and (listed := LISTED.search(words)) and not REPLACEMENT.search(words):
            changed += listed[0]
        if verb in ("renames", "moves", "replaces"):
            changed = NEW_PLACE.split(changed, maxsplit=1)[0]
        self.topic = changed
        if verb != "deprecates" and OWN_USE.match(changed):
            return Statement(verb, [])
        return Statement(verb, apis_in(changed, self.passage), words=changed)

    def _read_implied(self, words: str, is_first: bool) -> Statement | None:
        """A sentence with no verb of change: "`a` → `b`", "Prefer `b` over `a`", or a name in a list of removals."""
        if renaming := RENAMING.match(words):
            self.reading.replacements += self.passage.named_in(renaming["new"])[:1]
            return Statement(self.inherited or "renames", apis_in(renaming["old"], self.passage))
        if self.reading.statements and (included := INCLUDES.match(words)):
            return Statement(self.reading.statements[-1].verb, apis_in(words[included.end() :], self.passage))
        if "of the deprecated" in words and (advised := self._advised_against(words)):
            return Statement("deprecates", advised)
        if self.inherited is None:
            return None
        if self.inherited != "changes" and (advice := ADVICE.search(words)):
            return Statement(self.inherited, self._advised_against(words[advice.start() :]))
        if not is_first:
            return None
        subject = SUBJECT_END.split(f" {words}", maxsplit=1)[0].strip()
        rest = words[len(subject) :]
        is_sentence = bool(HAS_VERB.match(rest.strip()))
        if REPLACEMENT.match(words) or (is_sentence and self.inherited != "changes"):
            return None
        return Statement(self.inherited, apis_in(subject, self.passage), words=subject)

    def _advised_against(self, words: str) -> list[Api]:
        """Each old name of "Prefer `b` over `a` and `d` over `c`", with the name that is advised for it."""
        apis = []
        for new, old in ADVISED_PAIR.findall(words):
            apis.append(Api(self.passage.named_in(old)[0], replacements=tuple(self.passage.named_in(new))))
        return [api for api in apis if api.mention.parts]


def _clauses(sentence: str) -> list[str]:
    """Split at "and", "but" and their like only after a verb, since before one they join the names of a list."""
    clauses = []
    start = 0
    for found in CLAUSE_BREAK.finditer(sentence):
        clause = sentence[start : found.start()]
        rest = sentence[found.end() :]
        is_relative = rest.startswith("which ") or " which " in clause
        has_verbs = HAS_VERB.search(clause) and HAS_VERB.search(rest) and not is_relative
        if found[0] == "; " or has_verbs or (ACTIVE.match(clause) and ACTIVE.match(rest)):
            clauses.append(clause)
            start = found.end()
    return [*clauses, sentence[start:]]


def _states_change(words: str) -> bool:
    return bool(ACTIVE.search(words) or PASSIVE.search(words))


def _has_own_subject(clause: str, passive: re.Match[str]) -> bool:
    """Not so in "`pop` now tells if the key was removed". What only "may" happen is no news either."""
    is_subordinate = SUBORDINATE.search(clause, 1, passive.start())
    return not is_subordinate and passive["auxiliary"] != "may"


def _is_adjective(active: re.Match[str], passive: re.Match[str], clause: str) -> bool:
    """In "Deprecated `a` has been removed", the first word describes the subject."""
    between = clause[active.end() : passive.start()]
    return bool(passive["auxiliary"]) and not OBJECT_END.search(f"{between} ")


def _verb(said: str) -> Verb:
    for pattern, verb in VERBS.items():
        if re.search(pattern, said.lower()):
            return verb
    return "removes"
