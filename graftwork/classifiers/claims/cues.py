"""The turns of phrase that tell a proposal from an instruction, a chore or a pitch. Each counts in log odds."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Cue(NamedTuple):
    weight: float
    pattern: re.Pattern[str]


def _cue(weight: float, *phrases: str) -> Cue:
    """The phrases are matched against text in lower case."""
    return Cue(weight, re.compile(rf"\b(?:{'|'.join(phrases)})"))


ADDS = _cue(
    1.5,
    r"^(?:new(?! in | users| contributors)|a new)\b",
    r"^(?:add(?:s|ed)?|allows?|enables?|supports?|introduc\w+|implement\w*|expose\w*|feat)\b",
    r"(?:adds?|added|adding|introduces?|introduced|brings) (?:a |an |the )?(?:new|support|ability|option|`)",
    r"(?:experimental|initial|native|full|basic|added|adds|new) support for\b",
    r"now (?:also )?(?:supports?|accepts?|allows?|has|can|possible|available|includes?|provides?)\b",
    r"can now\b",
    r"^the new `",
    r"(?:a|the) new (?:`|\S+ )?(?:option|feature|flag|setting|mode|tool|method|api|command|package|class|way)\b",
    r"(?:gain(?:s|ed)|introduces)\b",
)
COMMANDS = _cue(0.0, r"^(?:add|allow|enable|support|implement|expose) ")
"""Among changes this announces something. In a page that speaks to its reader, it tells them what to do."""
ADDRESSES_READER = _cue(0.0, r"your?\b")
OFFERS = _cue(
    1.0,
    r"(?:provides|offers|supports|allows|enables|lets|helps|ensures|prevents|protects|detects|manages)\b",
    r"automatically\b",
    r"(?:a|has|with) built-in\b",
    r"(?<!used as )(?:a|one) (?:way|mechanism|technique|method|tool|protocol|standard|feature) (?:to|for|that|of)\b",
    r"(?:is|are) designed to\b",
    r"makes it (?:possible|easy)\b",
    r"can be (?:used|configured) to\b",
)
PROPOSES = _cue(
    1.8,
    r"(?:we|paper|work|study) (?:\w+ )?(?:proposes?|introduces?|presents?|develops?|designs?)\b",
    r"^(?:.{0,100} [-–—] )?(?:proposes|introduces|presents)\b",
)
OBSERVES = _cue(
    -2.0,
    r"(?:shows|finds|demonstrates|argues|reveals|suggests) that\b",
    r"(?:explores|investigates|examines|studies|surveys|analy[sz]es|evaluates) (?:the|how|whether|if|why)\b",
    r"(?:an?|the|this|first) (?:\S+ ){0,3}(?:study|survey|analysis of|benchmark|leaderboard|overview|report)\b",
)
"""A study or a benchmark tells how things are, and gives nothing to build."""
CONTRASTS = _cue(0.6, r"instead\b", r"rather than\b", r"replac(?:e|es|ed|ing)\b", r"switch(?:ed|ing)? (?:from|to)\b")
HAS_EFFECT = _cue(
    0.7,
    r"(?:reduc|improv|avoid|eliminat|minimi[sz]|optimi[sz]|halv|mitigat)(?:e|es|s|ed|ing)?\b",
    r"(?:faster|cheaper|cuts?|speeds? up|outperforms?|so that|saves)\b",
    r"\d\s?(?:%|[x×](?!\w))",
)
ADVISES = _cue(
    0.6, r"^(?:use(?! (?:the )?`)|prefer|always|never)\b", r"(?:should|recommended?|best (?:practice|way|defen[cs]e))\b"
)
FIXES = _cue(
    -1.2, r"^(?:bug ?)?fix(?:es|ed)?\b", r"^(?:correct|revert|restor|remov|deprecat|drop|renam)\w*\b", r"no longer\b"
)
CHORES = _cue(
    -3.0,
    r"^(?:chore|docs?|ci|tests?|build|refactor|style|deps|release)(?:\([^)]*\))?!?:",
    r"^(?:bump|upgrad|updat|refactor|clean|tidy|document|clarif|translat)\w*\b",
    r"(?:typos?|readme|changelog|docstrings?|documentation|translations?|linting|linters?|first contribution)\b",
    r"(?:ci|github actions|test (?:suite|coverage|cases?)|unit tests?|type (?:hints?|annotations?)|typings?)\b",
    r"(?:wheels?|build (?:backend|system)|py\.typed|setup\.py|pyproject\.toml|support for (?:python|node|pypy))\b",
    r"(?:dev(?:elopment)? dependenc\w+|minimum (?:\S+ ){1,3}version|msrv|(?:python|node|go|rust) v?\d+\.\d+ support)\b",
    r"(?:sdists?|source distributions?|licen[cs]e(?:\.md|\.txt| files?)|trove classifiers?)\b",
    r"(?:version bump\w*|^no (?:\S+ )?changes|^all notable changes|adheres to semantic versioning)\b",
)
INSTRUCTS = _cue(
    -1.8,
    r"(?:let['’]?s|we['’]ll|we will|we['’]re going to|we(?:['’]ve| have) (?:now|just))\b",
    r"(?:you['’]ll|you will (?:need|see|learn|get)|make sure|pip install|npm install|sudo)\b",
    r"(?:click|navigate to|go to|open (?:the|your) |run (?:the following|this))\b",
    r"(?:as follows|shown (?:below|above)|(?:example|code|snippet|command|screenshot|image|table)s? (?:below|above))\b",
    r"(?:the (?:following|above)|here['’]?s (?:an?|the|how|what)|here is|below is)\b",
    r"previous (?:section|command|step|lesson)s?\b",
    r"(?:for more (?:information|details)|see also|refer to|check out|read more|learn more|stay tuned)\b",
    r"(?:this|the) example (?:uses|shows|demonstrates|illustrates)\b",
    r"^(?:see|first|next|then|finally|now|once|after that|step \d|install\w*|note)\b",
)
PITCHES = _cue(
    -2.0,
    r"(?:sign up|subscribe to (?:our|my)|join (?:us|our)|our (?:team|customers|community|mission|course)|enroll?)\b",
    r"(?:most powerful|easy to use|we(?:['’]re| are) (?:excited|happy|thrilled|proud))\b",
    r"thanks? (?:you|to|for|our|all|everyone)\b",
    r"(?:donat\w+|sponsor\w*|hiring|pricing|discount|cohort|webinar|feel free)\b",
)
OPINES = _cue(-1.0, r"i(?:['’](?:m|ve|d|ll))? (?!-)", r"(?:in my|my (?:experience|opinion|take)|personally|honestly)\b")
LEANS = _cue(
    -1.0,
    r"^(?:however|also|but|and|or|so|otherwise|(?:un)?fortunately|instead(?! of)|by default|on top of that)\b",
    r"^(?:it|its|they|these|those|that|all their|this (?!guide|example|page|paper|work|study|release|version))\b",
    r"^(?:for (?:example|instance)|as an example|in (?:that|this) case|if)\b",
)
"""The start of a sentence that makes little sense alone."""
DEFINES = _cue(
    0.7,
    r"^(?!below|here|there|the following)(?:\S+ ){1,5}(?:is|are) (?:an?|the (?:process|practice|act|best)) "
    r"(?!good|bad|great|very|common|simple|popular|widely|lot|example)",
)
PRESENTS_PRODUCT = _cue(-2.2, r"^(?:\S+ ){1,5}is an? (?:\S+ ){0,4}(?:library|package|application|crate|module)\b")
"""What a whole product is, which is no feature."""
TRAINS = _cue(
    0.0, r"(?:fine-?tun\w+|pre-?train\w*|reinforcement learning|for training|(?:we|to|is|are) train(?:ed)?)\b"
)
INTRODUCES_TEXT = _cue(
    -1.2, r"^(?:in )?this (?:guide|page|section|document|post|article|chapter|cheat sheet)\b(?!.{0,30} how (?:to|you))"
)
REPORTS_TRIALS = _cue(-0.8, r"(?:experiments?|experimental|we evaluate|evaluated|evaluations? (?:on|show)|our code)\b")
LIMITS = _cue(-1.0, r"(?:not (?:available|supported|possible)|cannot|does not|limitations?|is expected|still in)\b")
STATES_PROBLEM = _cue(
    -0.8,
    r"(?:existing|current|prior|traditional|conventional|recent) (?:\S+ ){0,3}(?:methods|approaches|systems|work)\b",
    r"(?:has|have) (?:recently )?(?:emerged|become|gained|shown)\b",
    r"(?:years ago|in recent years|stars on github)\b",
    r"remains? (?:\w+ )?(?:challeng|underexplored|limited)",
)
OF_SENTENCES = (
    *(ADDS, OFFERS, PROPOSES, CONTRASTS, HAS_EFFECT, ADVISES, DEFINES),
    *(OBSERVES, PRESENTS_PRODUCT, FIXES, CHORES, INSTRUCTS, PITCHES, OPINES, LEANS),
    *(INTRODUCES_TEXT, REPORTS_TRIALS, LIMITS, STATES_PROBLEM),
)

ANNOUNCES = _cue(
    1.0, r"^(?:(?:new|key|main|major) )?(?:features?|added|additions|highlights|enhancements)\b", r"what['’]s new"
)
HOUSEKEEPING = _cue(
    -2.5,
    r"^(?:\d[\d.]* )?(?:bug ?fix\w*|fix(?:es|ed)|chores?|internal\w*|misc\w*|docs|documentation)\b",
    r"^(?:tests?$|testing$|ci\b|build$|testimonials?|limitations|caveats)",
    r"^(?:i18n|translations?|refactor\w*|dependenc\w+|deprecat\w+|remov\w+|breaking|compatibility|quality assurance)\b",
    r"(?:install\w*|prerequisites?|requirements|set(?:ting)? ?up|getting started|quick ?start|step \d+|next steps?)\b",
    r"(?:conclusions?|wrapping up|references|further reading|resources|see also|related|contents|troubleshooting)\b",
    r"(?:licen[cs]e|contribut\w+|acknowledg\w+|credits|thanks|sponsors?|citation|community|about (?:us|the author))\b",
)
PROPOSES_NOTHING = _cue(
    -2.0,
    r"(?:how[ -]to|tutorials?|getting started|quick ?start|first steps|introduction to|what is|beginners?|basics)\b",
    r"(?:install\w*|set(?:ting)? ?up|requirements|deploy\w*|migrating|upgrading|faq|frequently asked|building an?)\b",
    r"(?:survey|overview|review|roadmap|vs\.?|versus|why (?:i|we)|course|launching|policy|contributing)(?!\w)",
)
"""In a title."""
TEACHES = _cue(0.0, r"(?:this|previous|next) (?:tutorial|lessons?|walkthrough)\b")
OF_HEADINGS = ANNOUNCES, HOUSEKEEPING


def weigh(text: str, cues: Sequence[Cue]) -> float:
    """The sum of the cues that the text has. Further favourable ones count half, since they tend to come together."""
    text = text.lower()
    found = sorted((cue.weight for cue in cues if cue.pattern.search(text)), reverse=True)
    favourable = [weight for weight in found if weight > 0]
    return sum(found) - sum(favourable[1:]) / 2


def has(text: str, cue: Cue) -> bool:
    return bool(cue.pattern.search(text.lower()))


def reading_of(text: str) -> str:
    """What the text's strongest favourable cue says of it."""
    readings = (
        (PROPOSES, "It proposes a method."),
        (ADDS, "It announces a feature."),
        (OFFERS, "It describes a feature."),
        (DEFINES, "It describes a feature."),
        (HAS_EFFECT, "It states an effect."),
        (CONTRASTS, "It offers an alternative."),
        (ADVISES, "It recommends a practice."),
    )
    return next((reading for cue, reading in readings if has(text, cue)), "")
