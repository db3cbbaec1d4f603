"""What the player sees of the order form: headers, help, dropdowns, standing orders and the estimates beside them."""

from collections.abc import Sequence

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from loe.rules import limits
from loe.rules.rows import Row
from loe.turn.actions import ACTIONS
from loe.workbooks.dossier import Standpoint
from loe.workbooks.layout import ESTIMATES, ORDERS, SPELLBOOK
from loe.workbooks.spec import Column
from loe.workbooks.writing.order_form import hidden
from loe.workbooks.writing.order_form.checking import checking
from loe.workbooks.writing.order_form.lookups import lookups
from loe.workbooks.writing.order_form.pricing import pricing
from loe.workbooks.writing.order_form.reading import reading
from loe.workbooks.writing.order_form.saved import before_orders, saved_values
from loe.workbooks.writing.order_form.verdicts import REFUSED
from loe.workbooks.writing.style import INK, MUTED, PALE, RULE, Style, prepare_for_print

_ESTIMATED_ROWS = 60
_ROWS_AFTER_STANDING = 20
_ROWS_TO_INSERT = 5
_NEW_SPELLS = 200
_LAST_COMMON = "Amount"
_WIDTHS = {"Check": 34, "Magic": 26, "AoE": 7, "Geode cost": 7}
_FIGURES = ("Capabilities", "ML")
"""The input columns that are not text, which is what keeps 1/2 and 1-3 from turning into dates."""
_MORE_HELP = {
    "Action": "\n".join(f"{name}: {action.help}" for name, action in ACTIONS.items()),
    "Check": (
        "Red: the order would be refused, and so costs nothing. After a ? the balances are unknown until that row is "
        "mended or moved to the end; the order itself may be fine.\n"
        "Not checked: whether a free order (use, activate, dispel, counter, disband, giving a casting) can be carried "
        "out, trades, the moderator's rulings, counters and dice. An order that needs a ruling is left out of the "
        "balances.\n"
        "A row that you insert is counted; copy these grey cells into it to see its figures. Rows below the grey "
        "cells are still orders."
    ),
    "PP cost": "For artifice, the instalment that is paid now.",
    "Weeks": "For one casting, at the mage's speed.",
}


def write_order_form(book: Workbook, sheet: Worksheet, style: Style, standpoint: Standpoint | None) -> None:
    """With no standpoint the form is blank and has no estimates. The Spellbook sheet must be in the book."""
    columns = [column for column in ORDERS.columns if not column.shown]
    standing = standpoint.power.standing if standpoint else []
    rows = max(_ESTIMATED_ROWS, len(standing) + _ROWS_AFTER_STANDING)
    spellbook_rows = _NEW_SPELLS + (len(standpoint.power.spellbook) if standpoint else 0)
    sources: dict[str, str | list[str]] = {column.name: list(column.choices) for column in columns if column.choices}
    sources |= {"Magic": f"={SPELLBOOK.name}!$A$2:$A${spellbook_rows}", "Repeat": ["monthly"]}
    if standpoint:
        after = [column.name for column in columns].index(_LAST_COMMON) + 1
        columns[after:after] = sorted(ESTIMATES, key=lambda column: column.name == "Check")
        workings = book.add_worksheet(hidden.NAME, hidden.Workings)
        workings.hide()
        _work_out(workings, sheet, standpoint, columns, rows, spellbook_rows)
        _write_estimates(sheet, style, workings, standpoint, columns, rows)
        sources |= {name: workings.list_of(name) for name in ("Mage", "Unit", "Name")}

    for at, column in enumerate(columns):
        _write_column(sheet, style, at, column, standing)
        if source := sources.get(column.name):
            sheet.data_validation(1, at, limits.ROWS, at, {"validate": "list", "source": source, "show_error": False})
    sheet.set_row(0, 32)
    sheet.freeze_panes(1, 1)
    prepare_for_print(sheet)
    sheet.fit_to_pages(2, 0)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)


def _write_column(sheet: Worksheet, style: Style, at: int, column: Column, standing: Sequence[Row]) -> None:
    cells = None if column.shown else style.input if column.name in _FIGURES else style.input_text
    sheet.set_column(at, at, _WIDTHS.get(column.name, column.width), cells)
    sheet.write_string(0, at, column.name, style.header_shown if column.shown else style.header)
    help = f"{column.help}\n{_MORE_HELP.get(column.name, '')}".strip()
    width, per_line = (560, 85) if len(help) > 300 else (280, 40)
    lines = sum(len(line) // per_line + 1 for line in help.splitlines())
    sheet.write_comment(0, at, help, {"width": width, "height": 16 * lines + 20, "font_size": 9})
    for number, row in enumerate(standing, 1):
        if column.name in row.cells and not column.shown:
            sheet.write_string(number, at, row.cells[column.name], cells)


def _work_out(
    workings: hidden.Workings,
    sheet: Worksheet,
    standpoint: Standpoint,
    columns: Sequence[Column],
    rows: int,
    spellbook_rows: int,
) -> None:
    setting = standpoint.setting
    power = before_orders(standpoint.power, setting)
    steps = [*reading(setting.rules, spellbook_rows), *pricing(power, setting.rules), *checking(power, setting)]
    workings.lay_out(lookups(power, setting), 1 + rows + _ROWS_TO_INSERT)
    workings.work_out(steps, sheet, [column.name for column in columns])


def _write_estimates(
    sheet: Worksheet,
    style: Style,
    workings: hidden.Workings,
    standpoint: Standpoint,
    columns: Sequence[Column],
    rows: int,
) -> None:
    saved = list(saved_values(standpoint.power, standpoint.setting))
    saved += [{}] * (rows - len(saved))
    shown = {column.name: at for at, column in enumerate(columns) if column.shown}
    for name, at in shown.items():
        look = style.format(
            bg_color=PALE,
            font_color=MUTED if name.endswith("left") else INK,
            border=1,
            border_color=RULE,
            valign="top",
            align="left" if name == "Check" else "right",
            shrink=True,
        )
        formula = workings.shown(name)
        for number, values in enumerate(saved, 1):
            sheet.write_formula(number, at, formula, look, values.get(name, ""))

    letter = xl_col_to_name(shown["Check"])
    verdict = f"INDEX(${letter}:${letter},ROW())"
    block = (1, min(shown.values()), rows, max(shown.values()))
    colours = {f'=LEFT({verdict},{len(REFUSED)})="{REFUSED}"': style.bad}
    colours[f'=OR(LEFT({verdict},1)="?",LEFT({verdict},5)="Needs")'] = style.format(bg_color="#FFE9B3")
    for criteria, colour in colours.items():
        sheet.conditional_format(*block, {"type": "formula", "criteria": criteria, "format": colour})
    sheet.conditional_format(*block, {"type": "cell", "criteria": "<", "value": 0, "format": style.bad})
