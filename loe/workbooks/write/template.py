"""The template: a blank power workbook that explains itself."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.reports.document import ReportTable
from loe.rules.amounts import ALWAYS
from loe.rules.text import join_with_and
from loe.workbooks import layout
from loe.workbooks.layout import Sheet
from loe.workbooks.write.builder import Tab, Value, WorkbookBuilder
from loe.workbooks.write.listings import write_form, write_labels
from loe.workbooks.write.order_form import write_blank_form
from loe.workbooks.write.page import Page

_EXAMPLES: dict[str, Sequence[Sequence[Value]]] = {
    "Budget": (
        ("Resource", "Balance", "Yearly income", "Monthly income", "Expires"),
        ("Ether", 10, 40, "", ""),
        ("Geodes", 3, 2, "", ""),
        ("PP", "", "", 20, "month"),
        ("Research", "", 30, "", "year"),
    ),
    "Mages": (
        ("Name", "Rank", "Magic", "Count", "Upkeep"),
        ("Ysolde", "Master", "Destruction 4 + Movement 3", "", 2),
        ("Grey Choir", "Adept", "Mental 3", 4, 1),
    ),
    "Units": (
        ("Name", "Kind", "Base cost", "Advancement", "Batches"),
        ("Pikemen", "technological", 1, "TL2", 6),
    ),
}
_FOR_LATER = (layout.SPELLBOOK, layout.ASSETS, layout.CASTINGS, layout.BUILDS, layout.CLAIMS)
_STEPS = (
    "Type your power's Name on the Power sheet. Nothing else is required.",
    "Fill in Budget, Mages and Units. Cream cells are for typing in; select any header to see what goes under it.",
    "Save the file and send it to the moderator, with your first month's orders on the Orders sheet if you have them.",
    "The moderator adds your power with loe import, then hands in its orders by giving the same file to loe submit.",
    "Each month it comes back with your results, the year's budget and a new Orders sheet.",
)


def template() -> bytes:
    """Write the template, with the sheets that every power needs first."""
    builder = WorkbookBuilder("Lords of Ether")
    _read_me(Page(builder, "Read me", (16, 18, 28, 16, 16, 14)))
    write_labels(builder, layout.POWER, {}, Tab.INPUT)
    write_form(builder, layout.BUDGET, [{"Resource": name} for name in ALWAYS], Tab.INPUT)
    for spec in (layout.MAGES, layout.UNITS):
        write_form(builder, _to_fill_in(spec), (), Tab.INPUT)
    orders = builder.add(layout.ORDERS.name, Tab.INPUT)
    for spec in _FOR_LATER:
        write_form(builder, spec, (), Tab.REFERENCE)
    write_blank_form(builder, orders)
    return builder.close()


def _to_fill_in(spec: Sheet) -> Sheet:
    """Leave out the columns that loe fills in."""
    return replace(spec, columns=tuple(column for column in spec.columns if not column.shown))


def _read_me(page: Page) -> None:
    page.title("Your power in Lords of Ether", "This one workbook describes your power and carries your orders.")
    page.heading("Getting started")
    for number, step in enumerate(_STEPS, 1):
        page.say(f"Step {number}", step)
    examples = {**_EXAMPLES, layout.ORDERS.name: _example_orders()}
    for sheet, (header, *rows) in examples.items():
        page.heading(f"Example rows for {sheet}")
        page.blocks([ReportTable.of(map(str, header), rows)])
    page.heading("The grey tabs, which a new power can leave empty")
    for spec in _FOR_LATER:
        page.point_to(spec.name, spec.help)
    page.heading("The actions")
    for action in ACTIONS.values():
        page.say(action.name, f"{action.help}\n{_columns(action)}")


def _example_orders() -> list[list[str]]:
    """Return a header, and then an example row for each of a few common actions."""
    rows = [{"Action": name, **ACTIONS[name].example} for name in ("cast", "enchant", "spend")]
    header = dict.fromkeys(column for row in rows for column in row)
    return [[*header], *([row.get(column, "") for column in header] for row in rows)]


def _columns(action: Action) -> str:
    parts = (
        ("Needs", [" or ".join(choice) for choice in action.choices]),
        ("May have", action.takes),
        ("Options:", action.options),
    )
    return " ".join(f"{lead} {join_with_and(words)}." for lead, words in parts if words)
