import random

import pytest

from loe.rules import limits
from loe.rules.problems import Refused
from loe.workbooks.read.spreadsheet import open_spreadsheet, read_bytes
from tests.support import saved_files
from tests.support.saved_files import CAST, CLEAN, GIVE, HEADER, ORDERS, POWER, cells, ods, parts, patched, xlsx, zipped

XLSX = xlsx([HEADER, CAST, GIVE])
ODS = ods(saved_files.ods_row(saved_files.ods_cell("cast"), saved_files.ods_cell("2", repeats=2), repeats=2))
CSV = 'Action,Mage,Quantity\ncast,"Zoë",2\nTotal,,2\n'.encode()
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
ENTITIES = b'<!DOCTYPE workbook [<!ENTITY a "b">]><workbook '
STRICT = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main", b"http://purl.oclc.org/ooxml/spreadsheetml/main"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("Vael.xlsx", b"", "empty"),
        ("Vael.xlsx", XLSX[:-100], "cut short"),
        ("Vael.xlsx", patched(XLSX, b"<workbook ", ENTITIES, "xl/workbook.xml"), "damaged"),
        ("Vael.xlsx", patched(XLSX, *STRICT, "xl/workbook.xml"), "Strict"),
        ("Vael.xlsx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("Vael.ods", ods("", "<encryption-data/>"), "password"),
        ("Vael.xls", OLD_OFFICE, "old Excel"),
        ("Vael.xlsx", ODS, "end in .ods"),
        ("Vael.csv", XLSX, "end in .xlsx"),
        ("Vael.xlsx", CSV, "end its name in .csv"),
        ("Vael.xlsx", b"\n<!DOCTYPE html><title>Sign in</title>", "web page"),
        ("Vael.xlsx", zipped({"word/document.xml": ""}), "not a spreadsheet"),
        ("Vael.csv", bytes(range(256)), "not text"),
        ("~$Vael.xlsx", b"\x04Vael", "lock file"),
        ("Vael.csv", b"a" * (limits.FILE_BYTES + 1), "over 10 MB"),
        ("Vael.xlsx", zipped({"xl/workbook.xml": bytes(limits.UNPACKED_BYTES + 1)}), "over 50 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        open_spreadsheet(name, data)
    assert refusal.value.problems[0].file == name


def test_a_path_gives_its_bytes_or_the_reason_why_not(tmp_path):
    (path := tmp_path / "Vael.csv").write_bytes(CSV)
    assert read_bytes(path) == CSV
    path.write_bytes(bytes(limits.FILE_BYTES + 1))
    for bad, cause in (path, "over 10 MB"), (tmp_path, "is a folder"), (tmp_path / "Orm.csv", "no such file"):
        with pytest.raises(Refused, match=cause):
            read_bytes(bad)


def test_a_sheet_is_parsed_only_when_it_is_asked_for():
    data = xlsx([HEADER, CAST, GIVE], edit=lambda sheet: sheet.parent.create_sheet("Power"))
    book = open_spreadsheet("Vael.xlsx", zipped(parts(data) | {"xl/worksheets/sheet2.xml": "<cut"}))
    assert cells(book.table(ORDERS)) == CLEAN
    assert "damaged" in book.table(POWER).problems[0].message
    with pytest.raises(Refused, match="damaged"):
        book.texts("Power")


def corrupted(data, chance):
    at = chance.randrange(len(data))
    junk = chance.choice([b"", b"9", b"-", b"99999999", b'"', b"<", b",", chance.randbytes(1)])
    return data[:at] if chance.random() < 0.1 else data[:at] + junk + data[at + chance.randrange(3) :]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "data"), [("a.xlsx", XLSX), ("a.ods", ODS), ("a.csv", CSV)], ids=["xlsx", "ods", "csv"]
)
def test_a_corrupted_file_gives_rows_or_a_problem_and_nothing_else(name, data):
    chance, outcomes = random.Random(1), set()
    for attempt in range(300):
        if name == "a.csv" or attempt % 3 == 0:
            broken = corrupted(data, chance)
        else:
            contents = parts(data)
            part = chance.choice([part for part in contents if "theme" not in part and "docProps" not in part])
            broken = zipped(contents | {part: corrupted(contents[part], chance)})
        try:
            book = open_spreadsheet(name, broken)
            found = book.table(ORDERS)
            book.near_misses(["Orders"])
            book.texts("Orders")
            outcomes.add("rows" if found and not found.problems else "problem")
        except Refused:
            outcomes.add("problem")
    assert outcomes == {"rows", "problem"}
