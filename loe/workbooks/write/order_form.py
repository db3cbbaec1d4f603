"""What the player sees of the order form: headers, help, dropdowns, the orders so far and the estimates beside them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice, repeat

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from loe.engine.model.battles import phases_of
from loe.engine.model.power import Power
from loe.engine.orders.actions import ACTIONS
from loe.formats.grid import Formula
from loe.formats.xlsx_bulk import repeat_formula
from loe.rules import limits
from loe.rules.rows import UNREAD_LINE, Row
from loe.rules.sheet_names import WORKINGS
from loe.rules.text import joined
from loe.workbooks.layout import ORDERS, SPELLBOOK, Column
from loe.workbooks.order_form.form import OrderForm
from loe.workbooks.order_form.months import COSTS, SHORT, YearCells
from loe.workbooks.order_form.prices import REFUSED
from loe.workbooks.order_form.workings import Workings
from loe.workbooks.read.table import respelled
from loe.workbooks.write.builder import HEADER, INK, PALE, PAPER, RED, RULE, Style, WorkbookBuilder
from loe.workbooks.write.sheets import put

_LOST = Formula("NA()", "#N/A")
"""In place of a cell that gave no text, such as a date. Left empty, it would let a refused order run."""


def retyped(rows: Sequence[Row]) -> Iterator[dict[str, str | Formula]]:
    """Yield orders that were sent as cells that loe will read in the same way when they come back."""
    for row, cells in zip(rows, respelled(rows), strict=True):
        lost = {problem.column or "Note": _LOST for problem in row.problems}
        yield {"Action": cells[UNREAD_LINE]} if row.is_unread else {**cells, **lost}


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
    "Ends": 7,
    "Ether left": 6,
    "Geodes left": 7,
    "PP left": 5,
    "Target": 11,
}
"""The columns of a printed page, in order. Those up to `Ether left` fit on a laptop's screen. The rest follow."""
_FIGURES = ("Capabilities", "ML")
"""The input columns that are not text, which is what keeps 1/2 and 1-3 from turning into dates."""
_BOXED = {"border": 1, "border_color": RULE, "valign": "top", "font_size": 10}
_ESTIMATE = {"bg_color": PALE, "font_color": INK, "shrink": True}
_CHECK_HELP = (
    "Checked: the row's own cells, the mage's magic and rank, the unit, and the Ether, Geodes and PP.\n"
    "Not checked: other resources, calendars, phases, ranges, room on batches, what is stored, and other powers. "
    "loe check or the check page tells you those.\n"
    "A row that is refused, or has ? for its cost, is left out of the balances.\n"
    "The year's budget shows each month's balance with all these rows.\n"
    "A row that you insert is counted; copy these grey cells into it to see its figures. Rows below the grey cells "
    "are still orders."
)


def form_columns(*, with_estimates: bool = True) -> list[Column]:
    """Return the Orders sheet's columns, from the left."""
    by_name = {column.name: column for column in ORDERS.columns if with_estimates or not column.shown}
    return [by_name[name] for name in dict.fromkeys([*_WIDTHS, *by_name]) if name in by_name]


def write_blank_form(builder: WorkbookBuilder, sheet: Worksheet) -> None:
    """Write the template's Orders sheet, which has no estimates. The Spellbook sheet must be in the book."""
    _write_frame(sheet, builder.style, form_columns(with_estimates=False), spells=0, lists={})


def write_order_form(
    builder: WorkbookBuilder, sheet: Worksheet, form: OrderForm, year: YearCells, last_month: int
) -> Workings:
    """Write a power's Orders sheet and its workings. `last_month` is how many orders it gave for the last month."""
    columns = form_columns()
    rows = min(_MOST_ROWS, max(_FEWEST_ROWS, max(last_month, len(form.rows)) + _SPARE_ROWS))
    typed = list(retyped(form.rows))
    workings = form.workings(year, [column.name for column in columns], typed, rows + _ROWS_TO_INSERT)
    lists = {column: workings.add_list(names) for column, names in _names(form.opened).items()}
    if phases := phases_of(form.situation.battles):
        lists["Phase"] = workings.add_list(phases)
    hidden = builder.add_bulk(WORKINGS, None)
    hidden.append(workings.header)
    hidden.fill_down(workings.formulas, rows=workings.last_row - 1)
    for values in workings.lookups:
        hidden.append(values)

    formulas = {column: workings.shown(formula) for column, formula in form.months.shown_formulas().items()}
    _write_rows(sheet, builder.style, columns, typed, form.saved_cells(), formulas=formulas, estimated=rows)
    _colour_estimates(sheet, builder.style, columns, rows + _ROWS_TO_INSERT)
    _write_frame(sheet, builder.style, columns, spells=len(form.opened.spellbook), lists=lists)
    return workings


def _write_frame(
    sheet: Worksheet, style: Style, columns: Sequence[Column], *, spells: int, lists: Mapping[str, str]
) -> None:
    """Write the header and the dropdowns. `lists` are the sources of those that offer the power's own names."""
    _write_header(sheet, style, columns)
    sheet.print_area(0, 0, max(_FEWEST_ROWS, sheet.dim_rowmax), sum(column.name in _WIDTHS for column in columns) - 1)
    sources = {"Magic": f"={SPELLBOOK.name}!$A$2:$A${spells + _NEW_SPELLS}", "Repeat": ["monthly"], **lists}
    for at, column in enumerate(columns):
        if source := sources.get(column.name, list(column.choices)):
            sheet.data_validation(1, at, limits.ROWS, at, {"validate": "list", "source": source, "show_error": False})


def _names(power: Power) -> dict[str, list[str]]:
    return {
        "Mage": power.mage_names(),
        "Unit": [unit.name for unit in power.units.values()],
        "Name": list(dict.fromkeys(casting.name for casting in power.castings.values())),
    }


def _write_header(sheet: Worksheet, style: Style, columns: Sequence[Column]) -> None:
    """Write the headers. Their help is in notes, since a validation's message holds only 255 characters."""
    actions = "\n".join(f"{name}: {action.help}" for name, action in ACTIONS.items())
    more_help = {"Action": actions, "Check": _CHECK_HELP}
    sheet.set_row(0, 33)
    for at, column in enumerate(columns):
        name = column.name
        grey = {"bg_color": "#D9DEE6", "font_color": INK, **_side(name)} if column.shown else {}
        put(sheet, 0, at, name, style.format(**HEADER | grey, font_size=10))
        kind = "General" if name in _FIGURES else "@"
        typed = style.format(**_BOXED, bg_color=PAPER, align="left", text_wrap=name in _WIDTHS, num_format=kind)
        sheet.set_column(at, at, _WIDTHS.get(name, column.width), None if column.shown else typed)
        text = joined(column.help, more_help.get(name, ""), separator="\n")
        pixels = 560 if len(text) > 300 else 280
        lines = sum(len(line) // (pixels // 7) + 1 for line in text.splitlines())
        sheet.write_comment(0, at, text, {"width": pixels, "height": 16 * lines + 20, "font_size": 9})
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.freeze_panes(1, 1)
    sheet.set_selection(1, 0, 1, 0)
    sheet.set_margins(left=0.25, right=0.25, top=0.55, bottom=0.55)
    sheet.repeat_rows(0)


def _write_rows(
    sheet: Worksheet,
    style: Style,
    columns: Sequence[Column],
    orders: Sequence[Mapping[str, str | Formula]],
    saved: Iterable[Mapping[str, str | Decimal]],
    *,
    formulas: Mapping[str, str],
    estimated: int,
) -> None:
    """Write the orders, and the formulas beside the first `estimated` rows."""
    places = {column.name: at for at, column in enumerate(columns)}
    unwrapped = style.format(**_BOXED, bg_color=PAPER, num_format="@")
    for row, cells in enumerate(orders, 1):
        for name, at in places.items():
            if name in cells:
                put(sheet, row, at, cells[name], unwrapped if len(cells) == 1 else None)
    rows = list(islice(chain(saved, repeat({})), estimated))
    for name, text in formulas.items():
        figures = (values.get(name, "") for values in rows)
        first, *rest = (float(figure) if isinstance(figure, Decimal) else figure for figure in figures)
        look = style.format(**_BOXED, **_side(name), **_ESTIMATE, bold=name in COSTS.values())
        put(sheet, 1, places[name], Formula(text, first), look)
        repeat_formula(sheet, places[name], rest)


def _side(name: str) -> dict[str, object]:
    return {"align": "left" if name == "Check" else "right"}


def _colour_estimates(sheet: Worksheet, style: Style, columns: Sequence[Column], rows: int) -> None:
    """Colour a refusal or a shortage red, and a doubt amber. A refused price is struck out, and a 0 is pale."""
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
    colour(check + 1, max(shown.values()), f"{xl_col_to_name(check + 1)}2<0", style.bad)
    pale = style.format(font_color="#98A2B3")
    sheet.conditional_format(*figures, {"type": "cell", "criteria": "==", "value": 0, "format": pale})
