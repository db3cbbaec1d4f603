"""One report in each of its renderings."""

import io
import re
from decimal import Decimal

import openpyxl
import pytest
from markdown_it import MarkdownIt

from loe.reports.document import Bullets, Document, Paragraph, Section
from loe.reports.markup import Tone
from loe.reports.table import ColumnKind, ReportColumn, ReportRow, ReportTable, RowKind
from loe.web.shared.templates import TEMPLATES
from loe.workbooks.write.builder import WorkbookBuilder
from loe.workbooks.write.sheets import Page

COLUMNS = [ReportColumn("Who"), ReportColumn("Ether", ColumnKind.FIGURE), ReportColumn("Why", ColumnKind.DETAIL)]
ROWS = [ReportRow(["Vael", Decimal("12.5"), "tithes"]), ReportRow(["All", -3], RowKind.TOTAL)]
REPORT = Document(
    "Y1 M1",
    [
        Section("Orders", [Bullets([Paragraph("Row 2", "refused", Tone.ALARM, ["too dear"])])]),
        Section("Balances", [ReportTable(COLUMNS, ROWS)]),
    ],
)
TABLE = "Who   Ether\nVael   12.5\n  tithes\nAll      -3"


def everywhere(text):
    """A report with this text in every place that takes any."""
    table = ReportTable([ReportColumn(text), *COLUMNS[1:]], [ReportRow([text, 1, text])])
    blocks = [Paragraph(text, text, details=[text]), Paragraph("", text), Bullets.of([text]), table]
    return Document(text, [Section(text, blocks)], text)


def as_html(document):
    return str(TEMPLATES.get_template("document.html").module.report(document))


def as_cells(document):
    builder = WorkbookBuilder("Report")
    Page(builder, "Report", (20, 20, 20, 20)).document(document)
    sheet = openpyxl.load_workbook(io.BytesIO(builder.close()))["Report"]
    return [[cell for cell in row if cell.value is not None] for row in sheet.iter_rows()]


def test_the_terminal_indents_under_headings_and_lines_up_figures():
    assert REPORT.as_text().splitlines() == [
        "Y1 M1",
        "  Orders",
        "    Row 2: refused",
        "      too dear",
        "  Balances",
        *(f"    {line}" for line in TABLE.splitlines()),
    ]


def test_colours_change_nothing_else():
    coloured = REPORT.as_text(coloured=True)
    assert "\x1b[31mrefused" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == REPORT.as_text()


def test_bbcode():
    assert REPORT.render("bbcode") == (
        "[b]Y1 M1[/b]\n\n[u][b]Orders[/b][/u]\n[list]\n[*][b]Row 2[/b]: refused\ntoo dear\n[/list]\n\n"
        f"[u][b]Balances[/b][/u]\n[code]\n{TABLE}\n[/code]\n"
    )


def test_markdown():
    assert REPORT.render("markdown") == (
        f"## Y1 M1\n\n### Orders\n\n- **Row 2**: refused  \n  too dear\n\n### Balances\n\n```\n{TABLE}\n```\n"
    )


def test_wikitext():
    text = REPORT.render("wiki")
    assert text.startswith("== Y1 M1 ==\n\n=== Orders ===\n\n* '''Row 2''': refused<br>too dear\n")
    assert '{| class="wikitable"\n|-\n! Who !! Ether\n|-\n| Vael || align="right" | 12.5\n' in text
    assert text.endswith("| '''All''' || align=\"right\" | '''-3'''\n|}\n")


def test_html_has_headings_and_marks_a_balance_below_zero():
    page = as_html(REPORT)
    assert "<h2>Orders</h2>" in page
    assert '<td class="figure short">\u22123</td>' in page


def test_a_sheet_keeps_numbers_as_numbers():
    assert ["Vael", 12.5, "tithes"] in [[cell.value for cell in row] for row in as_cells(REPORT)]


TYPED = [
    "[url=x]Vael[/url] [/code] [a](b) *c* _d_ ~~e~~ ||f||",
    "<script>x</script> </nowiki> &amp;",
    "```\n# heading\n> quote",
    "- item",
    "1. item",
    "{{template}} [[link]] ''it'' ~~~~ __TOC__ |} a || b",
    "@everyone @here <@123> <@&4> <#5>",
    "=1+1",
    "\x1b[2J",
]


@pytest.mark.parametrize("typed", TYPED)
def test_what_a_player_typed_stays_text(typed):
    plain, report = everywhere("\n".join("x" for _ in typed.splitlines())), everywhere(typed)

    def tags(html):
        return re.findall(r"</?\w+", html)

    assert re.findall(r"\[.*?\]", report.render("bbcode")) == re.findall(r"\[.*?\]", plain.render("bbcode"))
    markdown = MarkdownIt().enable("strikethrough")
    assert tags(markdown.render(report.render())) == tags(markdown.render(plain.render()))
    assert not re.search(r"@[\w&!]", report.render())
    outside_nowiki = re.sub(r"<nowiki>[^<]*</nowiki>", "x", report.render("wiki"))
    assert re.sub(r"[\w.` -]+", "", outside_nowiki) == re.sub(r"[\w.` -]+", "", plain.render("wiki"))
    assert tags(as_html(report)) == tags(as_html(plain))
    assert "\x1b[2J" not in report.as_text(coloured=True)
    assert all(cell.data_type != "f" for row in as_cells(report) for cell in row)


def test_a_short_report_is_one_part():
    assert REPORT.parts() == [REPORT.render().rstrip()]


def test_parts_are_cut_between_sections_where_they_can_be():
    sections = [Section(name, [Bullets.of([name * 70] * 4)]) for name in ("one", "two", "six")]
    assert [part.splitlines()[0] for part in Document("News", sections).parts()] == ["## News", "### six"]


def test_a_long_table_keeps_its_header_and_its_code_block_in_each_part():
    rows = [ReportRow([f"Power {number}", number]) for number in range(400)]
    parts = Document("", [ReportTable(COLUMNS, rows)]).parts()
    assert len(parts) > 1
    assert all(len(part) <= 2000 and part.startswith("```\nWho ") and part.endswith("\n```") for part in parts)
    assert re.findall(r"Power (\d+)", "".join(parts)) == [str(number) for number in range(400)]


@pytest.mark.parametrize("word", ["word ", "\N{DRAGON}"])
def test_no_part_is_too_long_however_long_the_text(word):
    report = everywhere(word * 3000)
    parts = report.parts()
    assert all(0 < len(part.encode("utf-16-le")) <= 4000 for part in parts)
    assert "".join(parts).count(word.strip()) == report.render().count(word.strip())


def test_a_table_of_phrases_is_a_list_everywhere_but_on_a_sheet():
    columns = [ReportColumn("Who"), ReportColumn("How many"), COLUMNS[2], ReportColumn("Cost", ColumnKind.PRICE)]
    table = ReportTable(columns, [ReportRow(["Guard", "2 batches", "<worn>", "4 PP"])], reads_as_list=True)
    report = Document("Forces", [table])
    assert report.as_text() == "Forces\n  Guard: 2 batches; 4 PP\n    <worn>"
    assert re.sub(r"<.*?>", " ", as_html(report)).split() == ["Guard:", "2", "batches", "4", "PP", "&lt;worn&gt;"]
    assert ["Guard", "2 batches", "<worn>", "4 PP"] in [[cell.value for cell in row] for row in as_cells(report)]


def test_changes_are_signed_and_a_table_may_bring_its_own_headers():
    rows = [
        ReportRow(["Ether", "M1"], RowKind.HEADER),
        ReportRow(["Income", 4], RowKind.CHANGE),
        ReportRow(["from wells", 4], RowKind.PART),
        ReportRow(["PP", "M1"], RowKind.HEADER),
    ]
    lines = Document("", [ReportTable(COLUMNS[:2], rows)]).as_text().splitlines()
    assert lines == ["Ether         M1", "Income        +4", "  from wells  +4", "", "PP            M1"]
