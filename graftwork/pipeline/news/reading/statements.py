"""Reads what one passage says has changed: which APIs go or behave differently, and what replaces them."""

import re
from dataclasses import dataclass, field, replace

from graftwork.pipeline.news.reading import cues
from graftwork.pipeline.news.reading.mentions import MARK, Mention, Passage, Sentence
from graftwork.pipeline.news.reading.phrases import Api, apis_in, qualified
from graftwork.pipeline.news.shapes import Verb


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
    is_reshaped: bool = False
    """It says that a function takes or returns something else."""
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
        self.is_flagged = False
        """The passage calls itself a breaking change."""
        self.is_new_sentence = True
        self.topic = ""
        """The last subject that named code, for "it" to refer to."""

    def read(self) -> Reading:
        for number, sentence in enumerate(self.passage.sentences()):
            if undone := cues.UNDONE.search(sentence.words):
                apis = apis_in(undone["before"] or undone["after"] or "", self.passage)
                self.reading.statements.append(Statement("changes", apis, is_undoing=True))
            elif not cues.DENIED.search(sentence.words):
                self._read_sentence(sentence, is_first=number == 0 and self.is_listed)
        return self.reading

    def _read_sentence(self, sentence: Sentence, is_first: bool) -> None:
        words = self._without_label(sentence.words.rstrip(".:! "))
        if self.reading.is_housekeeping:
            return
        words = self._without_introduction(words)
        self.is_new_sentence = True
        plain = cues.ASIDE.sub("", cues.NAMED_ASIDE.sub(r"\1 such as \2", words))
        statements = list(filter(None, map(self._read_clause, _clauses(plain))))
        if not statements and (implied := self._read_implied(plain, is_first)):
            implied.is_implied = True
            statements.append(implied)
        self._note_replacements(words, statements)

        named = self.passage.named_in(plain)
        excepted = tuple(self.passage.named_in("".join(cues.EXCEPTED.findall(words))))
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
        for found in cues.REPLACEMENT.finditer(words):
            named = self.passage.named_in(found["new"] or found["subject"] or "")
            advised += [mention for mention in named if mention not in changed and _is_code(mention)]
        self.reading.replacements += advised
        for statement in statements:
            statement.replacements = advised

    def _without_label(self, words: str) -> str:
        """Drop "BREAKING:", "**parser:**" and "`ssl`:", but not "Removed:" or a name that a list describes."""
        words, flags = cues.FLAGGED.subn("", cues.REFERENCE.sub("", words))
        self.is_flagged |= bool(flags)
        while found := cues.LABEL.match(words):
            label = found["scope"] or found["label"]
            named = self.passage.named_in(label)
            rest = words[found.end() :]
            if label.count(" ") > 2 or _states_change(f"{label} "):
                break
            if named and self.is_listed and not _states_change(rest) and not named[0].is_module:
                break
            self.reading.is_housekeeping |= bool(cues.HOUSEKEEPING.fullmatch(label))
            self.context += tuple(named)
            self.topic = label
            words = rest
        return words

    def _without_introduction(self, words: str) -> str:
        while (found := cues.INTRODUCTION.match(words)) and not cues.PASSIVE.search(found[0]):
            self.context += tuple(self.passage.named_in(found[0]))
            words = words[found.end() :]
        return words

    def _read_clause(self, clause: str) -> Statement | None:
        active = cues.ACTIVE.search(clause)
        passive = cues.PASSIVE.search(clause)
        if active and not (passive and active.start() == 0 and _is_adjective(active, passive, clause)):
            self.context += tuple(self.passage.named_in(clause[: active.start()]))
            return self._from_object(_verb(active["verb"]), clause[active.end() :])
        if marked := cues.MARKED_AS.match(clause):
            return self._from_object("deprecates", marked["object"])
        if passive and _has_own_subject(clause, passive):
            return self._from_passive(clause, passive)
        if warns := cues.WARNS.search(clause):
            statement = self._from_subject("deprecates", clause[: warns.start()])
            statement.apis = qualified(statement.apis, clause[warns.end() :], self.passage)
            return statement
        return self._read_behaviour(clause)

    def _read_behaviour(self, clause: str) -> Statement | None:
        if lost := self._lost_parts(clause):
            return Statement("removes", lost)
        if changes := cues.CHANGES.match(clause):
            changed = cues.NEW_PLACE.split(clause[changes.end() :])[0]
            statement = self._from_subject("changes", cues.DEFAULT_OF.sub("", changed))
        elif behaves := cues.BEHAVES.search(clause):
            statement = self._from_subject("changes", cues.DEFAULT_OF.sub("", clause[: behaves.start()]))
        else:
            self._subject(clause)
            return None
        statement.is_conditional = bool(re.search(r"\b(?:if|when|unless|where|in case|on Windows)\b", clause))
        statement.is_reshaped = bool(cues.RESHAPED.search(clause))
        statement.is_stricter = self.is_flagged or bool(cues.STRICTER.search(clause))
        return statement

    def _lost_parts(self, clause: str) -> list[Api]:
        """Of "`run` no longer accepts the `delay` argument" and "`Pot` no longer has a `fill` method"."""
        found = cues.LOSES.search(clause)
        if not found:
            return []
        owners = tuple(self.passage.named_in(clause[: found.start()]))
        lost = apis_in(cues.OBJECT_END.split(clause[found.end() :], maxsplit=1)[0], self.passage)
        parts = [api for api in lost if (api.is_keyword if found["input"] else api.noun)]
        return [replace(api, owners=owners) for api in parts if owners and api.whole]

    def _from_passive(self, clause: str, passive: re.Match[str]) -> Statement:
        verb = _verb(passive["verb"] or passive["other"])
        if verb == "removes" and passive["auxiliary"] in ("will", "would", "should"):
            verb = "deprecates"
        subject = clause[: passive.start()]
        if cues.RELATIVE.search(subject) and passive["auxiliary"] in ("was", "were"):
            subject = ""  # it recalls an earlier change
        elif cues.RELATIVE.search(subject):  # "`a` now calls `b`, which is deprecated"
            subject = "".join(re.findall(rf"({MARK})(?: \w+)?{cues.RELATIVE.pattern}", subject))
        statement = self._from_subject(verb, subject)
        statement.is_passive = bool(passive["auxiliary"])
        tail = clause[passive.end() :]
        if cues.LISTED.fullmatch(tail) and not any(api.whole for api in statement.apis):
            statement.apis = apis_in(statement.words + tail, self.passage)
        elif verb in ("removes", "deprecates") or (tail.startswith(" from") and not passive["other"]):
            statement.apis = qualified(statement.apis, cues.TAIL_END.split(tail)[0], self.passage)
        return statement

    def _from_subject(self, verb: Verb, words: str) -> Statement:
        subject = self._subject(words)
        return Statement(verb, apis_in(subject, self.passage), words=subject)

    def _subject(self, words: str) -> str:
        subject = cues.SUBJECT_END.split(f" {words}", maxsplit=1)[0].strip()
        if cues.PRONOUN.fullmatch(subject):
            return self.topic
        if self.is_new_sentence or re.search(MARK, subject):
            self.topic = subject
        self.is_new_sentence = False
        return subject

    def _from_object(self, verb: Verb, words: str) -> Statement:
        changed = cues.OBJECT_END.split(f" {words}", maxsplit=1)[0].strip()
        if cues.PRONOUN.fullmatch(changed):
            changed = self.topic
        elif ":" not in changed and (listed := cues.LISTED.search(words)) and not cues.REPLACEMENT.search(words):
            changed += listed[0]
        if verb in ("renames", "moves", "replaces"):
            changed = cues.NEW_PLACE.split(changed, maxsplit=1)[0]
        self.topic = changed
        if verb != "deprecates" and cues.OWN_USE.match(changed):
            return Statement(verb, [])
        return Statement(verb, apis_in(changed, self.passage), words=changed)

    def _read_implied(self, words: str, is_first: bool) -> Statement | None:
        """A sentence with no verb of change: "`a` → `b`", "Prefer `b` over `a`", or a name in a list of removals."""
        if renaming := cues.RENAMING.match(words):
            self.reading.replacements += self.passage.named_in(renaming["new"])[:1]
            return Statement(self.inherited or "renames", apis_in(renaming["old"], self.passage))
        if self.reading.statements and (included := cues.INCLUDES.match(words)):
            return Statement(self.reading.statements[-1].verb, apis_in(words[included.end() :], self.passage))
        if "of the deprecated" in words and (advised := self._advised_against(words)):
            return Statement("deprecates", advised)
        if self.inherited is None:
            return None
        if self.inherited != "changes" and (advice := cues.ADVICE.search(words)):
            return Statement(self.inherited, self._advised_against(words[advice.start() :]))
        return self._read_listed(words, self.inherited) if is_first else None

    def _read_listed(self, words: str, inherited: Verb) -> Statement | None:
        subject = cues.SUBJECT_END.split(f" {words}", maxsplit=1)[0].strip()
        rest = words[len(subject) :]
        is_sentence = bool(cues.HAS_VERB.match(rest.strip()))
        if cues.REPLACEMENT.match(words) or (is_sentence and inherited != "changes"):
            return None
        verb = "changes" if cues.CONTRASTS.search(self.passage.words) else inherited
        is_reshaped = bool(cues.RESHAPED.search(words))
        return Statement(verb, apis_in(subject, self.passage), words=subject, is_reshaped=is_reshaped)

    def _advised_against(self, words: str) -> list[Api]:
        """Each old name of "Prefer `b` over `a` and `d` over `c`", with the name that is advised for it."""
        apis = []
        for new, old in cues.ADVISED_PAIR.findall(words):
            apis.append(Api(self.passage.named_in(old)[0], replacements=tuple(self.passage.named_in(new))))
        return [api for api in apis if api.mention.parts]


def _is_code(mention: Mention) -> bool:
    """An unmarked word with capitals inside, such as JavaScript, is more often a product's name."""
    is_product = not mention.marked and mention.shown.isalpha() and mention.shown[0].isupper()
    return bool(mention.parts) and not is_product


def _clauses(sentence: str) -> list[str]:
    """Split at "and", "but" and their like only after a verb, since before one they join the names of a list."""
    clauses = []
    start = 0
    for found in cues.CLAUSE_BREAK.finditer(sentence):
        clause = sentence[start : found.start()]
        rest = sentence[found.end() :]
        is_relative = rest.startswith("which ") or " which " in clause or cues.BETWEEN.search(clause)
        has_verbs = cues.HAS_VERB.search(clause) and cues.HAS_VERB.search(rest) and not is_relative
        if found[0] == "; " or has_verbs or (cues.ACTIVE.match(clause) and cues.ACTIVE.match(rest)):
            clauses.append(clause)
            start = found.end()
    return [*clauses, sentence[start:]]


def _states_change(words: str) -> bool:
    return bool(cues.ACTIVE.search(words) or cues.PASSIVE.search(words))


def _has_own_subject(clause: str, passive: re.Match[str]) -> bool:
    """Not so in "`pop` now tells if the key was removed". What only "may" happen is no news either."""
    is_subordinate = cues.SUBORDINATE.search(clause, 1, passive.start())
    is_reported = cues.REPORTED.search(clause, 0, passive.start())
    return not is_subordinate and not is_reported and passive["auxiliary"] != "may"


def _is_adjective(active: re.Match[str], passive: re.Match[str], clause: str) -> bool:
    """In "Deprecated `a` has been removed", the first word describes the subject."""
    between = clause[active.end() : passive.start()]
    return bool(passive["auxiliary"]) and not cues.OBJECT_END.search(f"{between} ")


def _verb(said: str) -> Verb:
    for pattern, verb in cues.VERBS.items():
        if re.search(pattern, said.lower()):
            return verb
    return "removes"
