"""The second stage of the cascade: asks the LLM judge about what is near or above the threshold, once per text."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from graftwork import llm
from graftwork.classifiers import judge
from graftwork.classifiers.judge import Answer, Judgement, Judgements, KeptJudgement
from graftwork.classifiers.verdict import ClaimVerdict, Judged, Verdict
from graftwork.classifiers.weighing import is_open_to_opinion
from graftwork.core import clock, project
from graftwork.core.engine import Engine
from graftwork.core.items import one_line
from graftwork.errors import GraftworkError, StoreError, UsageError, reason
from graftwork.graph import tables
from graftwork.graph.model import Where, digest
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import decisions

if TYPE_CHECKING:
    from graftwork.pipeline.scoring.subjects import Subject

NEAR = 0.6
"""The share of the threshold from which an item is shown to the judge."""
MOST_FAILURES = 3
REST_SECONDS = 60.0
"""After that many failures in a row, or once the budget is spent, this process asks nothing for so long."""
MOST_BACKLOG = 1000


@dataclass(frozen=True)
class Judge:
    SECTION: ClassVar[str] = "judge"
    enabled: bool = True
    """Whether a configured language model also judges items."""
    at_once: int = 4


class Estimate(NamedTuple):
    calls: int
    usd: float


class Question(NamedTuple):
    text: str
    claim_keys: list[str]
    """In the order in which the question numbers them."""
    item: str


@dataclass
class _Health:
    failures: int = 0
    failed_at: float = 0.0


def opinions(
    engine: Engine, subjects: Sequence["Subject"], verdicts: Sequence[Verdict], ask: bool
) -> dict[int, tuple[Judgements, Judged]]:
    """By position, for the texts that are the judge's business: its kept answers and, with `ask`, new ones."""
    keys = _keys(engine, subjects, verdicts)
    kept: dict[str, Judgements] = tables.JUDGEMENTS.get_many(engine.store, keys.values()) if keys else {}
    wanted = bool(keys) and is_wanted(engine)
    if ask and wanted and llm.available(engine):
        kept |= _ask(engine, _questions(engine, subjects, verdicts, keys, kept))
    found: dict[int, tuple[Judgements, Judged]] = {}
    for position, key in keys.items():
        if key in kept:
            found[position] = kept[key], "answered"
        elif wanted:
            found[position] = {}, "waiting"
    return found


def estimate(engine: Engine, subjects: Sequence["Subject"], verdicts: Sequence[Verdict]) -> Estimate:
    """What judging these texts would take."""
    keys = _keys(engine, subjects, verdicts)
    kept = tables.JUDGEMENTS.get_many(engine.store, keys.values())
    questions = _questions(engine, subjects, verdicts, keys, kept).values()
    cost = sum(llm.estimate(engine, len(judge.INSTRUCTIONS + question.text)) for question in questions)
    return Estimate(len(questions), cost)


def key_of(interests: Sequence[str], subject: "Subject") -> str:
    """Where the answers on a text are kept. A change to the code asks for no new ones."""
    return digest(interests, subject.title, subject.reading.text.passages)


def waiting(store: Store) -> int:
    return len(backlog(store, None))


def backlog(store: Store, limit: int | None = MOST_BACKLOG) -> list[str]:
    """The unreviewed items that wait for the judge, best first."""
    threshold = project.Project(**tables.PROJECT.get(store) or {}).threshold
    wanted = Where().having("evolution_potential", ">=", NEAR * threshold).having("judge", "=", "waiting")
    ids = [node.id for node in store.select(wanted, "-evolution_potential", limit, ["name"])]
    reviewed = decisions.reviewed_items(store) if ids else set()
    return [id for id in ids if id not in reviewed]


def last_failure(store: Store) -> str:
    """Why the judge last gave no answer, unless it has answered since."""
    return str(tables.JUDGE_FAILURE.get(store) or "")


def is_wanted(engine: Engine) -> bool:
    return llm.configured(engine) and engine.settings.read(Judge).enabled


def _keys(engine: Engine, subjects: Sequence["Subject"], verdicts: Sequence[Verdict]) -> dict[int, str]:
    """The key of each text that comes near the threshold, best first."""
    settings = project.load(engine)
    potentials = {position: _open_potential(verdict) for position, verdict in enumerate(verdicts)}
    near = [
        position for position, potential in potentials.items() if potential and potential >= NEAR * settings.threshold
    ]
    near.sort(key=lambda position: -potentials[position])
    return {position: key_of(settings.interests, subjects[position]) for position in near}


def _open_potential(verdict: Verdict) -> float:
    """The best potential that an opinion could change. Calls cost money, so it counts up to the text's relevance."""
    best = 0.0 if verdict["ruled_out"] else verdict["evolution_potential"]
    if verdict["claims"]:
        best = max((claim["evolution_potential"] for claim in _open_claims(verdict)), default=0.0)
    return min(best, verdict["relevance"])


def _open_claims(verdict: Verdict) -> list[ClaimVerdict]:
    return [claim for claim in verdict["claims"] if is_open_to_opinion(claim)]


def _questions(
    engine: Engine,
    subjects: Sequence["Subject"],
    verdicts: Sequence[Verdict],
    keys: Mapping[int, str],
    kept: Collection[str],
) -> dict[str, Question]:
    from graftwork.pipeline.scoring.profile import current

    questions = {}
    for position, key in keys.items():
        if key not in kept:
            claims = _open_claims(verdicts[position])
            text = current(engine).question(subjects[position].reading, claims)
            questions[key] = Question(text, [claim["key"] for claim in claims], subjects[position].id)
    return questions


def _to_keep(answer: Answer, question: Question) -> Judgements:
    if not _has_reason(answer):
        raise llm.ModelFailed("the model gave a score with no word of reason; it may be too small to judge")
    keys = dict(enumerate(question.claim_keys, 1))
    claims = {}
    for given in answer.get("claims", []):
        if given["number"] in keys and _has_reason(given):
            claims[keys[given["number"]]] = tidy(given)
    whole = tidy(answer)
    return Judgements(
        evolution_potential=whole["evolution_potential"], reason=whole["reason"], claims=claims, item=question.item
    )


def keep_agents_judgement(engine: Engine, subject: "Subject", claim_key: str, judgement: Judgement) -> None:
    """Keep what the caller's own model says of one claim, in place of any earlier answer on that claim."""
    if not _has_reason(judgement):
        raise UsageError("a judgement needs a reason in words")
    store = engine.store
    key = key_of(project.load(engine).interests, subject)
    given = tidy(judgement)
    given["by_agent"] = True

    def write() -> None:
        kept = tables.JUDGEMENTS.get(store, key) or {}
        claims = kept.get("claims", {}) | {claim_key: given}
        if store.node(subject.id):  # else it was forgotten meanwhile
            tables.JUDGEMENTS.put(store, {key: kept | {"claims": claims, "item": subject.id}})

    store.atomically(write)


def _has_reason(judgement: Judgement) -> bool:
    """A model that is forced into the right shape without understanding it writes such reasons as `][`."""
    return any(character.isalpha() for character in judgement["reason"])


def tidy(judgement: Judgement) -> KeptJudgement:
    """With a reason that is one short line of text."""
    words = one_line(judgement["reason"])
    return KeptJudgement(evolution_potential=judgement["evolution_potential"], reason=words[: judge.MOST_REASON])


def _ask(engine: Engine, questions: Mapping[str, Question]) -> dict[str, Judgements]:
    """Each answer is stored as it arrives, so that nothing paid for is lost."""
    from concurrent.futures import ThreadPoolExecutor

    from graftwork.access.spend import BudgetSpent

    store = engine.store
    health = engine.cached("judge", None, _Health)

    def answer_to(key: str) -> Judgements:
        return _to_keep(llm.ask(engine, judge.INSTRUCTIONS, questions[key].text, Answer, "judge"), questions[key])

    def one(key: str) -> Judgements | None:
        if health.failures >= MOST_FAILURES and time.monotonic() - health.failed_at < REST_SECONDS:
            return None
        try:
            kept = store.unless_erased(lambda: answer_to(key), lambda kept: tables.JUDGEMENTS.put(store, {key: kept}))
        except StoreError:
            raise
        except GraftworkError as error:
            health.failures += MOST_FAILURES if isinstance(error, BudgetSpent) else 1
            health.failed_at = time.monotonic()
            tables.JUDGE_FAILURE.set(store, f"{clock.now()}: {reason(error)}")
            return None
        health.failures = 0
        return kept

    with ThreadPoolExecutor(max(1, engine.settings.read(Judge).at_once), "judge") as pool:
        answers = {key: answer for key, answer in zip(questions, pool.map(one, questions), strict=True) if answer}
    if answers and len(answers) == len(questions):
        tables.JUDGE_FAILURE.set(store, None)
    return answers
