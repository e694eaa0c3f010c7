"""The second stage of the cascade: asks the LLM judge about what is near or above the threshold, once per text."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from graftwork import llm
from graftwork.access.spend import BudgetSpent
from graftwork.classifiers import judge
from graftwork.classifiers.judge import Judgement
from graftwork.classifiers.verdict import Verdict
from graftwork.core import clock, project
from graftwork.core.engine import Engine
from graftwork.core.items import Item, clean
from graftwork.errors import GraftworkError, StoreError, reason
from graftwork.graph import tables
from graftwork.graph.model import Where, digest
from graftwork.graph.store import Store
from graftwork.pipeline.patches import has_words, passages_of

if TYPE_CHECKING:
    from graftwork.classifiers.profile import Profile, Score
    from graftwork.classifiers.reading import Reading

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


@dataclass
class _Health:
    failures: int = 0
    failed_at: float = 0.0


def verdicts(engine: Engine, readings: Sequence["Reading"], ask: bool = False) -> list[Verdict]:
    """With the judge's cached answers and, if `ask` is set and the caller may spend, new ones."""
    profile, scores, keys, answers = _local(engine, readings)
    wanted = bool(keys) and _wanted(engine)
    if ask and wanted and llm.available(engine):
        answers |= _ask(engine, _questions(profile, scores, keys, answers))
    return [
        profile.verdict(score, answers.get(keys[i]), waiting=wanted) if i in keys else profile.verdict(score)
        for i, score in enumerate(scores)
    ]


def estimate(engine: Engine, items: Sequence[Item]) -> Estimate:
    """What judging these items would take. They are scored locally, and not stored."""
    if not (engine.has_store and _wanted(engine)):
        return Estimate(0, 0.0)
    from graftwork.classifiers.reading import read
    from graftwork.pipeline.scoring.embedding import text_of

    readings = read(
        engine.embedder, [text_of(passages_of(item), item.content_type) for item in items if has_words(item)]
    )
    questions = _questions(*_local(engine, readings)).values()
    return Estimate(len(questions), sum(llm.estimate(engine, len(judge.INSTRUCTIONS + text)) for text in questions))


def waiting(store: Store) -> int:
    return len(backlog(store, None))


def backlog(store: Store, limit: int | None = MOST_BACKLOG) -> list[str]:
    """The unreviewed items that wait for the judge, best first."""
    threshold = project.Project(**tables.PROJECT.get(store) or {}).threshold
    wanted = Where().having("evolution_potential", ">=", NEAR * threshold).having("judge", "=", "waiting")
    ids = [node.id for node in store.select(wanted, "-evolution_potential", limit, ["name"])]
    reviewed = tables.DECISIONS.get_many(store, ids)
    return [id for id in ids if id not in reviewed]


def last_failure(store: Store) -> str:
    """Why the judge last gave no answer, unless it has answered since."""
    return str(tables.JUDGE_FAILURE.get(store) or "")


def _wanted(engine: Engine) -> bool:
    return llm.configured(engine) and engine.settings.read(Judge).enabled


def _local(
    engine: Engine, readings: Sequence["Reading"]
) -> tuple["Profile", list["Score"], dict[int, str], dict[str, Judgement]]:
    """The scores, the cache key of each that is for the judge (best first), and the answers that are cached."""
    from graftwork.pipeline.scoring.profile import current

    profile = current(engine)
    scores = profile.score(readings)
    interests = profile.interests.names if profile.interests else []
    near = [i for i, score in enumerate(scores) if score.prior and score.potential >= NEAR * profile.threshold]
    near.sort(key=lambda i: -scores[i].potential)
    keys = {i: digest(interests, readings[i].text.title, readings[i].text.passages) for i in near}
    return profile, scores, keys, tables.JUDGEMENTS.get_many(engine.store, keys.values()) if keys else {}


def _questions(
    profile: "Profile", scores: Sequence["Score"], keys: Mapping[int, str], answers: Mapping[str, Judgement]
) -> dict[str, str]:
    return {key: profile.question(scores[i]) for i, key in keys.items() if key not in answers}


def _ask(engine: Engine, questions: Mapping[str, str]) -> dict[str, Judgement]:
    """Each answer is stored as it arrives, so that nothing paid for is lost."""
    from concurrent.futures import ThreadPoolExecutor

    store, health = engine.store, engine.cached("judge", None, _Health)

    def one(key: str) -> Judgement | None:
        if health.failures >= MOST_FAILURES and time.monotonic() - health.failed_at < REST_SECONDS:
            return None
        try:
            answer = llm.ask(engine, judge.INSTRUCTIONS, questions[key], Judgement, "judge")
        except StoreError:
            raise
        except GraftworkError as error:
            health.failures += MOST_FAILURES if isinstance(error, BudgetSpent) else 1
            health.failed_at = time.monotonic()
            tables.JUDGE_FAILURE.set(store, f"{clock.now()}: {reason(error)}")
            return None
        health.failures = 0
        answer["reason"] = " ".join(clean(answer["reason"]).split())[: judge.MOST_REASON]
        tables.JUDGEMENTS.put(store, {key: answer})
        return answer

    with ThreadPoolExecutor(max(1, engine.settings.read(Judge).at_once), "judge") as pool:
        answers = {key: answer for key, answer in zip(questions, pool.map(one, questions), strict=True) if answer}
    if answers and len(answers) == len(questions):
        tables.JUDGE_FAILURE.set(store, None)
    return answers
