"""Whatever a trace says, no format reads it as markup. The HTML report is tried in a browser, in html/."""

import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from snowcheck.report import safe
from tests.report.records import MARKUP, audit_quoting, render

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARTS = [*"<>&\"'`*_[]()|#!~\\{}:@$-+=.1a \n\r\t\x00\x1b", "<b>", "://", "::error", "##[", "&lt;", "1. "]
awkward = st.lists(st.sampled_from(PARTS), min_size=1, max_size=12).map("".join)


def with_markup(test):
    for text in MARKUP:
        test = example(text)(test)
    return given(awkward.filter(str.strip))(test)


@with_markup
def test_the_terminal_gets_no_escape_code_and_a_ci_runner_no_command(text):
    out = render("text", *audit_quoting(text))
    assert not CONTROL.search(out)
    assert not re.search(r"^\s*::\w|##(vso)?\[", out, re.MULTILINE)


def test_the_terminal_shows_markup_as_it_was_written():
    assert "[bold red]x[/] [/oops] [link=file]y[/link] :smile: \\x1b[2J" in render(
        "text", *audit_quoting(MARKUP[1])
    )


def markdown_shape(text):
    tokens = MARKDOWN.parse(render("markdown", *audit_quoting(text)))
    inline = [child for token in tokens for child in token.children or ()]
    marks = [(child.type, child.content) for child in inline if child.type not in ("text", "code_inline")]
    return [token.type for token in tokens], marks


@with_markup
def test_markdown_keeps_its_shape(text):
    assert markdown_shape(text) == markdown_shape("plain")


@with_markup
def test_escaped_markdown_reads_as_the_text(text):
    cell = MARKDOWN.parse(f"| h |\n|---|\n| {safe.markdown(text)} |")[-5]
    shown = "".join(child.content for child in cell.children)
    assert shown == " ".join(safe.visible(text).split())


@pytest.mark.parametrize("word", ["https://example.com/a", "www.example.com", "@team", "#12", ":smile:"])
def test_what_a_forge_would_link_or_expand_goes_in_a_code_span(word):
    assert safe.markdown(f"see {word}") == f"see `{word}`"


def junit_shape(text):
    out = render("junit", *audit_quoting(text))
    assert "[[ATTACHMENT|" not in out
    return [(element.tag, sorted(element.attrib)) for element in ElementTree.fromstring(out).iter()]


@with_markup
def test_junit_keeps_its_shape(text):
    assert junit_shape(text) == junit_shape("plain")


@with_markup
def test_a_sarif_message_holds_no_link_or_placeholder(text):
    [run] = json.loads(render("sarif", *audit_quoting(text)))["runs"]
    for result in run["results"]:
        unescaped = re.sub(r"\\.|\{\{|\}\}", "", result["message"]["text"])
        assert not re.search(r"[\[\]{}]", unescaped)
        assert not CONTROL.search(unescaped)


@with_markup
def test_json_is_printable_and_gives_the_text_back(text):
    out = render("json", *audit_quoting(text))
    assert not CONTROL.search(out)
    assert json.loads(out)["runs"][0]["stages"][1]["output"] == text


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_a_spreadsheet_gets_no_formula(cell):
    assert safe.csv_cell(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-12.5", "+3", "1e-5", "a=b", ""])
def test_a_spreadsheet_gets_numbers_and_words_unchanged(cell):
    assert safe.csv_cell(cell) == cell


def test_an_error_message_that_lists_stored_names_commands_no_ci_runner(cli, write_jsonl):
    name = "brief\n::error::forged ##[group]"
    cli("audit", write_jsonl([{"run_id": "r", "stage": "s", "output": "Done.", "pipeline": name}]))
    result = cli("report", "--pipeline", "other")
    assert (result.code, "forged" in result.err) == (2, True)
    assert not re.search(r"::error|##\[", result.err)
