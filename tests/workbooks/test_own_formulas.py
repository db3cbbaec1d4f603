"""A player's formula comes back only if Excel would open a workbook that has it."""

import pytest

from loe.formats.formulas import copied, parse_formula, spell
from loe.formats.styled import CellReference
from loe.rules.problems import Unreadable


@pytest.mark.parametrize(
    "text",
    [
        "-A1%+(B2-$C$3)^2",
        'IF(A1>=1,"a ""b"", (c",)',
        "IF(A1,,2)&TODAY()",
        "SUM(A:A,3:4,'It''s mine'!B2:C9)",
        "SUM((A1,B2))",
        "SUM({1,-2;3,4})",
        "SUM(A1:INDEX(A:A,3))+SUM(INDEX(A:A,2):B9)",
        "SUM( A1 , 1.5E+20 )",
        "_xlfn.LET(_xlpm.x,A1,_xlpm.x*2)",
        "_xlfn._xlws.SORT(A1:A9)",
        "IFERROR(#REF!+#N/A,TRUE)",
        f'"{"x" * 255}"',
    ],
)
def test_a_sound_formula_is_kept_as_it_is(text):
    assert spell(parse_formula(text).parts) == text


@pytest.mark.parametrize(
    ("text", "completed"),
    [("ROUND(A1)", "ROUND(A1,0)"), ("IF(A1>1)", "IF(A1>1,TRUE)"), ("ROUNDUP(SUM(A1,2))*2", "ROUNDUP(SUM(A1,2),0)*2")],
)
def test_an_argument_that_only_excel_needs_is_filled_in(text, completed):
    assert spell(parse_formula(text).parts) == completed


@pytest.mark.parametrize(
    "text",
    [
        *("", "A1+", "*A1", "A1 B1 2", "(A1", "A1)", "()", "1,2", "(1;2)", "SUM(1;2)", "SUM(1+)", "A1:", '"open'),
        *("{A1}", "{1+2}", "{1,2;3}", "{}", "{{1}}", "1_0"),
        *("CEILING(A1)", "CEILING(A1,1,1)", "VLOOKUP(A1)", "SUM()", "PI(1)"),
        f'"{"x" * 256}"',
        f'"{"🐉" * 128}"',
        "ABS(" * 65 + "1" + ")" * 65,
        "1+" * 4096 + "1",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_formula_that_excel_does_not_allow_is_refused(text):
    with pytest.raises(Unreadable):
        parse_formula(text)


def test_references_and_names_are_told_from_text_that_looks_like_them():
    parts, names = parse_formula('LOG10(B2)&"C3"&Rate&_xlfn.BYROW(_xlpm.x,_xleta.SUM)&true')
    assert [type(part) for part in parts] == [str, CellReference, str]
    assert names == {"RATE"}


def test_a_copy_moves_the_rows_that_are_not_fixed():
    parts = parse_formula("A2+A$2+SUM(B:B)").parts
    assert [spell(copied(parts, down)) for down in (3, -2)] == ["A5+A$2+SUM(B:B)", "#REF!+A$2+SUM(B:B)"]
