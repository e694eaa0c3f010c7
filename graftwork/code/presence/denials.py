"""Lines that name a thing only to say that the project does not have it."""

import re

DENIAL = re.compile(
    r"\b(?:TODO|FIXME|XXX)\b"
    r"|(?i:\b(?:not|n't|never) (?:yet |currently |be )?(?:support|implement|provid|availab|planned)"
    r"|\bnot yet\b|\bno (?:built-in |native )?support\b|\bunsupported\b(?!\w)|\bunlike\b"
    r"|\b(?:would be (?:nice|good)|in the future|coming soon)\b"
    r"|^\W*(?:remove[ds]?|drop(?:ped|s)?|revert(?:ed|s)?) |\b(?:was|were|been) (?:removed|dropped)\b)"
)
