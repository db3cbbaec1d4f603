"""What the player sees of the order form: headers, help, dropdowns, standing orders and the estimates beside them."""

from collections.abc import Mapping, Sequence

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name

from loe.rules import limits
from loe.turn.actions import ACTIONS
from loe.workbooks.dossier import Standpoint
from loe.workbooks.layout import ESTIMATES, ORDERS, SPELLBOOK
from loe.workbooks.spec import Column
from loe.workbooks.writing.binder import Binder
from loe.workbooks.writing.order_form import hidden
from loe.workbooks.writing.order_form.checking import checking
from loe.workbooks.writing.order_form.lookups import lookups
from loe.workbooks.writing.order_form.pricing import pricing
from loe.workbooks.writing.order_form.reading import reading
from loe.workbooks.writing.order_form.saved import before_orders, saved_values
from loe.workbooks.writing.order_form.verdicts import REFUSED
from loe.workbooks.writing.rows import Formula, RowSheet
from loe.workbooks.writing.style import INK, PALE, RULE, Style

_FEWEST_ROWS, _SPARE_ROWS, _MOST_ROWS = 50, 10, 150
"""With estimates. Each row takes over a hundred formulas, so a form has only as many as its player is likely to use."""
_ROWS_TO_INSERT = 5
_NEW_SPELLS = 200
_PRINT_SCALE = 52
_FIRST_RARE = "Target"
"""The estimates go before this column, and the second printed page starts with it."""
_WIDTHS = {"Check": 34, "Magic": 26, "AoE": 7, "Geode cost": 7}
_FIGURES = ("Capabilities", "ML")
"""The input columns that are not text, which is what keeps 1/2 and 1-3 from turning into dates."""
_MORE_HELP = {
    "Action": "\n".join(f"{name}: {action.help}" for name, action in ACTIONS.items()),
    "Check": (
        "Red: the order would be refused, and so costs nothing. After a ? the balances are unknown until that row is "
        "mended or moved to the end; the order itself may be fine.\n"
        "Not checked: whether a free order (use, activate, dispel, counter, disband, sending a casting) can be carried "
        "out, the other side of a trade, the moderator's rulings, counters and dice. An order that needs a ruling is "
        "left out of the balances.\n"
        "A row that you insert is counted; copy these grey cells into it to see its figures. Rows below the grey "
        "cells are still orders."
    ),
    "PP cost": "For artifice, the instalment that is paid now.",
    "Weeks": "For one casting, at the mage's speed.",
}


def write_order_form(binder: Binder, sheet: RowSheet, standpoint: Standpoint | None, last_month: int = 0) -> None:
    """With no standpoint the form is blank and has no estimates. The Spellbook sheet must be in the book.

    `last_month` is how many orders the power gave then.
    """
    columns = [column for column in ORDERS.columns if not column.shown]
    spellbook_rows = _NEW_SPELLS + (len(standpoint.power.spellbook) if standpoint else 0)
    sources: dict[str, str | list[str]] = {column.name: list(column.choices) for column in columns if column.choices}
    sources |= {"Magic": f"={SPELLBOOK.name}!$A$2:$A${spellbook_rows}", "Repeat": ["monthly"]}
    if standpoint:
        at = [column.name for column in columns].index(_FIRST_RARE)
        columns[at:at] = sorted(ESTIMATES, key=lambda column: column.name == "Check")
    _write_header(sheet, binder.style, columns)
    if standpoint:
        rows = min(_MOST_ROWS, max(_FEWEST_ROWS, max(last_month, len(standpoint.power.standing)) + _SPARE_ROWS))
        workings = _workings(standpoint, columns, rows + _ROWS_TO_INSERT, spellbook_rows)
        workings.write(binder.add_table(hidden.NAME, None))
        _write_rows(sheet, binder.style, workings, standpoint, columns, rows)
        _colour_estimates(sheet, binder.style, columns, rows + _ROWS_TO_INSERT)
        sources |= {name: workings.list_of(name) for name in ("Mage", "Unit", "Name")}
    for at, column in enumerate(columns):
        if source := sources.get(column.name):
            sheet.data_validation(1, at, limits.ROWS, at, {"validate": "list", "source": source, "show_error": False})


def _write_header(sheet: RowSheet, style: Style, columns: Sequence[Column]) -> None:
    """Help is in notes, since a validation's message holds only 255 characters."""
    looks = {at: style.header_shown if column.shown else style.header for at, column in enumerate(columns)}
    sheet.append([column.name for column in columns], looks, 33)
    for at, column in enumerate(columns):
        cells = None if column.shown else style.input if column.name in _FIGURES else style.input_text
        sheet.set_column(at, at, _WIDTHS.get(column.name, column.width), cells)
        help = f"{column.help}\n{_MORE_HELP.get(column.name, '')}".strip()
        width, per_line = (560, 85) if len(help) > 300 else (280, 40)
        lines = sum(len(line) // per_line + 1 for line in help.splitlines())
        sheet.write_comment(0, at, help, {"width": width, "height": 16 * lines + 20, "font_size": 9})
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.freeze_panes(1, 1)
    sheet.set_selection(1, 0, 1, 0)
    sheet.set_print_scale(_PRINT_SCALE)
    sheet.set_v_pagebreaks([[column.name for column in columns].index(_FIRST_RARE)])
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)


def _workings(standpoint: Standpoint, columns: Sequence[Column], rows: int, spellbook_rows: int) -> hidden.Workings:
    setting = standpoint.setting
    power = before_orders(standpoint.power, setting)
    steps = [*reading(setting.rules, spellbook_rows), *pricing(power, setting.rules), *checking(power, setting)]
    return hidden.Workings(steps, lookups(power, setting), [column.name for column in columns], rows)


def _write_rows(
    sheet: RowSheet,
    style: Style,
    workings: hidden.Workings,
    standpoint: Standpoint,
    columns: Sequence[Column],
    rows: int,
) -> None:
    """The standing orders and then empty rows, with estimates beside the first `rows`."""
    formulas = {column.name: workings.shown(column.name) for column in columns if column.shown}
    looks = {at: _estimate_look(style, column.name) for at, column in enumerate(columns) if column.shown}

    def row(cells: Mapping[str, str], saved: Mapping[str, str | float]) -> list[str | Formula]:
        return [
            Formula(formulas[column.name], saved.get(column.name, "")) if column.shown else cells.get(column.name, "")
            for column in columns
        ]

    standing, empty = standpoint.power.standing, row({}, {})
    for order, saved in zip(standing, saved_values(standpoint.power, standpoint.setting), strict=True):
        if sheet.last_row < rows:
            sheet.append(row(order.cells, saved), looks)
        else:
            sheet.append(["" if column.shown else order.cells.get(column.name, "") for column in columns])
    for _ in range(rows - len(standing)):
        sheet.append(empty, looks)


def _estimate_look(style: Style, name: str) -> Format:
    look = {"bg_color": PALE, "border": 1, "border_color": RULE, "valign": "top", "shrink": True}
    if name == "Check":
        return style.format(**look, font_color=INK, align="left", indent=1)
    return style.format(**look, font_color=INK, align="right", bold=name.endswith("left"))


def _colour_estimates(sheet: RowSheet, style: Style, columns: Sequence[Column], rows: int) -> None:
    """Red for a refusal or arrears, amber for a doubt, and pale for a cost of nothing."""
    shown = {column.name: at for at, column in enumerate(columns) if column.shown}
    letter = xl_col_to_name(shown["Check"])
    verdict = f"INDEX(${letter}:${letter},ROW())"
    block = (1, min(shown.values()), rows, max(shown.values()))
    colours = {f'=LEFT({verdict},{len(REFUSED)})="{REFUSED}"': style.bad}
    colours[f'=OR(LEFT({verdict},1)="?",LEFT({verdict},5)="Needs")'] = style.doubtful
    for criteria, colour in colours.items():
        sheet.conditional_format(*block, {"type": "formula", "criteria": criteria, "format": colour})
    for criteria, colour in (("<", style.bad), ("==", style.format(font_color="#98A2B3"))):
        sheet.conditional_format(*block, {"type": "cell", "criteria": criteria, "value": 0, "format": colour})
