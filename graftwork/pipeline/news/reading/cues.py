"""The words by which release notes state a change. Each pattern runs over a sentence with a mark for each mention."""

import re

from graftwork.pipeline.news.reading.mentions import MARK
from graftwork.pipeline.news.shapes import Verb

ARROW = r"(?:=>|->|-->|→|⇒|➡️?)"
CUE = re.compile(
    rf"deprecat|remov|renam|replac|\bmov|drop|delet|obsolet|supersed|no longer|\bnow\b|instead|prefer|chang"
    rf"|discourag|not be used|\bgone\b|private|be imported|going away|stop|{ARROW}"
)
"""No passage without one of these, in lower case, states a change by itself."""

# That something goes.
ADVERBS = (
    r"(?:(?:now|also|all|both|since|\w+ly|soft|hard|be(?:en|ing)?|long|already|marked|documented|as|an?|considered)"
    r"[ -]){0,6}"
)
AUXILIARY = r"(?:is|are|was|were|has|have|had|will|would|may|should|gets?|got)"
PASSIVE = re.compile(
    rf"(?:\b(?P<auxiliary>{AUXILIARY}) {ADVERBS}|(?<={MARK} ){ADVERBS})(?P<verb>"
    r"[Dd]eprecated|[Rr]emoved|renamed|moved|replaced|dropped|deleted|obsoleted?|superseded|discouraged|gone"
    r"|going away"
    r"|(?:slated|scheduled|planned|marked) for (?:removal|deletion)|pending removal|made private"
    r"|no longer (?:available|supported|exported|exposed|provided|public|needed|necessary|recommended))\b"
    r"|\b(?P<other>no longer exists?|should (?:not|no longer) be used|(?:is|are) now (?:called|named)"
    r"|(?:should|must) (?:now )?be imported(?= from))"
)
ACTIVE = re.compile(
    r"(?i)(?:^(?:the (?=deprecation|removal))?|\bwe(?:'ve|'re| have| are| will)? |\bled to the "
    r"|(?:release|version|\d) (?:has |will )?|\bha(?:s|ve) (?=\w+ed (?:the|its) ))"
    r"(?:(?:also|now|finally|officially|formally|fully|soft|hard)[ -])*"
    r"(?P<verb>deprecat(?:e[sd]?|ing|ions? of)|remov(?:e[sd]?|ing|al of)|drop(?:s|ped)?|delete[sd]?"
    r"|renam(?:e[sd]?|ing)|move[sd]?|replace[sd]?|enforced? (?:the )?deprecation of|stop(?:ped)? (?:re-?)?exporting"
    r"|no longer (?:supports?|exports?|provides?|exposes?|includes?))\b:? "
)
MARKED_AS = re.compile(r"(?i)^mark(?:s|ed)? (?P<object>.+?) (?:as )?deprecated")
WARNS = re.compile(
    r"\b(?:will )?(?:now )?(?:also )?(?:emit|raise|issue|trigger|produce|log|print)s?"
    r" (?:an? )?[Dd]eprecation(?: warning)?"
)
LOSES = re.compile(r" no longer (?:(?P<input>accepts?|supports?|takes?)|provides?|exports?|ha(?:s|ve)) ")
RENAMING = re.compile(rf"^(?P<old>.{{1,200}}?) ?{ARROW} ?(?P<new>.+)")
INCLUDES = re.compile(r"(?:This includes|These (?:are|include)):? ")
VERBS: dict[str, Verb] = {
    r"^enforce": "removes",
    r"deprecat|obsolet|supersed|discourag|removal$|deletion|going|needed|necessary|recommended|be used": "deprecates",
    r"renam|called|named": "renames",
    r"^mov|imported": "moves",
    r"replac": "replaces",
}

# That something behaves differently.
BEHAVES = re.compile(
    r"\b(?:(?:will|is|are|does|do|can) )?(?:no longer|now(?! (?:that|also|all|supports?|accepts?|allows?|takes?"
    r"|has|have|be|works?|correctly|properly|includes?|provides?|implements?|available|supported|exposes?|handles?"
    r"|faster)\b)) \w+"
    r"|\b(?:ha(?:s|ve)(?: been)?|was|were|will be) changed|\bchanged (?:from|to)\b|\bwill change\b"
)
CONTRASTS = re.compile(r"(?i)\bin (?:previous|earlier|older) (?:versions|releases)|\. Now\b")
CHANGES = re.compile(r"(?i)^change[sd]? (?!to |in )")
DEFAULT_OF = re.compile(r"(?i)^(?:the )?(?:default(?: value)?|return (?:type|value)|behaviou?r|signature) (?:of|for) ")
RESHAPED = re.compile(r"\bnow (?:always )?(?:take|return|accept)|changed from|no longer (?:accept|support|take|return)")
STRICTER = re.compile(
    r"no longer (?:accept|support|allow|return|take)|now (?:reject|rais|throw|panic|requires?\b|default|fail)"
    r"|now returns? (?:an error|.* (?:instead|rather))"
    r"|\bdefault\b.*\bchange|[Cc]hange.*\bdefault\b"
)

# What to use instead.
REPLACEMENT = re.compile(
    r"(?i)\b(?:in (?:favou?r|lieu) of|in preference (?:for|to)|(?:replaced?|superseded)\b[^;]{0,60}? (?:by|with)"
    r"|(?:renamed?|moved?)\b[^;]{0,60}? to|(?:migrat|switch|chang)\w* to|(?<!the )(?<!to )use(?! of)|prefer"
    r"|(?:to|by|consider|recommend) (?:use|using)|alias (?:of|for)|now (?:called|named)"
    r"|(?:replacement|alternative) is|import(?:ed| it| them) (?:directly )?from)\b"
    r"(?P<new>[^;]*?)(?=\b(?:instead|over|rather than|which|because|since|when|if|as|to)\b|[;)]|$)"
    r"|(?:^|(?<=[;,]))(?P<subject>[^;,]{0,200}) (?:should|can|must|may) be used"
)
ADVICE = re.compile(r"(?i)\b(?:use|prefer|call|import)\b.{1,300}? (?:instead of|over|rather than|in place of) ")
ADVISED_PAIR = re.compile(
    rf"({MARK})[a-z ]{{0,40}} (?:instead of|over|rather than|in place of) (?:the )?(?:deprecated )?({MARK})"
)
NEW_PLACE = re.compile(r" (?:to|into|with|by) ")

# That it does not go after all, or that the sentence is about something else.
DENIED = re.compile(
    r"(?i)\b(?:not|never|n't|no longer) (?:be |been |yet )*(?:deprecated|removed)|un-?deprecat|\brevert"
)
UNDONE = re.compile(r"(?i)^(?P<before>.{1,200}) (?:is|are) no longer deprecated|\bun-?deprecated? (?P<after>[^.;]*)")
EXCEPTED = re.compile(r"\b(?:except|apart from|other than|but not|with the exception of)\b.*")
HOUSEKEEPING = re.compile(
    r"(?i)(?:\w+\()?(?:internal|ci|docs?|tests?|build|deps|examples?|readme|lint|style|perf|benchmarks?)(?:\(.*)?\)?"
)
OWN_USE = re.compile(r"(?:the |all )?(?:uses?|usages?|calls?|references?|mentions?) (?:of|to) ")
REPORTED = re.compile(r"\b(?:is|means|says) that (?:the|an?) ")
SUBORDINATE = re.compile(r"\b(?:now|no longer|returns?|raises?)\b.* (?:if|when|whether|once|after|unless) ")

# What stands before a sentence's subject.
REFERENCE = re.compile(r"(?i)^(?:(?:(?:pull request|issue|pr|bug|bpo|gh)[ -]?#?|#)\d+:? |[^\w(*#\ue000-\uf8ff]+)")
"""An issue's number, or an emoji, before the words."""
FLAGGED = re.compile(r"(?i)^\W{0,3}(?:breaking(?: changes?)?|semver-major)\W{0,3} |^\w+(?:\(\w+\))?!: ")
LABEL = re.compile(r"^[*_ ]{0,4}(?:\((?P<scope>[\w ,/-]+)\)[*_]?:?|(?P<label>[^:,.]{1,40}?)[*_]*:[*_]*) (?=\S)")
INTRODUCTION = re.compile(
    r"(?i)^(?:(?:in|within|on|for|as|due|since|starting|beginning|from|with|after|because|to|however|also|additionally"
    r"|finally|similarly|furthermore|therefore|consequently|now|likewise|accordingly)\b[^,]{0,120}, |note that )"
)

# Where the parts of a sentence begin and end.
CLAUSE_BREAK = re.compile(r"; |,? (?:and|but|so|while|whereas|because|as(?! well| of)|since|therefore) |, (?=which )")
HAS_VERB = re.compile(rf"\b(?:{AUXILIARY}|exists?|remains?|now|no longer)\b")
BETWEEN = re.compile(r"\bbetween (?!.* and )")
SUBJECT_END = re.compile(
    rf"(?i),? (?:{AUXILIARY}|which|that|can|does|do|did|still|now|no longer|used to|exists?|remains?"
    r"|deprecated (?:in|since))\b|, (?!(?:and|or|the|as well)\b)[a-z]| [-–—]+ |: | in favou?r of"
)
OBJECT_END = re.compile(
    r"(?i),? (?:in (?:favou?r|lieu) of|which|that|because|since|(?<!well )(?<!such )as(?! well)|so|due to"
    r"|instead|but|now that|used|use|and (?:(?:will|add|use|replac|mov|mak)\w*|you|we|it)|deprecated (?:in|since))\b"
    r"|, (?!(?:and|or|the|as well)\b)[a-z]| [-–—]+ "
)
TAIL_END = re.compile(
    r"[,;:]|\b(?:and|but|as|because|since|due|in favou?r|in lieu|in preference|so|which|use|to)\b| [-–—]+ "
)
RELATIVE = re.compile(r",? (?:which|that) $")
PRONOUN = re.compile(
    r"(?i)(?:|it|they|both|these|th(?:is|e|ese) (?:function|method|class|module|package|propert|attribute|api)\w*)"
)
LISTED = re.compile(rf": {MARK}(?:,? (?:and |or )?{MARK})*$")
ASIDE = re.compile(r" ?\([^()]*\)")
NAMED_ASIDE = re.compile(rf"^([\w -]{{1,80}}) \(({MARK}(?:,? (?:and |or )?{MARK})*)\)")
"""A feature in plain words, and then its names: "JWS support (`Signer`, `TimedSigner`)"."""
