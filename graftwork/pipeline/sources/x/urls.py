"""The addresses and ids of posts and people."""

import re

SITE = r"(?:https?://)?(?:(?:www|mobile|m)\.)?(?:x|twitter|fxtwitter|vxtwitter|fixupx)\.com/"
POST = re.compile(
    SITE + r"(?:#!/)?(?:i/web/status|\w+/status(?:es)?|(?!i/)\w+/article)/([0-9]{1,20})(?:[/?#]\S*)?", re.I
)
ARTICLE = re.compile(SITE + r"i/article/([0-9]{1,20})(?:[/?#]\S*)?", re.I)
MEDIA = re.compile(SITE + r"\w+/status/[0-9]+/(?:photo|video)/\d|(?:https?://)?pic\.(?:x|twitter)\.com/\w+", re.I)
PERSON = re.compile(rf"(?:@|person:x:|{SITE}@?)(\w{{1,50}})/?(?:\?\S*)?", re.I)
ON_X = re.compile(SITE, re.I)


def post_id(url: str) -> str:
    """Nothing if the URL is not a post's. The handle in a URL proves nothing, so it is not kept."""
    return match[1] if (match := POST.fullmatch(url.strip())) else ""


def not_a_post(url: str) -> str:
    if article_url(url):
        return "an X Article is read through the post that presents it; give that post's URL"
    search = f", or search with x:from:{handle}" if (handle := handle_in(url)) else ""
    return f"this is not a post's URL; give one like https://x.com/HANDLE/status/ID{search}"


def post_url(id: str) -> str:
    return f"https://x.com/i/status/{id}"


def article_url(url: str) -> str:
    """The one spelling of an X Article's address, or nothing if the URL is not one."""
    return f"https://x.com/i/article/{match[1]}" if (match := ARTICLE.fullmatch(url)) else ""


def article_of(id: str) -> str:
    """An address for the X Article of a post that does not link to it by its own number."""
    return f"{post_url(id)}/article"


def handle_in(target: str) -> str:
    """From `@handle`, a profile's URL or a Person's id; else nothing."""
    return match[1].lower() if (match := PERSON.fullmatch(target)) else ""


def node_id(id: str) -> str:
    return f"social:x:{id}"


def person_id(handle: str) -> str:
    return f"person:x:{handle.lower()}"
