"""What the player sees of the order form: headers, help, dropdowns, the orders so far and the estimates beside them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name

from loe.engine.model.submission import Submission
from loe.engine.orders.actions import ACTIONS
from loe.reports.data import PowerView
from loe.rules import limits
from loe.workbooks.estimates import hidden
from loe.workbooks.estimates.checking import checking
from loe.workbooks.estimates.lookups import lookups
from loe.workbooks.estimates.played import played_tables
from loe.workbooks.estimates.pricing import pricing
from loe.workbooks.estimates.reading import reading
from loe.workbooks.estimates.retyping import retyped
from loe.workbooks.estimates.saved import before_orders, saved_values
from loe.workbooks.estimates.verdicts import REFUSED
from loe.workbooks.layout import ORDERS, SPELLBOOK
from loe.workbooks.spec import Column
from loe.workbooks.writing.builder import WorkbookBuilder
from loe.workbooks.writing.rows import Formula, RowSheet
from loe.workbooks.writing.style import BLUSH, HEADER, INK, PALE, PAPER, RED, RULE, Style

_FEWEST_ROWS, _SPARE_ROWS, _MOST_ROWS = 50, 10, 150
"""With estimates. Each row takes over a hundred formulas, so a form has only as many as its player is likely to use."""
_ROWS_TO_INSERT = 5
_NEW_SPELLS = 200
_COMMON = {"Action": 9, "Mage": 13, "Magic": 18, "AoE": 5, "Unit": 12, "Quantity": 9, "Options": 10, "Name": 12}
_COMMON |= {"Amount": 10, "Target": 11, "For": 9, "Phase": 11, "Month": 7, "Repeat": 8}
_SHOWN = {"Ether cost": 6, "Geode cost": 7, "PP cost": 5, "Weeks": 7, "Ether left": 6, "Geodes left": 8, "PP left": 5}
_WIDTHS = _COMMON | _SHOWN | {"Check": 28}
"""The columns that fit on a screen and on a printed page, in order. The rare ones follow."""
_FIGURES = ("Capabilities", "ML")
"""The input columns that are not text, which is what keeps 1/2 and 1-3 from turning into dates."""
_MORE_HELP = {
    "Action": "\n".join(f"{name}: {action.help}" for name, action in ACTIONS.items()),
    "Check": (
        "Red: the order would be refused, and its price is not paid. After a ? the balances are unknown until that "
        "row is mended or moved to the end; the order itself may be fine. Played: a settled phase has run it, and the "
        "balances start after it.\n"
        "Not checked: whether a free order (use, activate, dispel, counter, disband, sending a casting) can be carried "
        "out, the other side of a trade, the moderator's rulings, counters and dice. An order that needs a ruling is "
        "left out of the balances.\n"
        "A row that you insert is counted; copy these grey cells into it to see its figures. Rows below the grey "
        "cells are still orders."
    ),
    "PP cost": "For artifice, the instalment that is paid now.",
    "Weeks": "For one casting, at the mage's speed.",
}


def write_order_form(
    builder: WorkbookBuilder,
    sheet: RowSheet,
    power_view: PowerView | None,
    submission: Submission | None = None,
    last_month: int = 0,
) -> None:
    """With no power_view the form is blank and has no estimates. The Spellbook sheet must be in the book.

    `submission` is what the power has sent for this month, and `last_month` how many orders it gave for the last.
    """
    by_name = {column.name: column for column in ORDERS.columns if power_view or not column.shown}
    columns = [by_name[name] for name in dict.fromkeys([*_WIDTHS, *by_name]) if name in by_name]
    sources: dict[str, str | list[str]] = {column.name: list(column.choices) for column in columns if column.choices}
    spellbook_rows, rows = _NEW_SPELLS, _FEWEST_ROWS
    _write_header(sheet, builder.style, columns)
    if power_view:
        submission, situation = submission or Submission(), power_view.situation
        power, orders = before_orders(power_view.power, submission, situation), submission.rows(power_view.power)
        spellbook_rows += len(power.spellbook)
        rows = min(_MOST_ROWS, max(rows, last_month + _SPARE_ROWS, len(orders) + _SPARE_ROWS))
        steps = [*reading(power, situation.rules, spellbook_rows), *pricing(power, situation.rules)]
        steps += checking(power, situation)
        tables = lookups(power, situation) | played_tables(power_view.power, power)
        workings = hidden.Workings(steps, tables, [column.name for column in columns], rows + _ROWS_TO_INSERT)
        workings.write(builder.add_table(hidden.NAME, None))
        saved = saved_values(power_view.power, submission, situation, tables)
        _write_rows(sheet, builder.style, workings, columns, rows, retyped(orders), saved)
        _colour_estimates(sheet, builder.style, columns, rows + _ROWS_TO_INSERT)
        sources |= {name: workings.list_of(name) for name in ("Mage", "Unit", "Name")}
    sheet.print_area(0, 0, max(rows, sheet.last_row), sum(column.name in _WIDTHS for column in columns) - 1)
    sources |= {"Magic": f"={SPELLBOOK.name}!$A$2:$A${spellbook_rows}", "Repeat": ["monthly"]}
    for at, column in enumerate(columns):
        if source := sources.get(column.name):
            sheet.data_validation(1, at, limits.ROWS, at, {"validate": "list", "source": source, "show_error": False})


def _write_header(sheet: RowSheet, style: Style, columns: Sequence[Column]) -> None:
    """Help is in notes, since a validation's message holds only 255 characters."""
    looks = {at: _header_look(style, column) for at, column in enumerate(columns)}
    sheet.append([column.name for column in columns], looks, 33)
    for at, column in enumerate(columns):
        cells = None if column.shown else _input_look(style, column.name)
        sheet.set_column(at, at, _WIDTHS.get(column.name, column.width), cells)
        help = f"{column.help}\n{_MORE_HELP.get(column.name, '')}".strip()
        width, per_line = (560, 85) if len(help) > 300 else (280, 40)
        lines = sum(len(line) // per_line + 1 for line in help.splitlines())
        sheet.write_comment(0, at, help, {"width": width, "height": 16 * lines + 20, "font_size": 9})
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.freeze_panes(1, 1)
    sheet.set_selection(1, 0, 1, 0)
    sheet.set_margins(left=0.25, right=0.25, top=0.55, bottom=0.55)
    sheet.repeat_rows(0)


def _write_rows(
    sheet: RowSheet,
    style: Style,
    workings: hidden.Workings,
    columns: Sequence[Column],
    rows: int,
    orders: Iterable[Mapping[str, str | Formula]],
    saved: Iterable[Mapping[str, str | float]],
) -> None:
    """The orders and then empty rows, with estimates beside the first `rows`."""
    formulas = {column.name: workings.shown(column.name) for column in columns if column.shown}
    looks = {at: _estimate_look(style, column.name) for at, column in enumerate(columns) if column.shown}
    for cells, values, estimated in zip_longest(orders, saved, [formulas] * rows):
        row = dict(cells or {})
        row |= {name: Formula(text, (values or {}).get(name, "")) for name, text in (estimated or {}).items()}
        sheet.append([row.get(column.name, "") for column in columns], looks if estimated else None)


def _header_look(style: Style, column: Column) -> Format:
    if not column.shown:
        return style.header
    side = {"indent": 1} if column.name == "Check" else {"align": "right"}
    return style.format(**HEADER | {"bg_color": "#D9DEE6", "font_color": INK} | side)


def _input_look(style: Style, name: str) -> Format:
    """The narrow columns wrap, so that nothing typed is out of sight."""
    look = {"bg_color": PAPER, "border": 1, "border_color": RULE, "valign": "top", "text_wrap": name in _COMMON}
    return style.format(**look, align="left", num_format="General" if name in _FIGURES else "@")


def _estimate_look(style: Style, name: str) -> Format:
    look = {"bg_color": PALE, "border": 1, "border_color": RULE, "valign": "top", "shrink": True}
    if name == "Check":
        return style.format(**look, font_color=INK, align="left", indent=1)
    return style.format(**look, font_color=INK, align="right", bold=name.endswith("left"))


def _colour_estimates(sheet: RowSheet, style: Style, columns: Sequence[Column], rows: int) -> None:
    """Red for a refusal or arrears, amber for a doubt; a refused price is struck out, and one of 0 is pale."""
    shown = {column.name: at for at, column in enumerate(columns) if column.shown}
    letter = xl_col_to_name(shown["Check"])
    verdict = f"INDEX(${letter}:${letter},ROW())"
    is_refused = f'LEFT({verdict},{len(REFUSED)})="{REFUSED}"'
    colours = {is_refused: style.bad, f'OR(LEFT({verdict},1)="?",LEFT({verdict},5)="Needs")': style.doubtful}
    left, right = shown["Ether cost"], shown["Check"]
    price, struck = f"{xl_col_to_name(left)}2", style.format(bg_color=BLUSH, font_color=RED, font_strikeout=True)
    unpaid = {"type": "formula", "criteria": f"=AND({is_refused},N({price})>0)", "format": struck}
    sheet.conditional_format(1, left, rows, shown["Weeks"], unpaid)
    for criteria, look in colours.items():
        sheet.conditional_format(1, left, rows, right, {"type": "formula", "criteria": f"={criteria}", "format": look})
    for criteria, look in (("<", style.bad), ("==", style.format(font_color="#98A2B3"))):
        sheet.conditional_format(
            1, left, rows, right, {"type": "cell", "criteria": criteria, "value": 0, "format": look}
        )
