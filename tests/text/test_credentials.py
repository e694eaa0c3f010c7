import pytest

from graftwork.text.credentials import sealed, secrets_in, unsealed, without_credentials, without_secrets

KEY = "9f8e7d6c5b4a39281706f5e4"


@pytest.mark.parametrize(
    ("url", "safe"),
    [
        ("https://me:made-up@a.example/feed", "https://a.example/feed"),
        ("https://made-up@a.example/x.git", "https://a.example/x.git"),
        ("https://a.example/feed?token=x", "https://a.example/feed"),
        ("https://a.example/f.atom?feed_token=x&state=open#top", "https://a.example/f.atom?state=open#top"),
        ("https://a.example/rss/ann?auth=x", "https://a.example/rss/ann"),
        (f"https://a.example/issues.atom?page=2&key={KEY}", "https://a.example/issues.atom?page=2"),
        ("https://a.example/a.pdf?X-Amz-Credential=x&X-Amz-Signature=y", "https://a.example/a.pdf"),
        ("https://a.example/in?a=1#access_token=x&state=2", "https://a.example/in?a=1#state=2"),
        (
            "https://a.example/full?url=https://b.example/rss?token=x",
            "https://a.example/full?url=https://b.example/rss?",
        ),
        ("https://a.example/?u=https%3A%2F%2Fme%3Ax%40b.example", "https://a.example/?u=https%3A%2F%2Fb.example"),
        (
            "https://a.example/?u=https%3A%2F%2Fb.example%3Ftoken%3Dx%26n%3D1",
            "https://a.example/?u=https%3A%2F%2Fb.example%3F%26n%3D1",
        ),
        ("https://a.example/?u=https%3a%2f%2fb.example%3ftoken%3dx", "https://a.example/?u=https%3a%2f%2fb.example%3f"),
        ("https://a.example/?u=https://b.example%3Ftoken=x%2Dy/z", "https://a.example/?u=https://b.example%3F"),
        ("https://a.example/?u=https://me:voil%C3%A0%40b.example", "https://a.example/?u=https://b.example"),
        (f"https://a.example/feeds/{KEY}.xml", "https://a.example/feeds/redacted.xml"),
        (
            "https://a.example/private/0b9c1a52-7c1e-4f0a-9d3b-5a6e7f8091a2.rss",
            "https://a.example/private/redacted.rss",
        ),
    ],
)
def test_a_credential_is_taken_out_of_a_url_and_of_a_message(url, safe):
    assert without_credentials(url) == safe
    assert without_credentials(f"{url}: it failed") == f"{safe}: it failed"
    assert unsealed(sealed({"at": [url]}, url), url) == {"at": [url]} != sealed({"at": [url]}, url)


@pytest.mark.parametrize(
    "url",
    [
        "ssh://git@a.example/x.git",
        "https://a.example/browse?key=PROJ-12&author=ann&t=90s",
        "https://a.example/feeds/videos.xml?channel_id=UC0123456789abcdefghijkl",
        "https://a.example/feed/how-we-cut-p99-latency-by-40-percent-in-2024",
        f"https://a.example/commit/{KEY}",
        "https://a.example/list?pageToken=abc",
        "https://a.example/@ann/feed",
        "https://a.example/?u=https%3A%2F%2Fb.example%2F%3Fpage%3D2#token",
        "https://a.example/?u=" * 2000,
        "https://news.google.com/rss/articles/CBMiXkFVX3lxTE9aGVsbG93b3JsZDEyMzQ1Njc4OTA?oc=5",
    ],
)
def test_an_ordinary_url_stays(url):
    assert without_credentials(url) == url


def test_a_known_secret_goes_from_prose_only_if_it_cannot_be_a_word():
    text = f"A password, {KEY}, https://a.example/password/1 and https://b.example/?token=YOUR_TOKEN"
    secrets = secrets_in(f"https://me:password@a.example/?token={KEY}")
    expected = "A password, redacted, https://a.example/redacted/1 and https://b.example/?token=YOUR_TOKEN"
    assert without_secrets(text, secrets) == expected
