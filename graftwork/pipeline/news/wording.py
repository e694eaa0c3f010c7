"""Says in words what an entry changes, what replaces it, and why that concerns the project."""

from graftwork.code.uses import Use
from graftwork.pipeline.news.changes import Touch
from graftwork.pipeline.news.packages import standing
from graftwork.pipeline.news.reading.mentions import Mention
from graftwork.pipeline.news.reading.phrases import Api
from graftwork.pipeline.news.words import is_telling, is_type, listed
from graftwork.text.plurals import counted

LONGEST_NAME = 32


def name_of(named: list[Touch]) -> str:
    best = named[0]
    source = f"{best.package.label} {best.release}".strip()
    verb = "deprecates" if best.change == "deprecation" and best.entry.verb == "removes" else best.entry.verb
    apis = listed(list(dict.fromkeys(_shown(touch.api) for touch in named)))
    if not best.api.whole:
        return f"{source} changes some uses of {apis}"
    is_vague = best.api.is_module or best.change == "behaviour"
    replacements = [touch.api.replacements for touch in named]
    if all(len(each) == 1 for each in replacements) and len(named) <= 2 and not is_vague:
        return f"{source} {verb} {apis}: use {listed(list(dict.fromkeys(map(_advised, named))))}"
    return f"{source} {verb} {apis}"


def replacement_of(group: list[Touch]) -> str:
    specific = [touch for touch in group if touch.api.replacements and not touch.api.is_module]
    advised = {}
    for touch in specific or group:
        if new := ", ".join(mention.shown for mention in touch.api.replacements[:3]):
            advised[_shown(touch.api)] = new
    if len(set(advised.values())) == 1:
        return next(iter(advised.values()))
    return "; ".join(f"{old} → {new}" for old, new in advised.items())


def why_of(named: list[Touch], uses: set[Use]) -> str:
    best = named[0]
    lines = {(use.path, use.line) for use in uses}
    files = {use.path for use in uses}
    apis = listed(list(dict.fromkeys(_shown(touch.api) for touch in named)))
    why = f"The project uses {apis} on {counted(len(lines), 'line')} in {counted(len(files), 'file')}"
    if all(use.test for use in uses):
        why += ", all in tests"
    if not any(use.sure for use in uses):
        why += " (matched by name, since the code does not show the type)"
    if best.caveat:
        return f"{why}, but {best.caveat}."
    dependency = best.package.principal[0]
    if not dependency.manifest:
        return f"{why}."
    return f"{why}; {standing(best.package.label, dependency).replace('the project', 'it')}."


def _advised(touch: Touch) -> str:
    """In full where only its module tells it from the old name."""
    new = touch.api.replacements[0]
    return new.shown if touch.api.keeps_its_name else _short(new)


def _shown(api: Api) -> str:
    shown = _short(api.mention)
    owners = [owner.shown for owner in api.owners if owner.parts]
    if api.is_keyword and owners:
        return f"the {shown} argument of {owners[0]}"
    return shown


def _short(mention: Mention) -> str:
    shown = mention.shown.removeprefix("new ")
    if len(shown) <= LONGEST_NAME:
        return shown
    name, parenthesis, _ = shown.partition("(")
    steps = name.replace(".prototype", "").split(".")[-2:]
    if is_telling(steps[-1]) and not is_type(steps[0]) and not is_type(steps[-1]):
        steps = steps[-1:]
    return ".".join(steps) + ("()" if parenthesis else "")
