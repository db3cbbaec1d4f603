"""Forum, chat and wiki text, read as the lines that its reader sees."""

import random

import pytest

from loe.formats.markup import read_markup
from loe.rules import limits
from loe.rules.problems import Unreadable


@pytest.mark.parametrize(
    ("marked", "text", "flags"),
    [
        ("[b]Army[/b]", "Army", {"bold"}),
        ("[U]Army[/U]:", "Army:", {"bold"}),
        ("**Army**", "Army", {"bold"}),
        ("'''Army'''", "Army", {"bold"}),
        ("''A story.''", "A story.", {"italic"}),
        ("''Terns", "Terns", {"italic"}),
        ("3 '''Terns", "3 Terns", set()),
        ("12'' guns", "12'' guns", set()),
        ("*A story.*", "A story.", {"italic"}),
        ("== Army ==", "Army", {"heading"}),
        ("## Army", "Army", {"heading"}),
        ("[h2]Army[/h2]", "Army", {"heading"}),
        ("[*][b]Ilse[/b] casts", "Ilse casts", {"item"}),
        ("12. cast", "cast", {"item"}),
        ("*cast", "cast", {"item"}),
        ("* cast *it* now", "cast it now", {"item"}),
        ("1. ~~cast~~", "cast", {"item", "struck"}),
        ("[s]cast[/s]", "cast", {"struck"}),
        ("give ~~5~~ 6 Ether", "give 6 Ether", {"struck_words"}),
        ("> cast", "cast", {"quoted"}),
        ('[quote="Ilse, post: 4"]cast[/quote]', "cast", {"quoted"}),
        ("```cast```", "cast", {"code"}),
        ('[spoiler="Orders"]cast[/spoiler]', "cast", {"spoilers"}),
        ("cast ||Mental 2||", "cast Mental 2", set()),
        ("// cast", "// cast", {"comment"}),
        ("<!-- cast -->", "cast", {"comment"}),
        ("cast <!-- why -->it", "cast it", set()),
        ("+2 Armour (ML4)<br>", "+2 Armour (ML4)", set()),
        ("-12 Ether for #1-2, 2*3*4 and a_b_c", "-12 Ether for #1-2, 2*3*4 and a_b_c", set()),
        ("[[Ilse Varr|Ilse]] &amp; [Bo](https://example.org) \\*", "Ilse & Bo *", set()),
        ("cast [a second time] [twice]", "cast [a second time] [twice]", set()),
    ],
)
def test_a_line_says_what_it_was(marked, text, flags):
    (line,) = read_markup(marked)
    assert line.text == text
    assert {name for name in line.__struct_fields__ if getattr(line, name)} - {"mark", "depth"} == {
        "number",
        "text",
        *flags,
    }


def test_two_exclamation_marks_part_cells_only_in_a_wikis_line_of_headings():
    lines = read_markup("{|\n! Name !! Batches\n|-\n| Charge!! Lancers || 3\n|}")
    assert [line.cells for line in lines] == [("Name", "Batches"), ("Charge!! Lancers", "3")]


def test_italics_that_are_never_closed_end_with_their_line():
    assert [line.italic for line in read_markup("''Terns\nGulls")] == [True, False]


def test_lines_keep_their_numbers_and_a_quote_ends_with_its_line():
    lines = read_markup("> theirs\r\nmine\r\n\r\n```text\r\none<br>two\r\n```\r\n[[Category: X]]\r\nlast")
    assert [(line.number, line.text, line.quoted, line.code, line.after_gap) for line in lines] == [
        (1, "theirs", True, False, False),
        (2, "mine", False, False, False),
        (5, "one<br>two", False, True, True),
        (8, "last", False, False, False),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "| A | B | C |\n|---|:-:|---|\n| x\\|y | | **z** |",
        "A | B | C\n--- | --- | ---\nx\\|y | | z",
        "[table]\n[tr][th]A[/th][th]B[/th][th]C[/th][/tr]\n[tr]\n[td]x|y[/td]\n[td][/td][td]z[/td][/tr][/table]",
        '{| class="wikitable"\n! A !! B !! C\n|-\n| x\\|y\n|\n| style="a" | z\n|}',
    ],
)
def test_every_dialects_table_gives_the_same_cells(table):
    lines = read_markup(f"{table}\nafter")
    assert [(line.table, line.cells) for line in lines] == [(1, ("A", "B", "C")), (1, ("x|y", "", "z")), (0, ())]


def test_bold_that_never_ends_stops_at_its_line():
    assert [line.bold for line in read_markup("[b]one\ntwo")] == [True, False]


@pytest.mark.parametrize("opening", ["[quote]", "[s]", "<!--"])
def test_a_span_that_would_hide_the_rest_must_end(opening):
    with pytest.raises(Unreadable, match="line 2 opens"):
        read_markup(f"one\n{opening}two\nthree")


@pytest.mark.slow
def test_too_many_lines_are_refused():
    with pytest.raises(Unreadable, match="5,000 filled lines"):
        read_markup("a\n" * (limits.ROWS + 100))


def test_any_text_gives_lines_or_a_refusal():
    marks = "[b] [/b] [s] [/s] [quote] [/quote] [spoiler=O] [spoiler] [/spoiler] [td] [/tr] [table] [/table] [*] [h1] "
    marks += "** * _ ~~ ``` '' == # > | || |- {| |} {{ }} <br> <!-- --> \\ &#0; &#x110000; [[ ]] --- word 1. \u200b"
    parts = [*marks.split(), " ", "\n", "\n"]
    dice = random.Random(1)
    for _ in range(1500):
        text = "".join(dice.choices(parts, k=dice.randint(1, 14)))
        try:
            lines = read_markup(text)
        except Unreadable:
            continue
        assert all(line.text and 1 <= line.number <= text.count("\n") + 1 for line in lines), text
