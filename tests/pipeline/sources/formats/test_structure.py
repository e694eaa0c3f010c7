"""Every format is stored as Markdown with its headings, lists, tables and code."""

import pytest

from graftwork.pipeline.sources.formats import archives, html
from graftwork.pipeline.sources.formats import docx as word
from tests.pipeline.sources.samples import docx, prose

CODE = "```\ndef renew(job):\n    job.until = 30\n```"


def page(title, body):
    menu = "<nav><ul><li><a href='/'>Home</a></li><li><a href='/a'>About</a></li></ul></nav>"
    markup = f"<html><head><title>{title}</title></head><body>{menu}<div>{body}</div><footer>Imprint</footer></body>"
    return html.main_text(html.parse(markup.encode())).text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h2>Use <code>wait</code><a href='#w'>¶</a></h2><p>Now\n too</p>", "## Use `wait`\n\nNow too"),
        ("<ul><li>a<ol><li><p>b</p><p>c</p></li></ol></li><li>d</li></ul>", "- a\n  - b\n\n    c\n\n- d"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ("<ul><li>a<pre>x\n  y</pre></li></ul>", "- a\n\n  ```\n  x\n    y\n  ```"),
        ("<table><tr><th>a<th>b<tr><td>x|y<td><p>1<p>2</table>", "| a | b |\n| --- | --- |\n| x\\|y | 1 2 |"),
        ("<table><tr><td><h1>A</h1><ul><li>b</ul><td>c</table>", "# A\n\n- b\n\nc"),
        ("<p>a<br>b<br> <br>c</p>", "a\nb\n\nc"),
        ("<p><code>a`b</code> <del>old</del></p>", "``a`b`` ~~old~~"),
        ("<p>10<sup>6</sup>, 2<sup>nd</sup>, 2<sup>n+1</sup>, CO<sub>2</sub></p>", "10^6, 2nd, 2^(n+1), CO2"),
        ("<p>In 2020<sup><a href='#n'>3</a></sup></p>", "In 2020[3]"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
        ("<pre><code class='language-md'>```\nx\n```</code></pre>", "````md\n```\nx\n```\n````"),
    ],
)
def test_html_becomes_markdown(markup, text):
    assert html.fragment(markup).text == text


@pytest.mark.parametrize(
    "lines",
    [
        "def renew(job):<br>    job.until = 30",
        "<div>def renew(job):</div><div>    job.until = 30</div>",
        "<div>def renew(job):</div>\n<div>    job.until = 30</div>",
        "<span>def renew(job):<br></span><span>    job.until = 30<br></span><button>Copy</button>",
        "<span class='lineno'>1</span>def renew(job):\n<span class='lineno'>2</span>    job.until = 30",
    ],
)
def test_lines_of_code_stay_lines(lines):
    text = page("Leases", f"<article><p>{prose(1)}</p><pre><code>{lines}</code></pre><p>{prose(2)}</p></article>")
    assert text == f"{prose(1)}\n\n{CODE}\n\n{prose(2)}"


def test_release_notes_lose_no_list_or_section():
    first = f"<article><h2>2.0.0</h2><p>{prose(1, 200)}</p></article>"
    second = "<article><h2>1.9.0</h2><h3>Removed</h3><ul><li><a href='/w'>wait</a></li></ul></article>"
    assert page("Changelog", first + second) == f"## 2.0.0\n\n{prose(1, 200)}\n\n## 1.9.0\n\n### Removed\n\n- wait"


def test_release_notes_keep_a_warning_and_drop_a_sidebar():
    asides = "<aside class='warning'>Back up first.</aside><aside>Sponsors</aside>"
    text = page("Release notes", f"<h1>Notes</h1><h2>2.0.0</h2><p>{prose(1)}</p>{asides}<h2>1.0.0</h2><p>{prose(2)}")
    assert "Back up first." in text and "Sponsors" not in text


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def read_word(*body):
    return word.read(archives.Archive(docx("".join(body))))


def test_a_word_document_becomes_markdown():
    code = '<w:pStyle w:val="HTML Preformatted"/>'
    cells = "".join(f"<w:tc>{paragraph(run(cell))}</w:tc>" for cell in "ab")
    found = read_word(
        paragraph(run("Leases"), '<w:pStyle w:val="Title"/>'),
        paragraph(run("Steps"), '<w:pStyle w:val="Heading2"/>'),
        paragraph(run("Call ") + run("renew", '<w:rFonts w:ascii="Consolas"/>'), "<w:numPr/>"),
        paragraph(run("often"), '<w:numPr><w:ilvl w:val="1"/></w:numPr>'),
        paragraph(run("def renew(job):"), code),
        paragraph(run("    job.until = 30"), code),
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>",
    )
    assert found.title == "Leases"
    assert found.text == f"# Leases\n\n## Steps\n\n- Call `renew`\n  - often\n\n{CODE}\n\n| a | b |\n| --- | --- |"
    assert found.places == [(0, "Leases"), (10, "Steps")]


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (f"<w:f><w:num>{run('1')}</w:num><w:den>{run('n+1')}</w:den></w:f>", "1/(n+1)"),
        (f"<w:sSup><w:e>{run('10')}</w:e><w:sup>{run('6')}</w:sup></w:sSup>", "10^6"),
        (f"<w:rad><w:deg/><w:e>{run('2')}</w:e></w:rad>", "sqrt(2)"),
        (f"{run('2')}<w:d><w:e>{run('a+b')}</w:e></w:d>", "2(a+b)"),
        (f"{run('2')}<w:f><w:num>{run('1')}</w:num><w:den>{run('2')}</w:den></w:f>{run('x')}", "2 1/2 x"),
    ],
)
def test_an_equation_keeps_its_meaning(equation, text):
    assert read_word(paragraph(f"<w:oMath>{equation}</w:oMath>")).text == text


def test_a_struck_run_is_marked():
    assert read_word(paragraph(run("old", "<w:strike/>") + run(" new"))).text == "~~old~~ new"


def test_a_raised_run_is_an_exponent():
    assert read_word(paragraph(run("10") + run("6", '<w:vertAlign w:val="superscript"/>'))).text == "10^6"
