"""One power, Karsk, as a dozen players might have written it down."""

import io

import openpyxl

from loe.importer.power_file import read_recast, recast
from loe.rules.house import HouseRules
from loe.workbooks.read.spreadsheet import open_spreadsheet, parse_maps


def book(**tabs):
    """Each tab is a dict from a block's first cell to its rows."""
    saved = openpyxl.Workbook()
    saved.remove(saved.active)
    for title, blocks in tabs.items():
        sheet = saved.create_sheet(title.replace("_", " "))
        for corner, rows in blocks.items():
            for down, row in enumerate(rows):
                for across, value in enumerate(row):
                    sheet[corner].offset(down, across).value = value
    saved.save(data := io.BytesIO())
    return data.getvalue()


def read(content, name="karsk.txt", power="", mapping=None):
    """The roster, and the notes on how it was read."""
    data = content.encode() if isinstance(content, str) else content
    name = name if isinstance(content, str) else "karsk.xlsx"
    sheets = recast(open_spreadsheet(name, data).mapped(mapping or {}), HouseRules().categories, power)
    return read_recast(sheets, HouseRules(), 0), sheets.notes


def sound(content, **options):
    """The power, the warnings and the notes, of a file that has no problem."""
    roster, notes = read(content, power="Karsk", **options)
    assert [str(problem) for problem in roster.problems] == []
    return roster.power, [warning for warning in roster.warnings if warning.code != "upkeep-unknown"], notes


def imported(content, *maps):
    """The roster of a file that has no problem, given those mappings."""
    roster = read(content, power="Karsk", mapping=parse_maps(maps))[0]
    assert [str(problem) for problem in roster.problems] == []
    return roster


def statuses(roster):
    return {mage.name: mage.status for mage in roster.power.mages.values()}


LIVING = "Mages\nOlenka, Master, Mental 3\n"
ASH = "Ash, Adept, Mental 2\n"
ARMY = "Army\n2x Pikes (TL2, base 1)\n"
HEADER = ["Name", "Rank", "Magic"]
BUDGET = [["Resource", "Stockpile", "Annual income", "Income/month"], ["Ether", 50, 90], ["PP", 20, None, 15]]
ACROSS = [[None, "Ether", "PP"], ["Balance", 50, 20], ["Income per year", 90, "-"], ["Monthly income", None, 15]]
MAGES = [
    ["Mage", "Rank", "Magic", "Qty"],
    ["Olenka", "Archmage", "Destruction 4, Mental 3"],
    ["Embers", "Adepts", "Destruction 2", 5],
]
SCHOOLS = [
    ["Wizard", "Class", "#", "Dest", "Move", "Mental"],
    ["Olenka", "Archmage", 1, 4, 0, 3],
    ["Embers", "Adept", 5, 2, "-"],
]
UNITS = [
    ["Unit", "Base", "Level", "Caps", "Qty"],
    ["Hussars", 2, "TL3", "+1 carbines", 4],
    ["Ash Golems", 3, "ML4", "+2 Armour", 2],
]
HEADS = [
    ["Regiment", "Men", "Batch size", "Base cost", "TL", "ML", "Capabilities", "Cost"],
    ["Hussars", 400, 100, 2, 3, None, "carbines", 9],
    ["Ash Golems", 20, 10, 3, None, 4, "Armour +2", "20 PP"],
]


def turned(rows):
    width = max(map(len, rows))
    return list(zip(*([*row, *[None] * (width - len(row))] for row in rows), strict=True))


WORKBOOKS = {
    "stacked": {"Sheet1": {"A1": [["Karsk"]], "A3": ACROSS, "A8": [["MAGES"], *SCHOOLS], "A13": [["Army"], *UNITS]}},
    "side by side": {"Data": {"B1": [["Karsk"]], "B3": BUDGET, "G3": MAGES, "L4": HEADS}},
    "no gaps": {"Data": {"A1": [["Nation", "Karsk"], *BUDGET, *MAGES, *UNITS]}},
    "touching": {"Data": {"A1": [["Karsk"]], "A2": MAGES, "E2": UNITS, "A6": ACROSS}},
    "other tabs": {
        "Cover": {"B2": [["Karsk"]]},
        "Money": {"C3": ACROSS},
        "The_Coven": {"A1": SCHOOLS},
        "Army": {"A1": UNITS[:2]},
        "Constructs": {"A1": [UNITS[0], UNITS[2]]},
    },
    "loe's tabs with other columns": {
        "Power": {"A1": [["Name", "Karsk"]]},
        "Budget": {"A1": ACROSS},
        "Mages": {"A1": SCHOOLS},
        "Units": {"A1": HEADS},
    },
    "records across": {"All": {"A1": [["Karsk"]], "A3": BUDGET, "A7": turned(MAGES), "A12": turned(UNITS)}},
    "labels and values": {
        "Karsk": {
            "A1": [["Power:", "Karsk"], [], ["Ether", 50], ["Ether income", "90/yr"], ["PP", 20, "+15 a month"]],
            "E1": [
                *[["Name", "Olenka"], ["Rank", "Archmage"], ["Destruction", 4], ["Mental", 3], []],
                *[["Name", "Embers"], ["Count", 5], ["Rank", "Adept"], ["Magic", "D2"]],
            ],
            "H1": [
                *[["Hussars"], ["Base cost", 2], ["TL", 3], ["Caps", "+1 carbines"], ["Batches", 4], []],
                *[["Ash Golems"], ["Base cost", 3], ["ML", 4], ["Caps", "+2 Armour"], ["Batches", 2]],
            ],
        }
    },
}

TEXTS = {
    "stacked.csv": """Karsk;;;;
;;;;
Resource;Stock;Income/yr;Income/month;
Ether;50;90;;
PP;20;;15;
;;;;
Name;Rank;Destruction;Mental;Count
Olenka;Archmage;4;3;
Embers;Adept;2;;5
;;;;
Unit;Base cost;Advancement;Caps;Qty
Hussars;2;TL3;+1 carbines;4
Ash Golems;3;ML4;+2 Armour;2
""",
    "tables.md": """# Karsk
Founded in 412 by people who had run out of other places to go.

## Economy
| | Ether | PP |
|---|---|---|
| Stockpile | 50 | 20 |
| Income / yr | 90 | |
| Income / month | | 15 |

## Mages
Name | Rank | Magic | #
--- | --- | --- | ---
**Olenka** | Archmage | Destruction IV, Mental III |
Embers | Adepts | Destruction 2 | 5

## Army
| Unit | Type | Base | Level | Caps | Batches |
|:--|:--|--:|--:|:--|--:|
| Hussars | Tech | 2 | 3 | +1 carbines | 4 |
| Ash Golems | Artificed | 3 | 4 | +2 Armour | 2 |
""",
    "bbcode.txt": """[center][size=150][b]Karsk[/b][/size][/center]
[spoiler=Budget]
Stockpile: 50 Ether, 20 PP
Income: 90 Ether/yr, 15 PP/month
[/spoiler]
[table][tr][th]Name[/th][th]Rank[/th][th]Schools[/th][th]Qty[/th][/tr]
[tr][td]Olenka[/td][td]Archmage[/td][td]D4 + Men3[/td][td][/td][/tr]
[tr][td]Embers[/td][td]Adept[/td][td]D2[/td][td]5[/td][/tr][/table]
[b]Hussars[/b] x4 - TL3, base cost 2, +1 carbines
[b]Ash Golems[/b] x2 - base cost 3, +2 Armour (ML4)
""",
    "page.wiki": """{{Infobox nation
| name = Karsk
| ether = 50 (+90 per year)
| PP = 20 (+15 per month)
}}
== History ==
The first 300 years were spent arguing about the flag.
== Mages ==
{| class="wikitable"
! Name !! Rank !! Destruction !! Mental !! Number
|-
| [[Olenka]] || Archmage || 4 || 3 || 1
|-
| Embers || Adept || 2 || 0 || 5
|}
== Order of Battle ==
=== Hussars ===
''They sing on the march, badly.''
* 4 batches of 100
* Base Cost: 2
* +1 carbines (TL3)
=== Ash Golems ===
* Quantity: 20
* Batch size: 10
* Base Cost: 3
* Advancement: ML4
* Capabilities:
** +2 Armour
""",
    "labels.txt": """Name: Karsk

Ether
Balance: 50
Yearly income: 90
PP
Balance: 20
Monthly income: 15

Name: Olenka
Rank: Archmage
Destruction: 4
Mental: 3

Name: Embers
Rank: Adept
Number: 5
Magic: Destruction 2

Unit: Hussars
Kind: technological
Level: 3
Base cost: 2
Caps: carbines
Batches: 4

Unit: Ash Golems
ML: 4
Base cost: 3
Caps: +2 Armour
Qty: 2
""",
    "discord.txt": """__**Karsk**__ :fire:
hi all, finally got round to writing this up!
💰 **Ether:** 50 | +90/yr
🔨 **PP:** 20 | +15/mo
**Mages:**
- Archmage Olenka — Destruction 4 / Mental 3
- 5 Embers (Adepts) with Destruction 2
**Army:**
• Hussars ×4 | TL3 | base 2 | +1 carbines
• 2 batches of Ash Golems | ML4 | base 3 | +2 Armour
""",
    "headed.txt": """Karsk: Order of Battle

Stockpile
Ether: 50
PP: 20
Yearly income
Ether: 90
Monthly income
PP: 15

Mages: Olenka (Archmage; Destruction 4, Mental 3)
Embers (5): Adept, Level 2 Destruction
Units
4 Hussars: base 2, TL3, +1 carbines.
2 Ash Golems: base 3, ML4, +2 Armour.
Total: 76 PP
""",
    "aligned.txt": """**Karsk**
```
               Ether   PP
Stockpile      50      20
Income/year    90
Income/month           15

Name     Rank       Magic          Count
Olenka   Archmage   D4, Mental 3
Embers   Adept      D2             5

Unit               Base   Caps          Qty
Hussars (TL3)      2      +1 carbines   4
Ash Golems (ML4)   3      +2 Armour     2
```
""",
    "pasted.txt": "Karsk\n"
    + "\n\n".join("\n".join("\t".join(str(c or "") for c in row) for row in rows) for rows in (ACROSS, MAGES, UNITS)),
}
