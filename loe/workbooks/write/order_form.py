"""What the player sees of the order form: headers, help, dropdowns, the orders so far and the estimates beside them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from loe.engine.model.battles import phases_of
from loe.engine.model.power import Power
from loe.engine.model.submission import Submission
from loe.engine.orders.actions import ACTIONS
from loe.formats.grid import Formula
from loe.reports.data import PowerView
from loe.rules import limits
from loe.rules.rows import Row
from loe.workbooks.decimal_marks import respelled
from loe.workbooks.layout import ORDERS, SPELLBOOK
from loe.workbooks.layout.spec import Column
from loe.workbooks.order_form import balances, workings
from loe.workbooks.order_form.assembly import quantities, tables
from loe.workbooks.order_form.closings import closings_without_orders
from loe.workbooks.order_form.flows import Flows
from loe.workbooks.order_form.later_months import SHORT
from loe.workbooks.order_form.prices import REFUSED
from loe.workbooks.order_form.saved import Saved, before_orders, form_rows, saved_values
from loe.workbooks.write.builder import WorkbookBuilder, put
from loe.workbooks.write.style import HEADER, INK, PALE, PAPER, RED, RULE, Style

_LOST = Formula("NA()", "#N/A")
"""In place of a cell that gave no text, such as a date. Left empty, it would let a refused order run."""


def retyped(rows: Sequence[Row]) -> Iterator[dict[str, str | Formula]]:
    for row, cells in zip(rows, respelled(rows), strict=True):
        yield {**cells, **{problem.column or "Note": _LOST for problem in row.problems}}


_FEWEST_ROWS = 50
_SPARE_ROWS = 10
_MOST_ROWS = 300
"""With estimates. A form has only as many as its player is likely to use."""
_ROWS_TO_INSERT = 5
_NEW_SPELLS = 200

_WIDTHS = {
    "Action": 8,
    "Mage": 11,
    "Magic": 17,
    "AoE": 4,
    "Unit": 10,
    "Quantity": 8,
    "Options": 9,
    "Name": 9,
    "Amount": 9,
    "Month": 7,
    "Repeat": 8,
    "Check": 24,
    "Ether cost": 5,
    "Geode cost": 6,
    "PP cost": 5,
    "Ready": 7,
    "Ether left": 6,
    "Ether by M12": 7,
    "Geodes left": 7,
    "Geodes by M12": 7,
    "PP left": 5,
    "PP by M12": 7,
    "Target": 11,
}
"""The columns of a printed page, in order. Those up to `Ether by M12` fit on a laptop's screen. The rest follow."""
_FIGURES = ("Capabilities", "ML")
"""The input columns that are not text, which is what keeps 1/2 and 1-3 from turning into dates."""
_CHECK_HELP = (
    "Checked: the row's own cells, the mage's magic and rank, the unit, and the Ether, Geodes and PP.\n"
    "Not checked: other resources, calendars, phases, ranges, room on batches, what is stored, and other powers. "
    "loe check or the check page tells you those.\n"
    "A row that is refused, or has ? for its cost, is left out of the balances.\n"
    "A balance by M12 that is not exact is marked: ≥ at least, ≤ at most, ≈ either way.\n"
    "A row that you insert is counted; copy these grey cells into it to see its figures. Rows below the grey cells "
    "are still orders."
)


def form_columns(*, with_estimates: bool = True) -> list[Column]:
    """From the left."""
    by_name = {column.name: column for column in ORDERS.columns if with_estimates or not column.shown}
    return [by_name[name] for name in dict.fromkeys([*_WIDTHS, *by_name]) if name in by_name]


def write_order_form(
    builder: WorkbookBuilder,
    sheet: Worksheet,
    power_view: PowerView | None,
    submission: Submission | None = None,
    last_month: int = 0,
) -> None:
    """With no power_view the form is blank and has no estimates. The Spellbook sheet must be in the book.

    `submission` is what the power has sent for this month, and `last_month` how many orders it gave for the last.
    """
    columns = form_columns(with_estimates=power_view is not None)
    sources: dict[str, str | list[str]] = {column.name: list(column.choices) for column in columns if column.choices}
    spells = len(power_view.power.spellbook) if power_view else 0
    sources["Magic"] = f"={SPELLBOOK.name}!$A$2:$A${spells + _NEW_SPELLS}"
    sources["Repeat"] = ["monthly"]

    _write_header(sheet, builder.style, columns)
    if power_view:
        sources |= _write_estimated(builder, sheet, columns, power_view, submission or Submission(), last_month)
    sheet.print_area(0, 0, max(_FEWEST_ROWS, sheet.dim_rowmax), sum(column.name in _WIDTHS for column in columns) - 1)
    for at, column in enumerate(columns):
        if source := sources.get(column.name):
            sheet.data_validation(1, at, limits.ROWS, at, {"validate": "list", "source": source, "show_error": False})


def _write_estimated(
    builder: WorkbookBuilder,
    sheet: Worksheet,
    columns: Sequence[Column],
    power_view: PowerView,
    submission: Submission,
    last_month: int,
) -> dict[str, str]:
    """Writes the rows and their workings, and gives the sources of the dropdowns that those hold."""
    situation = power_view.situation
    orders = form_rows(power_view.power, submission)
    rows = min(_MOST_ROWS, max(_FEWEST_ROWS, max(last_month, len(orders)) + _SPARE_ROWS))
    opened = before_orders(power_view.power, submission, situation)
    closings = closings_without_orders(opened, situation)
    typed = list(retyped(orders))
    saved = saved_values(opened, submission, situation, closings)
    played = [cells for cells, values in zip(typed, saved, strict=False) if values["Check"] == balances.PLAYED]

    flows = Flows(opened, situation)
    hidden = workings.Workings(
        quantities(opened, situation, closings, flows),
        tables=tables(opened, situation, closings, flows, played),
        columns=[column.name for column in columns],
        rows=rows + _ROWS_TO_INSERT,
    )
    sources = {column: hidden.add_list(names) for column, names in _names(opened).items()}
    if phases := phases_of(situation.battles):
        sources["Phase"] = hidden.add_list(phases)
    _write_workings(builder, hidden)

    formulas = {column: hidden.shown(formula) for column, formula in balances.shown(situation).items()}
    _write_rows(sheet, builder.style, columns, typed, saved, formulas=formulas, estimated=rows)
    _colour_estimates(sheet, builder.style, columns, rows + _ROWS_TO_INSERT)
    return sources


def _write_workings(builder: WorkbookBuilder, hidden: workings.Workings) -> None:
    sheet = builder.add_bulk(workings.NAME, None)
    sheet.append(hidden.header)
    sheet.fill_down(hidden.formulas, rows=hidden.last_row - 1)
    for values in hidden.lookups:
        sheet.append(values)


def _names(power: Power) -> dict[str, list[str]]:
    return {
        "Mage": power.mage_names(),
        "Unit": [unit.name for unit in power.units.values()],
        "Name": list(dict.fromkeys(casting.name for casting in power.castings.values())),
    }


def _write_header(sheet: Worksheet, style: Style, columns: Sequence[Column]) -> None:
    """Help is in notes, since a validation's message holds only 255 characters."""
    sheet.set_row(0, 33)
    for at, column in enumerate(columns):
        put(sheet, 0, at, column.name, _header_look(style, column))
        cells = None if column.shown else _input_look(style, column.name)
        sheet.set_column(at, at, _WIDTHS.get(column.name, column.width), cells)
        _write_note(sheet, at, _help(column))
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.freeze_panes(1, 1)
    sheet.set_selection(1, 0, 1, 0)
    sheet.set_margins(left=0.25, right=0.25, top=0.55, bottom=0.55)
    sheet.repeat_rows(0)


def _help(column: Column) -> str:
    if column.name == "Action":
        return "\n".join([column.help, *(f"{name}: {action.help}" for name, action in ACTIONS.items())])
    return f"{column.help}\n{_CHECK_HELP}" if column.name == "Check" else column.help


def _write_note(sheet: Worksheet, column: int, text: str) -> None:
    pixels = 560 if len(text) > 300 else 280
    letters = pixels // 7
    lines = sum(len(line) // letters + 1 for line in text.splitlines())
    sheet.write_comment(0, column, text, {"width": pixels, "height": 16 * lines + 20, "font_size": 9})


def _write_rows(
    sheet: Worksheet,
    style: Style,
    columns: Sequence[Column],
    orders: Sequence[Mapping[str, str | Formula]],
    saved: Iterable[Saved],
    *,
    formulas: Mapping[str, str],
    estimated: int,
) -> None:
    """Write the orders, and the formulas beside the first `estimated` rows."""
    places = {column.name: at for at, column in enumerate(columns)}
    for row, cells in enumerate(orders, 1):
        for name, at in places.items():
            put(sheet, row, at, cells.get(name, ""))
    looks = {name: _estimate_look(style, name) for name in formulas}
    for row, values in zip(range(1, estimated + 1), chain(saved, repeat({})), strict=False):
        for name, text in formulas.items():
            put(sheet, row, places[name], Formula(text, values.get(name)), looks[name])


def _side(name: str) -> dict[str, object]:
    return {"align": "left" if name == "Check" else "right"}


def _header_look(style: Style, column: Column) -> Format:
    if not column.shown:
        return style.format(**HEADER, font_size=10)
    return style.format(**HEADER | {"bg_color": "#D9DEE6", "font_color": INK} | _side(column.name), font_size=10)


def _input_look(style: Style, name: str) -> Format:
    """The narrow columns wrap, so that nothing typed is out of sight."""
    look = {"bg_color": PAPER, "border": 1, "border_color": RULE, "valign": "top", "text_wrap": name in _WIDTHS}
    return style.format(**look, align="left", font_size=10, num_format="General" if name in _FIGURES else "@")


def _estimate_look(style: Style, name: str) -> Format:
    look = {"bg_color": PALE, "border": 1, "border_color": RULE, "valign": "top", "shrink": True, "font_size": 10}
    return style.format(**look, **_side(name), font_color=INK, bold=name in balances.COSTS.values())


def _colour_estimates(sheet: Worksheet, style: Style, columns: Sequence[Column], rows: int) -> None:
    """Red for a refusal or a shortage, amber for a doubt. A refused price is struck out, and a figure of 0 is pale."""
    shown = {column.name: at for at, column in enumerate(columns) if column.shown}
    check = shown["Check"]
    letter = xl_col_to_name(check)

    def verdict_starts(*starts: str) -> str:
        tests = (f'LEFT(INDEX(${letter}:${letter},ROW()),{len(start)})="{start}"' for start in starts)
        return f"OR({','.join(tests)})"

    def colour(first: int, last: int, condition: str, look: Format) -> None:
        sheet.conditional_format(1, first, rows, last, {"type": "formula", "criteria": f"={condition}", "format": look})

    colour(check, check, verdict_starts(REFUSED, SHORT), style.bad)
    colour(check, check, verdict_starts("?", "Needs"), style.doubtful)
    is_unpaid = f"AND({verdict_starts(REFUSED)},{xl_col_to_name(check + 1)}2>0)"
    colour(check + 1, shown["PP cost"], is_unpaid, style.format(font_color=RED, font_strikeout=True))
    figures = (1, check + 1, rows, max(shown.values()))
    colour(check + 1, max(shown.values()), f'ISNUMBER(FIND("-",{xl_col_to_name(check + 1)}2))', style.bad)
    pale = style.format(font_color="#98A2B3")
    sheet.conditional_format(*figures, {"type": "cell", "criteria": "==", "value": 0, "format": pale})
