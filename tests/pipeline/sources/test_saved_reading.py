"""What people save their reading in: mail, bibliographies, books, and the exports of services."""

import io
import json
import zipfile
from email.message import EmailMessage

import pytest

from tests.conftest import write_files, write_lines
from tests.pipeline.sources.samples import articles, counts, item, only, prose, related, rss, take, why
from tests.web_server import html_page

DAY = "2024-03-05T10:00:00Z"


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def newsletter(number):
    message = EmailMessage()
    message["From"] = "Queue Weekly <news@example.org>"
    message["To"] = "reader@example.org"
    message["Subject"] = f"Issue {number} – leases"
    message["Date"] = "Tue, 05 Mar 2024 11:00:00 +0100"
    message["Message-ID"] = "<always-the-same@example.org>"
    message.set_content("View this in a browser")
    preview = "<div style='display: none'>Preview</div>"
    body = (
        f"<h2>Café {number}</h2><ul><li>Use <code>renew</code></ul><a href='https://a.test/unsubscribe?u=1'>Leave</a>"
    )
    message.add_alternative(f"<html><body>{preview}<table><tr><td>{body}</table></body></html>", subtype="html")
    return message


def mailbox(*numbers):
    return b"".join(b"From news Tue Mar  5 10:00:00 2024\n" + bytes(newsletter(n)) + b"\n" for n in numbers)


@pytest.mark.parametrize("name", ["issue.eml", "issue.txt", "cur/1709632800.host"])
def test_a_newsletter(engine, tmp_path, name):
    message = newsletter(1)
    message.add_attachment(b"%PDF-", "application", "pdf", filename="paper.pdf")
    write_files(tmp_path, {f"mail/{name}": bytes(message).replace(b"\n", b"\r\n")})
    assert "paper.pdf" in take(engine, "mail")["notes"][-1]
    node = only(engine)
    assert (node.name, node.props["published_at"]) == ("Issue 1 – leases", DAY)
    assert node.props["text"] == "## Café 1\n\n- Use `renew`\n\nLeave" and "links" not in node.props
    assert related(engine, node, "CREATED_BY_PERSON") == ["queue weekly"]


def test_a_later_mailbox_adds_only_its_new_messages(engine, tmp_path):
    write_files(tmp_path, {"march.mbox": mailbox(1, 2), "Inbox": mailbox(3, 2, 1)})
    assert counts(take(engine, "march.mbox")) == {"added": 2}
    assert counts(take(engine, "Inbox")) == {"added": 1, "unchanged": 2}


def test_a_page_saved_as_mhtml(engine, tmp_path):
    top = 'From: <Saved by Blink>\nMIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n'
    page = f"--b\nContent-Type: text/html\nContent-Location: https://a.test/p\n\n{html_page('Leases', prose(1))}\n"
    write_files(tmp_path, {"a.mhtml": f"{top}{page}--b\nContent-Type: text/css\n\np {{}}\n--b--\n"})
    take(engine, "a.mhtml")
    assert only(engine).props["text"] == f"# Leases\n\n{prose(1)}"


CSL = {
    "title": "Leases für Queues",
    "abstract": "Saves 50% & more.",
    "author": [{"family": "One", "given": "Ida"}, {"literal": "Queue and Sons"}],
    "issued": {"date-parts": [["2021", 6, 3]]},
    "DOI": "10.1/a_b",
}
BIBLIOGRAPHIES = {
    "a.bib": r"""@string{s = "Leases f{\"u}r {Queues}"}
@Article{k, Title = s, author = {One, Ida and {Queue and Sons} and others}, year = 2021, month = jun, day = 3,
  abstract = {Saves 50% & \emph{more}.}, doi = {10.1/a\_b}}""",
    "a.ris": "TY  - JOUR\nT1  - Leases für Queues\nAU  - One, Ida\nAU  - Queue and Sons\nPY  - 2021\n"
    "DA  - 2021/06/03/\nAB  - Saves 50%\n& more.\nDO  - 10.1/a_b\nER  -",
    "a.json": json.dumps([CSL]),
}


@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_a_bibliography(engine, tmp_path, name):
    write_files(tmp_path, {name: BIBLIOGRAPHIES[name]})
    assert counts(take(engine, name)) == {"added": 1}
    node = only(engine)
    found = [node.props[key] for key in ("title", "text", "published_at", "url")]
    assert found == [CSL["title"], CSL["abstract"], "2021-06-03T00:00:00Z", "https://doi.org/10.1/a_b"]
    assert related(engine, node, "CREATED_BY_PERSON") == ["ida one", "queue and sons"]


def test_bibtex_keeps_a_repeated_key_and_a_bare_year_and_names_a_broken_entry(engine, tmp_path):
    write_files(tmp_path, {"a.txt": "@book{k, title={A}, year=2021}\n@book{k, title={B}}\n@book{c, title={C\n"})
    report = take(engine, "a.txt")
    assert report["errors"][0]["item"].endswith("line 3") and sorted(articles(engine)) == ["A", "B"]
    assert articles(engine)["A"].props["date"] == "2021" and "published_at" not in articles(engine)["A"].props


EXPORTS = {
    "pocket.csv": "title,url,time_added,tags,status\n{0},{0},1709632800,,unread\n",
    "instapaper.csv": "URL,Title,Selection,Folder,Timestamp\n{0},Saved,A few words,Unread,1709632800\n",
    "raindrop.csv": "id,title,note,excerpt,url,created\n7,Saved,,A few words,{0},2024-03-05T10:00:00Z\n",
    "pinboard.json": '[{{"href": "{0}", "description": "Saved", "extended": "", "time": "2024-03-05T10:00:00Z"}}]',
    "omnivore.json": '[{{"title": "Saved", "description": "Words", "url": "{0}", "savedAt": "2024-03-05T10:00:00Z"}}]',
    "addresses.csv": "{0}\n",
    "instapaper.html": "<!DOCTYPE html><html><head><title>Instapaper: Export</title></head><li><a href='{0}'>Saved</a>",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_saved_page_is_fetched_once(engine, web, tmp_path, name):
    web.routes["/page"] = html_page("Leases", prose(1))
    write_files(tmp_path, {name: EXPORTS[name].format(web.url("/page"))})
    assert [counts(take(engine, name)) for _ in range(2)] == [{"added": 1}, {"unchanged": 1}]
    node = only(engine)
    assert (node.name, node.props["text"]) == ("Leases", f"# Leases\n\n{prose(1)}")
    assert node.props.get("published_at") == (None if name in ("addresses.csv", "instapaper.html") else DAY)


def test_no_note_is_lost_when_a_page_is_saved_twice_or_in_two_services(engine, web, tmp_path):
    url = web.url("/page")
    web.routes["/page"] = html_page("Leases", prose(1))
    rows = [f"Saved,{url},Try it,An opening", f"Saved,{url}/,Ask Ida,", f"Saved,{url},,Later words", f"Saved,{url},,"]
    pinboard = f'[{{"href": "{url}", "description": "Saved", "extended": "For the queue"}}]'
    write_files(tmp_path, {"a.csv": "\n".join(["title,url,note,excerpt", *rows]), "b.json": pinboard})
    assert counts(take(engine, "a.csv")) == {"added": 4, "unchanged": 1}
    assert counts(take(engine, "a.csv")) == {"unchanged": 5}
    take(engine, "b.json")
    take(engine, url)
    notes = engine.store.nodes([edge.source for edge in engine.store.edges([articles(engine)["Leases"].id], "in")])
    assert {note.props["text"] for note in notes.values()} == {"Try it", "Ask Ida", "Later words", "For the queue"}
    engine.call("forget", target=url)
    assert not articles(engine)


def test_equal_highlights_with_different_notes_are_both_kept(engine, tmp_path):
    rows = "".join(f"One.,https://example.org/queues,{note}\n" for note in ("Try", "Tried", "Tried"))
    write_files(tmp_path, {"a.csv": f"highlight,url,note\n{rows}"})
    assert counts(take(engine, "a.csv")) == {"added": 2, "unchanged": 1}


def test_rows_with_one_title_keep_their_addresses_when_the_pages_are_gone(engine, web, tmp_path):
    write_files(tmp_path, {"a.csv": f"title,url\nNotes,{web.url('/a')}\nNotes,{web.url('/b')}\n"})
    report = take(engine, "a.csv")
    assert counts(report) == {"added": 2} and "404" in report["notes"][0]


def test_nothing_is_fetched_for_an_export_in_a_folder_until_it_is_named(engine, web, tmp_path):
    web.routes["/page"] = html_page("Leases", prose(1))
    write_files(tmp_path, {"saved/a.csv": f"title,url\nSaved,{web.url('/page')}\n"})
    assert "name the file itself" in take(engine, "saved")["notes"][-1] and only(engine).props["text"] == ""
    assert counts(take(engine, "saved/a.csv")) == {"updated": 1} and only(engine).name == "Leases"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("readwise.csv", "Highlight,Book Title,Book Author,Note\nOne.,Queues,Ida One,\nTwo.,Queues,Ida One,Try\n"),
        (
            "My Clippings.txt",
            "".join(f"Queues (One, Ida)\n- At 1 | Added\n\n{t}\n==========\n" for t in ("One.", "Two.")),
        ),
    ],
    ids=["readwise", "kindle"],
)
def test_highlights(engine, tmp_path, name, content):
    write_files(tmp_path, {name: content})
    assert counts(take(engine, name)) == {"added": 2}
    assert related(engine, articles(engine)["Queues"], "CREATED_BY_PERSON") == ["ida one"]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<div><h2>Why</h2><p>R&amp;D</p></div>", "## Why\n\nR&D"),
        ("It&#x27;s one.<p>See <a href='https://a.test'>two</a>", "It's one.\n\nSee two"),
        ({"rendered": "<p>One</p>"}, "One"),
        ("<jats:p>One</jats:p>", "One"),
        *((text, text) for text in ("Use <p> if a < b", "Vec<T>", "# A\n\n<p>b</p>\n\n- c", "Write `<a>x</a>`.")),
    ],
)
def test_html_in_a_record_becomes_text_and_text_stays_text(engine, written, text):
    take(engine, write_lines("a.jsonl", [{"content": written}]))
    assert only(engine).props["text"] == text


@pytest.mark.parametrize("name", ["bookmarks.json", "bookmarks.csv"])
def test_posts_from_twitter_web_exporter(engine, tmp_path, name):
    post = {"id": "1764900000000000001", "full_text": "Renew &amp; fence", "screen_name": "Ida", "views_count": 40}
    table = f"{','.join(post)}\n{','.join(map(str, post.values()))}\n"
    write_files(tmp_path, {name: json.dumps([post], indent=2) if name.endswith("json") else "\ufeff" + table})
    assert counts(take(engine, name)) == {"added": 1}
    node = only(engine, "SocialPost")
    assert (node.id, node.props["text"]) == (f"social:x:{post['id']}", "Renew & fence")


@pytest.mark.parametrize("stray", ['text="Notes <b>on</b> queues"', 'text="The "best" blog"', 'text="A &raquo; B"'])
def test_a_stray_mark_does_not_lose_an_opml_file(engine, web, tmp_path, stray):
    web.routes["/feed"] = rss(item("Leases", description=prose(1)))
    outlines = f'<!-- <outline xmlUrl="{web.url("/old")}"/> --><outline {stray} xmlUrl="{web.url("/feed")}"/>'
    write_files(tmp_path, {"a.opml": f"<opml><body>{outlines}</body></opml>"})
    assert counts(take(engine, "a.opml")) == {"added": 1}


def test_an_epub(engine, tmp_path):
    about = "<title>Queues</title><creator>Ida One</creator><date>2021</date>"
    chapters = '<item id="a" href="a%20b.xhtml"/><item id="b" href="c.xhtml"/><itemref idref="b"/><itemref idref="a"/>'
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
        "book/package.opf": f"<package>{about}{chapters}</package>",
        "book/a b.xhtml": "<html><head><title/></head><body><h1>Two</h1></body></html>",
        "book/c.xhtml": '<?xml version="1.0"?><html><head><title>x</title></head><body><p>One</p></body></html>',
    }
    write_files(tmp_path, {"a.epub": zipped(members)})
    take(engine, "a.epub")
    assert [only(engine).props[key] for key in ("title", "text", "date")] == ["Queues", "One\n\n# Two", "2021"]


TYPESET = {
    "a.tex": "\\documentclass{article}\\newcommand{\\name}{\\textsc{Leases}}\\title{\\name}"
    "\\author{Ida One\\\\Lab}\n\\begin{document}\\maketitle\n"
    "\\section{Why} % a comment\n\\begin{itemize}\\item Use \\texttt{renew}\\end{itemize}\n"
    "\\begin{verbatim}\nif a:\n    b % 2\n\\end{verbatim}\n\\end{document}",
    "a.org": "#+TITLE: Leases\n#+AUTHOR: Ida One\n** Why\n\n- Use =renew=\n\n"
    "#+BEGIN_SRC\nif a:\n    b % 2\n#+END_SRC\n",
    "a.adoc": "= Leases\nIda One <i@a.test>\n:toc:\n\n== Why\n\n* Use `renew`\n\n----\nif a:\n    b % 2\n----\n",
}


@pytest.mark.parametrize("name", TYPESET)
def test_other_markup_becomes_markdown(engine, tmp_path, name):
    write_files(tmp_path, {name: TYPESET[name]})
    take(engine, name)
    node = only(engine)
    assert node.props["text"].removeprefix("# Leases\n\n") == "## Why\n\n- Use `renew`\n\n```\nif a:\n    b % 2\n```"
    assert (node.name, related(engine, node, "CREATED_BY_PERSON")) == ("Leases", ["ida one"])


def test_subtitles_lose_their_times(engine, tmp_path):
    cues = "1\n00:01.000 --> 00:02.000\n<v Ida>Renew\n\n00:02.000 --> 00:03.000\nRenew\nit"
    write_files(tmp_path, {"talk.vtt": f"WEBVTT\nKind: captions\n\n{cues}"})
    take(engine, "talk.vtt")
    assert only(engine).props["text"] == "Renew\nit"


REFUSED = {
    "a.rtf": (r"{\rtf1 Words}", "RTF"),
    "a.doc": (b"\xd0\xcf\x11\xe0" + bytes(99), "Word 97"),
    "a.odt": (zipped({"content.xml": ""}), "OpenDocument"),
    "a.pptx": (zipped({"ppt/presentation.xml": ""}), "PowerPoint"),
    "a.zip": (zipped({"a.md": ""}), "unpack it"),
    "a.enex": ('<?xml version="1.0"?><en-export/>', "Evernote"),
    "a.xml": ('<?xml version="1.0"?><records/>', "<records>"),
    "a.ics": ("BEGIN:VCALENDAR", "iCalendar"),
    "a.nbib": ("PMID- 1", "PubMed"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_read_is_refused_by_its_name(engine, tmp_path, name):
    content, cause = REFUSED[name]
    write_files(tmp_path, {name: content})
    assert cause in why(take(engine, name))
