"""Files as programs other than loe save them."""

from io import BytesIO

import openpyxl
import pytest

from loe.formats.delimited import decode
from loe.formats.marked_copy import marked
from loe.formats.styled import Collector, Quota
from loe.formats.xlsx_styled import StyledXlsx
from loe.rules.problems import Refused
from loe.workbooks.read.spreadsheet import open_spreadsheet
from loe.workbooks.write.builder import WorkbookBuilder
from loe.workbooks.write.sheets import put
from tests.support.saved_files import (
    CAST,
    CLEAN,
    GIVE,
    HEADER,
    cells,
    ods,
    ods_cell,
    ods_row,
    parts,
    patched,
    read,
    written,
    xlsx,
    zipped,
)

ODS = ods(ods_row(ods_cell("cast"), ods_cell("Zoë"), ods_cell("2")))


def styled(data, name="Vael.xlsx"):
    content = open_spreadsheet(name, data).content
    source = content if name.endswith("ods") else StyledXlsx(content)
    source.collect("Orders", collector := Collector("Orders", Quota()))
    return collector


def test_a_value_under_a_merged_cell_is_not_read():
    data = xlsx([HEADER, ["cast", "Zoë", 9], ["give", None, None, "1 Ether"], ["give", None, None, "9 Ether"]])
    merges = b'</sheetData><mergeCells><mergeCell ref="B2:C2"/><mergeCell ref="D3:D4"/></mergeCells>'
    assert [row.cells for row in read(patched(data, b"</sheetData>", merges)).rows] == [
        {"Action": "cast", "Mage": "Zoë"},
        {"Action": "give", "Amount": "1 Ether"},
        {"Action": "give", "Amount": "1 Ether"},
    ]


def test_an_ods_needs_no_mimetype():
    assert cells(read(zipped({"content.xml": parts(ODS)["content.xml"]}), name="Vael.ods")) == CLEAN[:1]


@pytest.mark.parametrize(
    "rename",
    [lambda name: name.replace("xl/", "book/"), lambda name: name.replace("xl/", "")],
    ids=["another folder", "no folder"],
)
def test_the_parts_of_an_xlsx_may_be_anywhere(rename):
    moved = {rename(name): rename(part.decode()) for name, part in parts(xlsx([HEADER, CAST, GIVE])).items()}
    assert cells(read(zipped(moved))) == CLEAN


@pytest.mark.parametrize("rename", [str.upper, lambda name: name.replace("/", "\\")], ids=["capitals", "backslashes"])
def test_the_parts_of_an_xlsx_may_be_spelled_otherwise_in_the_zip(rename):
    assert (
        cells(read(zipped({rename(name): part for name, part in parts(xlsx([HEADER, CAST, GIVE])).items()}))) == CLEAN
    )


@pytest.mark.parametrize(
    ("generator", "settings", "date"),
    [
        ("MicrosoftOffice/16.0 MicrosoftExcel/CalculationVersion-27425", "", "1900-01-11T00:00:00"),
        ("LibreOffice/7.4", "", "1900-01-10"),
        ("LibreOffice/7.4", '<table:null-date table:date-value="1904-01-01"/>', "1904-01-12"),
    ],
)
def test_a_small_number_in_a_date_cell_of_an_ods_is_the_number_that_was_typed(generator, settings, date):
    eleven = f'<table:table-cell office:value-type="date" office:date-value="{date}"/>'
    data = ods(ods_row(ods_cell("cast"), ods_cell(), eleven))
    data = patched(data, b"<office:spreadsheet>", f"<office:spreadsheet>{settings}".encode(), "content.xml")
    data = zipped(parts(data) | {"meta.xml": f"<meta:generator>{generator}</meta:generator>"})
    assert cells(read(data, name="Vael.ods")) == [{"Action": "cast", "Quantity": "11"}]


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        (
            "Vael.docx",
            {
                "_rels/.rels": '<r><Relationship Id="1" Type="a/officeDocument" Target="word/document.xml"/></r>',
                "word/document.xml": '<w:document xmlns:w="w"/>',
            },
        ),
        ("Vael.odt", {"content.xml": "<office:body><office:text></office:text></office:body>"}),
    ],
)
def test_a_word_processors_document_is_to_be_saved_as_text(name, contents):
    with pytest.raises(Refused, match="save it as plain text"):
        open_spreadsheet(name, zipped(contents))


@pytest.mark.parametrize(
    ("coded", "text"), [("_xD83D__xDE00_", "😀"), ("a_xD83D_", "a\ufffd"), ("_xDE00_b", "\ufffdb")]
)
def test_an_emoji_may_be_written_as_two_codes(coded, text):
    assert read(xlsx([HEADER, ["cast", coded]])).rows[0].cells["Mage"] == text


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_name_in_windows_1252_is_not_taken_for_another_script(end):
    text = f"Orders\nÉowyn casts Destruction 3{end}"
    assert decode(text.encode("cp1252")) == text


def test_text_that_looks_like_xml_is_written_as_text():
    builder = WorkbookBuilder("Test")
    put(builder.add("Plan", None), 0, 0, "<r>a & b</r>")
    assert open_spreadsheet("Test.xlsx", builder.close()).texts("Plan") == [["<r>a & b</r>"]]


@pytest.mark.parametrize("code", ['General" PP"', "0.##", "000", "#,##0.00;[Red]-#,##0.00"])
def test_a_number_format_of_an_xlsx_is_kept(code):
    sheet = styled(written(lambda book, sheet: sheet.write(1, 0, 5, book.add_format({"num_format": code})))).sheet
    assert sheet.looks[sheet.cells[-1].look]["num_format"] == code


@pytest.mark.parametrize(
    ("number", "code"),
    [
        ('<n:number n:min-integer-digits="1"/><n:text> PP</n:text>', r"General \P\P"),
        ('<n:number n:decimal-places="2" n:min-decimal-places="0" n:min-integer-digits="1"/>', "0.##"),
        ('<n:number n:decimal-places="0" n:min-integer-digits="3"/>', "000"),
        ('<n:number n:decimal-places="1" n:min-integer-digits="1" n:grouping="true"/>', "#,##0.0"),
        ('<n:number n:decimal-places="0" n:min-integer-digits="1"/><n:text>%</n:text>', r"0\%"),
    ],
)
def test_a_number_format_of_an_ods_becomes_excels(number, code):
    styles = f'<n:number-style n:name="N1">{number}</n:number-style><n:style n:name="c" n:data-style-name="N1"/>'
    data = ods(ods_row('<table:table-cell table:style-name="c" office:value="5"><text:p/></table:table-cell>'))
    sheet = styled(zipped(parts(data) | {"styles.xml": f'<n:all xmlns:n="n">{styles}</n:all>'}), "Vael.ods").sheet
    assert sheet.looks[sheet.cells[-1].look]["num_format"] == code


def test_a_sheet_whose_styles_openpyxl_refuses_keeps_its_cells():
    found = styled(patched(xlsx([["plan", 3]]), b'<family val="2"', b'<family val="34"', "xl/styles.xml"))
    assert ([cell.value for cell in found.sheet.cells], found.lost) == (["plan", 3], {"formatting"})


def test_a_marked_copy_keeps_every_formula_and_its_saved_value():
    def fill(book, sheet):
        sheet.write_row(1, 0, ["cast"])
        sheet.write_formula("B2", '="Zo"&"ë"', None, "Zoë")
        sheet.write_formula("C2", "=1+1", None, 2)
        year = book.add_worksheet("Year")
        year.write_formula("A1", '="<"&"&"', book.add_format({"bold": True}), "<&")
        year.write_formula("A2", "=1>0", None, True)
        year.write_array_formula("A3:A3", "{=SUM(2*{1,2})}", None, 6)

    copy = marked(written(fill), [], [])
    assert cells(read(copy)) == CLEAN[:1]
    assert openpyxl.load_workbook(BytesIO(copy))["Orders"]["C2"].value == "=1+1"
    assert list(openpyxl.load_workbook(BytesIO(copy), data_only=True)["Year"].values) == [("<&",), (True,), (6,)]


def test_a_saved_zero_is_still_a_zero_in_a_marked_copy():
    data = written(lambda book, sheet: (sheet.write("A2", "cast"), sheet.write_formula("C2", "=1-1", None, 0)))
    copy = marked(patched(data, b' fullCalcOnLoad="1"', b"", "xl/workbook.xml"), [], [])
    assert cells(read(copy)) == [{"Action": "cast", "Quantity": "0"}]
