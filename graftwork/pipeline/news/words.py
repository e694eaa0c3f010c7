"""How much a name tells by itself, and when two spellings mean the same."""

import re

COMPOUND = re.compile(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|^_[A-Za-z]|[a-z]\d|[a-z]-[a-z]")
_EVERYDAY_MEMBERS = """
__call__ __class__ __dict__ __doc__ __enter__ __eq__ __exit__ __init__ __iter__ __len__ __name__ __repr__ __str__ add
all any append apply args as_ref as_str assertEqual body build call check clear clone close code config contains
content context copy count create data debug decode delete done empty encode end equals error execute exists extend
field fields file filename lineno filter find first flush forEach format from get getClass getName getValue has
hashCode headers id index indexOf info init insert into is_empty isEmpty items iter join json key keys kind last len
length list load lock log map match max message method min name new next on open options params parse path pop print
push put query read remove render replace request reset response result run save send set size slice sort split start
state status stop str string text time to_string toString type unwrap update url user valid validate value values
version wait warn write
"""
EVERYDAY_MEMBERS = frozenset(_EVERYDAY_MEMBERS.split())
"""So many types have these that the name alone says nothing of the receiver."""


def is_telling(name: str) -> bool:
    """Whether a name is made of several words, so that two APIs are unlikely to share it."""
    return bool(COMPOUND.search(name)) and name not in EVERYDAY_MEMBERS


def is_type(name: str) -> bool:
    return name.lstrip("_")[:1].isupper()


def folded(name: str) -> str:
    """Equal for `react-dom` and `ReactDOM`."""
    return re.sub(r"[-_. ]", "", name).lower()


def resembles(variable: str, owner: str) -> bool:
    """Whether a variable is named after a type or another variable: `req` after `request` or `HttpRequest`."""
    ours = _last_word(variable)
    theirs = _last_word(owner)
    if folded(variable) == folded(owner):
        return True
    return min(len(ours), len(theirs)) >= 3 and (theirs.startswith(ours) or ours.startswith(theirs))


def abbreviates(short: str, name: str) -> bool:
    """Whether `short` may be the customary alias of a package, as `np` is of `numpy`."""
    letters = iter(name)
    is_short = 2 <= len(short) <= 3 and short[0] == name[0] and not name.startswith(short)
    return is_short and all(letter in letters for letter in short)


def listed(names: list[str], most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return "".join(names)


def _last_word(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return words[-1].lower() if words else ""
