"""A power that has some of everything, and helpers for editing its workbooks as a player would."""

import re
from pathlib import Path

from tests.support.edits import changed
from tests.support.saved_files import parts, zipped

VAEL = {
    "Budget": """
        | Resource | Balance | Monthly income | Yearly upkeep | Expires |
        | Ether    | 900     | 60             | 1.5           |         |
        | Geodes   | 40      |                |               |         |
        | PP       | 300     | 40             |               | year    |
        | Research | 50      |                |               |         |
        | Wealth   | 99      | 3              |               |         |
    """,
    "Mages": """
        | Name   | Rank     | Magic                        | Count | Free AoE | Place | Module  | Preparation speed |
        | Ysolde | Oracle   | D5 + Mov5 + Men5 + C5 + T5   |       | 1        | Keep  | aethyr  |                   |
        | Zoë    | Archmage | D4 + Mov3.5 + C4 + T4        |       |          | Keep  | residue | 1.5               |
        | Choir  | Master   | D4 + Mov3 + Men3 + C3 + T3   | 3     |          |       | isil    |                   |
        | Wren   | Master   | D4 + Mov4 + C3 + T3          |       |          | Ford  | wild    |                   |
        | Bram   | Adept    | D3 + Mov2                    |       |          |       |         |                   |
    """,
    "Units": """
        | Name   | Kind          | Base cost | Advancement | Batches | Type     | Place |
        | Guard  | technological | 1         | TL2         | 4.5     |          | Keep  |
        | Golems | artificed     | 1         | ML3         | 2       | infantry |       |
        | Wisps  | summoned      | 1/3       | 1           |         |          |       |
    """,
    "Spellbook": """
        | Name    | Magic         | Note        |
        | Sunfall | Destruction 4 | our old one |
    """,
}


def edited(path, edit, name="edited.xlsx"):
    """A copy beside the file, which `edit` has changed in openpyxl."""
    (copy := path.with_name(name)).write_bytes(changed(path, edit))
    return copy


def cell(sheet, column, row):
    """By the header in the sheet's first row."""
    return sheet.cell(row, [header.value for header in sheet[1]].index(column) + 1)


def places(problems):
    return [(problem.get("sheet"), problem.get("cell")) for problem in problems]


def without_hidden_sheets(data):
    """The two that are always hidden. Their tabs are cut out, which is far quicker than loading the workbook."""
    contents = parts(data)
    tabs = rb'<sheet name="(Workings|loe state)"[^>]*>'
    contents["xl/workbook.xml"], cut = re.subn(tabs, b"", contents["xl/workbook.xml"])
    assert cut
    return zipped(contents)


def sent_out(answer, power="Vael"):
    """The workbook that a command wrote for the power."""
    return Path(answer["workbooks"][power])
