"""Nothing in one power's file can stop a turn or keep any power from a sound workbook."""

from html import escape
from io import BytesIO
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import ZipFile

from loe import player
from loe.campaign import Campaign, Upload
from scripts.forms import workbook
from scripts.simulator.chance import Chance
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.twins import answer_mildly, copy_of

_TITLES = (
    "🐉 Dragon army upkeep plan for year two",
    "🐉" * 20,
    "Plans: [a/b]?",
    "'quoted'",
    "summary",
    "History",
    "R&D <old>",
    "Plan",
    "Plan ",
    "A1",
    "\u200b",
    "_x0041_",
)
_TEXTS = (
    "_xD83D__xDE00_",
    "half _xD83D_",
    "_xDE00_ half",
    "bell _x0007_ _x0000_ _xFFFE_",
    "_x005F_x0041_",
    "<r>a & b</r>",
    "<r><t>open</r>",
    "=1+1",
    "{=A1}",
    "{0} {x}",
    "]]> \"' \u202e",
    "http://example.invalid/" + "x" * 300,
    "🐉" * 400,
)
_SOUND_FORMULAS = ("1+1", 'IF(1>2;"a;b";"<&>")', "ROUND(2.5)", "SUM({1;2})", '"_x0007_"', "-(1)%")
_UNSOUND_FORMULAS = (
    "1+",
    "(1",
    "1)",
    "1 2",
    "SUM()",
    "CEILING(1)",
    '"open',
    f'"{"x" * 300}"',
    "#WHAT!",
    "1+" * 5000 + "1",
)
"""Excel calls a workbook that has one of these damaged."""
_LONGEST_TITLE = 31
_ODS = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"

_Sheets: TypeAlias = dict[str, list[list[tuple[str, str]]]]
"""By title, rows of cells. Each is its text, and the formula that gave it, if any."""


class OddFiles(Law):
    """One power adds an order, in a file whose sheet names, texts and formulas are as odd as a spreadsheet allows."""

    name = "odd-files"
    share = 0.03

    def check(self, case: Case) -> None:
        sender = case.chance.choice([each for each in case.before.playing if not case.after.powers[each.id].retired])
        power, new_name = sender.name, case.after.powers[sender.id].name
        own = {title: _odd_rows(case.chance) for title in case.chance.sample(_TITLES, 5)}
        order = [("spend", ""), ("1 Ether", ""), (case.chance.choice(_TEXTS), ""), *_odd_rows(case.chance)[0][:1]]
        sheets = {"Orders": [[(heading, "") for heading in ("Action", "Amount", "Note", "Mine")], order], **own}
        file = _as_ods(sheets) if case.chance.happens(0.5) else _as_xlsx(sheets)
        story = f"{power} sent {file.name}, with the sheets {list(own)}"
        with copy_of(case.unplayed) as twin:
            try:
                twin.submit([file], power=power, add=True)
                answer_mildly(twin)
                files = Campaign(twin.folder).turn(allow_missing=True).files
            except Exception as error:
                raise Broken(f"one power's file stopped the turn: {error!r}", story) from error
            if missing := {each.name for each in case.after.playing} - files.workbooks.keys():
                raise Broken(f"{min(missing)} got no workbook", story, *map(str, files.failures))
            if fault := _fault_of(files.workbooks[new_name], own_sheets=len(own)):
                raise Broken(f"{power}'s next workbook {fault}", story)
            player.check(files.workbooks[new_name])
        case.tally[self.name, "files"] += 1


def _odd_rows(chance: Chance) -> list[list[tuple[str, str]]]:
    formulas = ("", "", chance.choice(_SOUND_FORMULAS), chance.choice(_UNSOUND_FORMULAS))
    return [[(chance.choice(_TEXTS), formula) for formula in chance.shuffled(formulas)] for _ in range(3)]


def _fault_of(path: Path, own_sheets: int) -> str:
    """Say why Excel would not open the workbook, or what it lacks. Empty if all is well."""
    with ZipFile(path) as archive:
        try:
            parts = {name: fromstring(archive.read(name)) for name in archive.namelist()}
        except ParseError as error:
            return f"is not XML: {error}"
    titles = [sheet.attrib["name"] for sheet in parts["xl/workbook.xml"].iterfind(".//{*}sheet")]
    if any(len(title.encode("utf-16-le")) > 2 * _LONGEST_TITLE for title in titles):
        return "has a sheet whose name is too long"
    if len(titles) - 1 - titles.index("loe state") < own_sheets:
        return "lacks some of its player's sheets"
    formulas = {formula.text for part in parts.values() for formula in part.iterfind(".//{*}f")}
    unsound = formulas.intersection([*_UNSOUND_FORMULAS, "ROUND(2.5)"])
    return f"has the formula {str(unsound.pop())[:40]}" if unsound else ""


def _as_ods(sheets: _Sheets) -> Upload:
    def cell(text: str, formula: str) -> str:
        worked = f' table:formula="of:={escape(formula)}"' if formula else ""
        return (
            f'<table:table-cell office:value-type="string"{worked}><text:p>{escape(text)}</text:p></table:table-cell>'
        )

    tables = []
    for title, rows in sheets.items():
        lines = (f"<table:table-row>{''.join(cell(*each) for each in row)}</table:table-row>" for row in rows)
        tables.append(f'<table:table table:name="{escape(title)}">{"".join(lines)}</table:table>')
    spaces = " ".join(f'xmlns:{name}="{_ODS.format(name)}"' for name in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{''.join(tables)}</office:spreadsheet></office:body>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
    }
    return Upload("odd.ods", _zipped(parts))


def _as_xlsx(sheets: _Sheets) -> Upload:
    """A plain workbook is given these names and cells directly, since XlsxWriter would refuse or mend them."""

    def cell(text: str, formula: str) -> str:
        if formula:
            return f'<c t="str"><f>{escape(formula.replace(";", ","))}</f><v>{escape(text)}</v></c>'
        return f'<c t="inlineStr"><is><t>{escape(text)}</t></is></c>'

    with ZipFile(BytesIO(workbook("", "", power=None, **{f"Tab{at}": [] for at in range(len(sheets))}))) as plain:
        parts = {name: plain.read(name).decode() for name in plain.namelist()}
    for at, (title, rows) in enumerate(sheets.items()):
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(f'"Tab{at}"', f'"{escape(title)}"')
        part = f"xl/worksheets/sheet{at + 1}.xml"
        lines = "".join(f"<row>{''.join(cell(*each) for each in row)}</row>" for row in rows)
        parts[part] = f"{parts[part].partition('<sheetData>')[0]}<sheetData>{lines}</sheetData></worksheet>"
    return Upload("odd.xlsx", _zipped(parts))


def _zipped(parts: dict[str, str]) -> bytes:
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()
