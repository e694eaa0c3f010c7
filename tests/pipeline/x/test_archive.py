import json
import shutil
import zipfile
from pathlib import Path

import pytest

from graftwork.graph.transfer import export_rows
from tests.conftest import embedded_only, write_files
from tests.pipeline.x.conftest import counts, found, targets
from tests.pipeline.x.stand_ins import node, number, page, post

pytestmark = embedded_only
OPENINGS = [
    "Why our scheduler starves long jobs, in detail. ",
    "Why our scheduler starves long jobs, in detail, part two. ",
]
NOTES = [
    opening + "It takes some telling. " * 15 + end
    for opening, end in zip(OPENINGS, ["Aging https://t.co/n", "Lottery"], strict=True)
]


def part(name, key, entries):
    return f"window.YTD.{name}.part0 = " + json.dumps([{key: entry} for entry in entries], indent=2, ensure_ascii=False)


def tweet(n, text, **more):
    return {
        "id_str": number(n),
        "full_text": text,
        "favorite_count": "4",
        "retweet_count": "0",
        "entities": {"urls": []},
        **more,
    }


def note(text):
    urls = [{"shortUrl": "https://t.co/n", "expandedUrl": "https://example.org/aging"}]
    return {"noteTweetId": "9", "createdAt": "2025-03-13T01:44:39.000Z", "core": {"text": text, "urls": urls}}


FILES = {
    "data/account.js": part(
        "account", "account", [{"username": "Ann", "accountId": "1", "email": "private@example.org"}]
    ),
    "data/tweets.js": part(
        "tweets",
        "tweet",
        [
            tweet(1, "Maps &amp; sets"),
            tweet(2, "RT @Bob: Borrowed words about allocators"),
            tweet(5, NOTES[0][:270] + "… https://t.co/self"),
            tweet(6, NOTES[1][:270] + "…"),
        ],
    ),
    "data/tweets-part1.js": part(
        "tweets", "tweet", [tweet(3, "and tries", in_reply_to_status_id_str=number(1), in_reply_to_user_id_str="1")]
    ),
    "data/note-tweet.js": part("note_tweet", "noteTweet", map(note, NOTES[::-1])),
    "data/like.js": part("like", "like", [{"tweetId": number(7), "fullText": "A liked post"}, {"tweetId": number(8)}]),
    "data/direct-messages.js": part("direct_messages", "dmConversation", [{"text": "a private message"}]),
    "data/deleted-tweets.js": part("deleted_tweets", "tweet", [tweet(9, "a private regret")]),
    "Your archive.html": "<html></html>",
}


@pytest.mark.parametrize("form", ["folder", "data folder", "zip", "zip of the folder"])
def test_every_part_of_an_archive(engine, ingest, form):
    folder, store = write_files("archive", FILES), engine.store
    zipped = shutil.make_archive("twitter", "zip", *([folder] if form == "zip" else [".", folder]))
    target = {"folder": folder, "data folder": folder / "data"}.get(form, zipped)
    assert counts(ingest(target)) == {"added": 6, "skipped": 1}
    texts = {n: store.node(node(n)).props["text"] for n in (1, 2, 3, 5, 6, 7)}
    assert texts == {
        1: "Maps & sets\n\nand tries",
        2: "Borrowed words about allocators",
        3: "and tries",
        5: NOTES[0].replace("https://t.co/n", "https://example.org/aging"),
        6: NOTES[1],
        7: "A liked post",
    }
    assert found(engine, "lottery") == [node(6)] and store.node(node(1)).props["engagement"] == {
        "likes": 4,
        "reposts": 0,
    }
    authors = [targets(store, node(n), "CREATED_BY_PERSON") for n in (1, 2, 7)]
    assert authors == [["person:x:ann"], ["person:x:bob"], []] and targets(store, node(2), "REPOSTED_BY") == [
        "person:x:ann"
    ]
    assert "private" not in json.dumps(list(export_rows(store)))
    assert counts(ingest(target)) == {"unchanged": 6, "skipped": 1}


def test_one_part_alone_and_the_old_name(store, ingest):
    write_files("old", {"tweet.js": FILES["data/tweets-part1.js"], "like.js": FILES["data/like.js"]})
    assert counts(ingest("old/tweet.js")) == {"added": 1}


def test_a_like_never_replaces_a_fuller_copy(store, ingest, ingest_lines):
    ingest_lines(page(post(7, "A liked post", by="cyd")))
    ingest(write_files("archive", FILES))
    assert targets(store, node(7), "CREATED_BY_PERSON") == ["person:x:cyd"]


def test_a_part_that_is_cut_short_keeps_what_it_has_and_the_other_parts(store, ingest):
    text = FILES["data/tweets.js"]
    report = ingest(write_files("archive", FILES | {"data/tweets.js": text[: text.index("RT @Bob")]}))
    [error] = report["errors"]
    assert error["item"].endswith("tweets.js, line 13") and "not JSON" in error["reason"]
    assert store.node(node(1)) and store.node(node(3))


def test_an_unfinished_download_says_so(ingest):
    zipped = Path(shutil.make_archive("twitter-2025", "zip", write_files("archive", FILES)))
    zipped.write_bytes(zipped.read_bytes()[:900])
    assert "download did not finish" in ingest(zipped)["errors"][0]["reason"]


def test_a_zip_that_expands_without_end_is_refused_unread(ingest):
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("data/tweets.js", "window.YTD.tweets.part0 = [" + " " * (20 << 20))
    assert "far more than a real archive" in ingest("bomb.zip")["errors"][0]["reason"]
