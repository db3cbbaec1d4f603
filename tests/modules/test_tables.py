import json

import pytest

from loe.modules.results import TableEntry
from loe.modules.table_import import table_from_foundry, table_from_rows, warn_if_unreached
from loe.rules.house import HouseRules
from loe.rules.problems import Refused
from loe.rules.rows import Row


def rows(*rolls):
    letters = {"Roll": "A", "Result": "B"}
    return [Row({"Roll": roll, "Result": f"on {roll}"}, n, "t.csv", "", letters) for n, roll in enumerate(rolls, 2)]


def faults(name, rows):
    with pytest.raises(Refused) as error:
        table_from_rows(name, rows)
    return [(problem.code, problem.cell) for problem in error.value.problems], str(error.value)


def test_ranges_are_read_as_people_type_them():
    table = table_from_rows("Aethyr Severe", rows("67 to 00", "01–33", "34", "35 - 66"))
    assert table.name == "aethyr-severe"
    assert [(entry.low, entry.high) for entry in table.entries] == [(1, 33), (34, 34), (35, 66), (67, 100)]


@pytest.mark.parametrize(("name", "warnings"), [("wild-Mental", 0), ("wild-mentl", 1), ("residue-calamity", 0)])
def test_a_school_that_is_no_category_gets_a_warning(name, warnings):
    assert len(warn_if_unreached(table_from_rows(name, rows("1-30")), HouseRules())) == warnings


def test_from_and_to_are_read_and_a_blank_to_is_one_roll():
    table = table_from_rows(
        "wild-fire", [Row({"From": "1", "To": "29", "Result": "a"}), Row({"From": "30", "Result": "b"})]
    )
    assert table.entries == (TableEntry(1, 29, "a"), TableEntry(30, 30, "b"))


def test_a_total_beyond_the_calamity_table_reads_its_end():
    table = table_from_rows("residue-calamity", rows("3-28", "29+"))
    assert [table.entry(total) for total in (-2, 28, 29, 500)] == ["on 3-28", "on 3-28", "on 29+", "on 29+"]


def test_every_gap_and_overlap_is_refused_at_its_cell():
    found, text = faults("aethyr-minor", rows("2-40", "30-50", "60-90"))
    assert found == [("table-gap", "A2"), ("table-overlap", "A3"), ("table-gap", "A4"), ("table-gap", "")]
    assert all(words in text for words in ("covers 1;", "30-40 is covered twice", "covers 51-59", "covers 91-100"))


@pytest.mark.parametrize(
    ("name", "rolls", "code"),
    [
        ("wild-fire", ["1-31"], "table-range"),
        ("wild-fire", ["0-30"], "table-range"),
        ("isil-fire", ["1-9", "10+"], "table-range"),
        ("wild-fire", ["1-30", "9-5"], "unreadable"),
        ("wild-fire", ["1-2", "3-Jan"], "unreadable"),
        ("isil-fire", [], "table-gap"),
    ],
)
def test_a_range_that_cannot_be_rolled_is_refused(name, rolls, code):
    assert [code for code, _ in faults(name, rows(*rolls))[0]] == [code]


@pytest.mark.parametrize("name", ["severe", "wild-", "aethyr-severe-2"])
def test_an_unknown_table_is_refused_with_the_choices(name):
    assert "aethyr-severe, " in faults(name, rows("1-100"))[1]


@pytest.mark.parametrize(
    "result",
    [
        {"type": 0, "text": "Sparks: fly &amp; fall", "drawn": False},
        {"type": "text", "text": "<b>Sparks</b>: @UUID[Item.abc]{fly} &amp; fall", "documentId": None},
        {"type": 0, "text": "@UUID[Compendium.pack.Item.Sparks]: [[/r 1d4 #rounds]]{fly} & [[/r fall]]"},
        {"type": "text", "name": "Sparks", "description": "<p>fly</p><p>&amp; fall</p>"},
        {"type": "document", "name": "Sparks: fly & fall", "description": "", "documentUuid": "Item.abc"},
    ],
)
def test_old_and_new_foundry_exports_give_plain_words(result):
    export = {"name": "Fire", "formula": "1d30", "results": [result | {"range": [1, 30], "weight": 1}]}
    table = table_from_foundry("wild-fire", json.dumps(export).encode("utf-8-sig"), "t.json")
    assert table.entries == (TableEntry(1, 30, "Sparks: fly & fall"),)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff\xfe",
        b'{"name": "An actor"}',
        b'{"x":' + b"[" * 100_000,
        b'{"results": [{"range": [1], "text": "a"}]}',
        b'{"results": [{"range": [1, 30]}]}',
        b'{"results": [{"range": [1, 29], "text": "a"}]}',
    ],
    ids=range(7),
)
def test_a_faulty_foundry_export_is_refused_by_its_file(data):
    with pytest.raises(Refused, match=r"^t\.json: "):
        table_from_foundry("wild-fire", data, "t.json")
