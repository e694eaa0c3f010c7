"""The whole way from texts to verdicts: appraise them, then count the user's decisions and the judge's answers."""

from collections.abc import Sequence

from graftwork.classifiers.verdict import Verdict
from graftwork.classifiers.weighing import Opinions, weighed
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.pipeline.patches import stored_verdict
from graftwork.pipeline.scoring import judging, preferences, profile
from graftwork.pipeline.scoring.appraisal import appraise
from graftwork.pipeline.scoring.subjects import Subject
from graftwork.pipeline.scoring.versions import appraisal_in, profile_version, versions


def assess(engine: Engine, subjects: Sequence[Subject], ask: bool = False) -> list[Verdict]:
    """With `ask` the judge may be called."""
    version = versions(engine, project.load(engine)).appraisal
    appraised = appraise(engine, profile.current(engine), subjects)
    for verdict in appraised:
        verdict["profile_version"] = version
    return _weigh(engine, subjects, appraised, ask)


def weigh_again(engine: Engine, subjects: Sequence[Subject], ask: bool = False) -> list[Verdict]:
    """From the appraisals that stored items have, which is far quicker."""
    return _weigh(engine, subjects, [stored_verdict(subject.props) for subject in subjects], ask)


def _weigh(engine: Engine, subjects: Sequence[Subject], appraised: Sequence[Verdict], ask: bool) -> list[Verdict]:
    decisions = versions(engine, project.load(engine)).decisions
    known = profile.current(engine)
    shifts = preferences.shifts(engine, subjects, appraised)

    def verdict_of(position: int, opinions: Opinions) -> Verdict:
        verdict = weighed(appraised[position], opinions, known.threshold, bool(known.code))
        verdict["profile_version"] = profile_version(appraisal_in(verdict["profile_version"]), decisions)
        return verdict

    verdicts = [verdict_of(position, Opinions(own, {}, "unasked")) for position, own in enumerate(shifts)]
    for position, (judgements, judged) in judging.opinions(engine, subjects, verdicts, ask).items():
        verdicts[position] = verdict_of(position, Opinions(shifts[position], judgements, judged))
    return verdicts
