import html
import io
import re
import shutil
import subprocess
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len
from rich.console import Console

from lineal import Lineal, LinealError
from lineal.render.documents import printed
from lineal.render.documents.drawing import drawn
from lineal.render.documents.files import content_of, document_of
from lineal.render.documents.parts import Arrow, Box, Cell, Diagram, Document, Section, listing
from lineal.render.documents.terminal import document_lines
from tests.servers import require

MARKUP = '<script>a()</script>#panic("x")[$y$]\\n[bold]{{7*7}}&amp;'
STEERING = "\x1b[2J\u202eevil\x07"
SVG = "{http://www.w3.org/2000/svg}"


def report(*sections):
    return Document("Report", "subject", Cell("Summary."), [], list(sections))


def pdf_text(content, *options):
    program = require(shutil.which("pdftotext"), "Poppler is not installed")
    done = subprocess.run([program, *options, "-", "-"], input=content, capture_output=True)
    return done.stdout.decode()


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def text_of(document, format):
    content = content_of(None, document, format)
    if format == "html":
        page = Page(content)
        assert page.tags.isdisjoint({"script", "link", "img", "iframe"})
        assert all(link.startswith("#") for link in page.links)
        return page.text
    return pdf_text(content, "-raw") if format == "pdf" else content.decode()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A report of each kind, on data whose names, owners and descriptions are all hostile."""
    source, model = f"source{MARKUP}📊", f"model{MARKUP}"
    with Lineal(tmp_path_factory.mktemp("hostile")) as lineal:
        lineal.add(source, columns=["id"])
        lineal.add(model, kind="model", columns=["score"])
        lineal.link(f"{source}.id", f"{model}.score", reason=MARKUP + STEERING)
        for name in (source, model):
            lineal.describe(name, owner=[f"owner{STEERING}"], description=MARKUP + STEERING)
        return {
            "audit": lineal.audit(f"{model}.score"),
            "erasure": lineal.erasure(f"{source}.id"),
            "exposure": lineal.exposure(source),
            "model": lineal.model(model),
            "trust": lineal.trust(model),
        }


@pytest.mark.parametrize("kind", ["audit", "erasure", "exposure", "model", "trust"])
def test_names_and_descriptions_stay_text(results, kind):
    document = document_of(kind, results[kind])
    assert document.sections[-1].title == "Gaps"
    for format in ("text", "html", "pdf"):
        text = "".join(text_of(document, format).split())
        assert MARKUP in text, format
        assert "<U+202E>evil" in text, format
        assert not re.search("[\x1b\x07\u202e]", text), format


def test_a_terminal_reads_no_markup_and_gets_no_long_line():
    rows = [("漢字" * 30, "[red]plain[/red] " * 9)] * 60
    console = Console(file=io.StringIO(), force_terminal=True)
    lines = list(document_lines(report(listing("Wide", ["Name", "Note"], rows, "")), 80))
    console.print(*lines)
    assert "[red]plain[/red]" in console.file.getvalue()
    assert max(cell_len(line.plain) for line in lines) <= 80
    assert sum(line.plain.startswith("  Name") for line in lines) == 50
    assert "10 more" in lines[-1].plain


def test_a_long_table_repeats_its_headings_and_stays_on_the_page():
    rows = [(f"row{n}", "W" * 90, Cell("a_long_name." * 12, "code")) for n in range(40)]
    sections = listing("Rows", ["Heading", "B", "C"], rows, ""), Section(code="x" * 400)
    content = content_of(None, report(*sections), "pdf")
    pages = [page for page in pdf_text(content).split("\f") if "row" in page]
    assert len(pages) > 1
    assert all("Heading" in page and f"Page {n} of" in page for n, page in enumerate(pages, 1))
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', pdf_text(content, "-bbox")))) < 546


def test_a_letter_without_a_font_is_written_as_its_number():
    text = text_of(report(Section(paragraphs=["Выручка \U000f0001"])), "pdf")
    assert "Выручка <U+F0001>" in text
    assert "no font" in " ".join(text.split())


def test_a_pdf_names_its_extra(monkeypatch):
    monkeypatch.setattr(printed, "find_spec", lambda _: None)
    with pytest.raises(LinealError, match=r"\[pdf\]"):
        printed.to_pdf(report())


def diagram(count, pairs):
    boxes = [Box(str(n), f"t{n}") for n in range(count)]
    return Diagram(boxes, [Arrow(str(source), str(target)) for source, target in pairs])


def places(drawing):
    svg = ElementTree.fromstring(drawing.svg)
    corners = [(float(box.get("x")), float(box.get("y"))) for box in svg.iter(f"{SVG}rect")]
    return dict(zip((text.text for text in svg.iter(f"{SVG}text")), corners, strict=True))


def test_boxes_lie_apart_and_below_what_feeds_them():
    pairs = [*((n, 0) for n in range(1, 10)), (10, 1), (10, 0), (11, 10), (11, 9)]
    drawing = drawn(diagram(12, pairs))
    at = places(drawing)
    assert (len(at), drawing.note) == (12, "")
    assert all(at[f"t{source}"][1] < at[f"t{target}"][1] for source, target in pairs)
    assert all(a[1] != b[1] or abs(a[0] - b[0]) >= 164 for a, b in combinations(at.values(), 2))


def test_a_large_or_circular_diagram_keeps_what_is_nearest():
    drawing = drawn(diagram(500, [*((n + 1, n) for n in range(499)), (1, 3), (2, 2), (0, 999)]))
    assert list(places(drawing))[-1] == "t0"
    assert f"{len(places(drawing))} of 500" in drawing.note
    labelled = drawn(Diagram([Box("a", "<b>&")], [])).svg
    assert html.escape("<b>&") in labelled
