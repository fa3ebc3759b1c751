"""A diff in the terminal and as a comment."""

import re
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from lineal.changes.records import Casualty, Change, ChangeKind, Diff, FailedAssertion
from lineal.graph.affected_readers import AffectedReader
from lineal.graph.consequences import AffectedDashboard, AffectedJob, AffectedPerson, AffectedTest
from lineal.graph.reach import Reached
from lineal.graph.records import ProblemRecord
from lineal.model.severities import Severity
from lineal.render.diff_comment import to_markdown
from lineal.render.diffs import diff_lines

AWKWARD = [
    "@data-team #12 !3 ~bug %v1 $x$ :tada: GH-1",
    "[a](http://localhost) ![b](c) www.example.com me@example.com <http://localhost>",
    "</details><img src=x><!-- &amp;",
    "a | b\n---|---\n# c\n> d",
    "x\n```\n/merge\n```mermaid\r/close\u2028/approve",
    "` `` *a* _b_ ~~c~~ \\",
    "`@a` `` `<b>`, `",
    '"] --> x["\x1b[2J[red]\ud800',
]


def everywhere(word, count=1):
    """A diff that has `word` in each place where users' text can be."""
    names = [f"{word}{number or ''}" for number in range(count)]
    breaks = [Casualty(name, "view", word, word, 1) for name in names]
    kind, now = ChangeKind.COLUMN_DROPPED, datetime.now(UTC)
    return Diff(
        False,
        Severity.BREAKING,
        word,
        changes=[
            Change(name, word, severity, kind, word, word, word, word, 1, breaks, waived=word)
            for severity in (Severity.BREAKING, Severity.SAFE)
            for name in names
        ],
        impact=[Reached(name, c, 1, "breaks", "view") for name in names for c in names[:10]],
        flows=[(word, f"{name}!") for name in names],
        assertions=[FailedAssertion(word, word, names) for _ in names],
        jobs=[AffectedJob(name, word) for name in names],
        tests=[AffectedTest(name, word, word, "breaks", word) for name in names],
        dashboards=[AffectedDashboard(name, "report", "rows", names, word) for name in names],
        people=[AffectedPerson(name, names) for name in names],
        readers=[AffectedReader(name, 2, now, names, names) for name in names],
        problems=[ProblemRecord("syntax", word, word, word, 1, 1, word, word) for _ in names],
        notes=names,
        selector=" ".join(names),
    )


def typical():
    casualty = Casualty("daily", "view", "it names orders.total", "daily.sql", 3)
    return Diff(
        False,
        Severity.BREAKING,
        "main",
        changes=[
            Change("items", "note", Severity.SAFE, ChangeKind.COLUMN_ADDED, "was added"),
            Change(
                *("orders", None, Severity.CHANGES_ROWS, ChangeKind.ROWS_CHANGED, "a new filter"),
                *("where paid", "where paid\nand shipped"),
                waived="agreed with finance",
            ),
            Change(
                *("orders", "total", Severity.BREAKING, ChangeKind.COLUMN_DROPPED, "was dropped"),
                breaks=[casualty],
                fails=True,
            ),
        ],
        impact=[Reached("daily", "revenue", 1, "breaks", "view")],
        flows=[("orders", "daily")],
        people=[AffectedPerson("finance", ["daily"])],
        selector="orders+ tag:x",
    )


def terminal(diff):
    console = Console(width=200, force_terminal=False)
    with console.capture() as captured:
        for line in diff_lines(diff):
            console.print(line)
    return captured.get()


def parsed(comment):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(comment)
    return [token for block in blocks for token in (block, *(block.children or ()))]


def structure(comment):
    return [
        (token.type, token.info, token.content * (token.type == "html_block"))
        for token in parsed(comment)
        if token.type not in ("text", "code_inline")
    ]


def is_in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


def test_the_terminal_tells_the_worst_first():
    assert is_in_order(
        terminal(typical()),
        "Failed: 3 changes (1 breaking, 1 changes-rows, 1 safe, 1 waived)",
        *("orders", "breaking  total", "breaks view daily: it names orders.total  daily.sql:3"),
        *("- where paid", "+ where paid and shipped", "waived: agreed with finance"),
        *("Safe (1)", "items.note", "Downstream (1)", "revenue", "finance"),
        "dbt build --select 'orders+ tag:x'",
    )


def test_the_comment_tells_the_worst_first_and_folds_the_rest():
    assert is_in_order(
        to_markdown(typical()),
        *("Lineal: failed", "`orders.total`", "Breaks view `daily`: it names `orders.total`"),
        "```diff\n- where paid\n+ where paid\n+ and shipped\n```",
        *("Waived: agreed with finance", "Owners: `finance`", "```mermaid", "n0 --> n1"),
        *("<details>", "`items.note`", "</details>", "dbt build --select 'orders+ tag:x'"),
    )


def test_no_change_takes_a_line():
    diff = Diff(True, None, "main")
    assert terminal(diff) == "Passed: no changes  against main\n"
    assert to_markdown(diff) == "### ✅ Lineal: passed\n\nNo changes, against `main`.\n"


@pytest.mark.parametrize("word", AWKWARD)
def test_users_text_stays_text(word):
    comment = to_markdown(everywhere(word))
    assert structure(comment) == structure(to_markdown(everywhere("plain")))
    outside_code = " ".join(token.content for token in parsed(comment) if token.type == "text")
    assert not re.search(r"[@#!~%$&/\\]|www|:\w|-\d", outside_code)
    assert not re.search(r"^\s*/", comment, re.MULTILINE)
    [diagram] = [token.content for token in parsed(comment) if token.info == "mermaid"]
    assert len(re.findall(r'^  n\d\["[^"<`\n]+"\]$', diagram, re.MULTILINE)) == 2
    assert "\x1b" not in terminal(everywhere(word))


@pytest.mark.parametrize("name", ["a`b", "`a`", "a|b", "<b>", "a\\", "__a__"])
def test_a_name_is_shown_as_it_is(name):
    tokens = parsed(to_markdown(everywhere(name)))
    assert f"{name}.{name}" in [token.content for token in tokens if token.type == "code_inline"]


@pytest.mark.parametrize("word", ["orders", "😀" * 2000, "`" * 1000, "a @ " * 30], ids=len)
def test_a_large_diff_fits_and_says_what_was_cut(word):
    comment = to_markdown(everywhere(word, 60))
    assert len(comment.encode()) < 65_000
    tags = "".join(token.content for token in parsed(comment) if token.type == "html_block")
    assert re.fullmatch(r"(<details><summary>[^<]+</summary>\n</details>\n){9}", tags)
    assert re.search(r"… and \d+ more", comment)
    assert "The diagram leaves out 49 datasets." in comment


def test_the_terminal_counts_what_it_leaves_out():
    diff = everywhere("orders", 120)
    for change in diff.changes:
        change.breaks = []
    shown = terminal(diff)
    assert is_in_order(shown, "240 changes", "… and 20 more", "Safe (120)", "… and 100 more")
