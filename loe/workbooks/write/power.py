"""A power's workbook, with its report, budget, roster and next order form; and the blank template for a new one."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Power
from loe.engine.model.proposals import apply_change
from loe.engine.model.submission import Submission
from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.reports.budget import Accounts, accounts_of
from loe.reports.casters import risks_of
from loe.reports.data import OwnWork, PowerView, WorkbookData
from loe.reports.forces import Enchanted, forces_of
from loe.reports.forecast import Forecast, forecast_of
from loe.reports.markup import Tone
from loe.reports.summary import with_recap
from loe.reports.table import ReportTable
from loe.rules.amounts import ALWAYS
from loe.rules.calendar import show_turn
from loe.rules.magic import show_magic
from loe.rules.sheet_names import BUDGETS, LEFT_OUT, MAY_BE_LEFT_OUT, NOTICE, STATE
from loe.rules.text import join_with_and, name_key
from loe.workbooks import embedded_state, layout
from loe.workbooks.order_form.form import OrderForm
from loe.workbooks.player_sheets import budget_labels
from loe.workbooks.read.roster.context import RowValues
from loe.workbooks.read.roster.sheets import cells_of
from loe.workbooks.read.roster.units import garrison_lines
from loe.workbooks.write import report_sheets
from loe.workbooks.write.builder import Tab, WorkbookBuilder
from loe.workbooks.write.order_form import form_columns, write_blank_form, write_order_form
from loe.workbooks.write.player_sheets import CellWriter, with_formulas, write_own_columns, write_own_sheets
from loe.workbooks.write.sheets import Page, Value, write_form, write_labels
from loe.workbooks.write.year import YearSheet

_MOST_TABS = 10
"""That a power sees, apart from those for war, the catalogue and dice, and its own."""
_EVERYDAY_TABS = ("Summary", "Orders", *BUDGETS, "Results", "Power", "Budget", "Mages", "Units", "Spellbook")
_SPARE_TABS = ("Builds", "Castings", "Statement", "Calendar", "Claims")
"""Those that make room for the others, first to last."""


def power_workbook(data: WorkbookData) -> bytes:
    """Write a power's workbook for the open month. If its player's own sheets cannot be written, it says so instead."""
    try:
        return _workbook(data)
    except Exception:  # Own sheets hold whatever a player's file did, and XlsxWriter raises many kinds.
        if data.own_work == OwnWork():
            raise
        return _workbook(replace(data, own_work=OwnWork()), with_notice=True)


def _workbook(data: WorkbookData, *, with_notice: bool = False) -> bytes:
    power_view, report = data.power_view, data.report
    power, turn = power_view.power, power_view.situation.turn
    builder = WorkbookBuilder(f"{power.name}, {show_turn(turn)}")
    forecast = forecast_of(power_view, data.submission)
    sent = data.submission or Submission()
    stated = _as_sent(power, sent, turn)
    roster = cells_of(stated, power_view.situation)
    _add_forces(roster, replace(power_view, power=stated))

    if with_notice:
        _write_notice(builder)
    report_sheets.write_summary(builder, data, forecast)
    orders = builder.add(layout.ORDERS.name, Tab.INPUT)
    own_cells = CellWriter(builder.style)
    form = OrderForm(forecast, sent)
    years = _year_sheets(builder, data, forecast, form)
    for name, year in years.items():
        own_cells.note_rows(name, budget_labels(year.first_column))
    report_sheets.write_results(builder, data)
    report_sheets.write_statement(builder, data)
    report_sheets.write_calendar(builder, forecast)
    forces = forces_of([power], power_view.situation, [month.report for month in forecast.months[:1]])
    report_sheets.write_forces(builder, forces)
    report_sheets.write_catalogue(builder, power_view.situation.catalogue)

    write_labels(builder, layout.POWER, _labels(data, stated), Tab.ROSTER)
    for spec in (layout.BUDGET, layout.MAGES, layout.UNITS):
        write_form(builder, spec, roster[spec.name], Tab.ROSTER)
    for spec in (layout.ASSETS, layout.CASTINGS, layout.BUILDS):
        if roster[spec.name]:
            write_form(builder, spec, roster[spec.name], Tab.ROSTER, editable=False)
    write_form(builder, layout.SPELLBOOK, roster[layout.SPELLBOOK.name], Tab.INPUT)
    _note_layout(own_cells, roster, data.own_work)
    write_form(builder, layout.CLAIMS, with_formulas(stated.claims, data.own_work, own_cells), Tab.INPUT)
    if report and any(release.rolls for release in report.releases):
        report_sheets.write_dice(builder, report)
    report_sheets.write_seals(builder, data)

    *finished, open_year = years.values()
    open_year.write(write_order_form(builder, orders, form, open_year, len(report.results) if report else 0))
    for year in finished:
        year.write()
    for name in _hidden_tabs(builder.names, data, stated):
        builder.book.get_worksheet_by_name(name).hide()
    hidden = builder.add_bulk(STATE, None)
    if own_columns := data.own_work.columns:
        write_own_columns(orders, own_columns, len(form_columns()), form.rows, power_view, own_cells)
    write_own_sheets(builder, data.own_work, own_cells)
    heading, *chunks = embedded_state.pack(with_recap(data))
    hidden.append([heading, LEFT_OUT, *(name for name in MAY_BE_LEFT_OUT if name not in builder.names)])
    for chunk in chunks:
        hidden.append([chunk])
    return builder.close()


def _year_sheets(
    builder: WorkbookBuilder, data: WorkbookData, forecast: Forecast, form: OrderForm
) -> dict[str, YearSheet]:
    """Add a sheet for the open year, which follows the form, after one for the finished year if M12 has just run."""
    entries = [*(line.entry for line in data.lines), *form.idle]
    idle = Accounts(entries, data.since, data.brought_forward, Forecast(data.power_view)).by_month()[-1]
    turn = data.power_view.situation.turn
    return {
        name: YearSheet(builder, name, budget, turn, (form, idle) if turn in budget.turns else None)
        for name, budget in zip(BUDGETS, accounts_of(data, forecast).by_month(), strict=False)
    }


def _hidden_tabs(names: Sequence[str], data: WorkbookData, power: Power) -> set[str]:
    """Return the sheets that the player has no use for this month. They stay in the file, for programs to read."""
    situation = data.power_view.situation
    batches = [batch for unit in power.units.values() for batch in unit.batches.values()]
    is_marching = any(batch.journey for batch in batches) or any(mage.journey for mage in power.mages.values())
    has_use = {
        "Claims": bool(power.claims),
        "Forces": bool(situation.battles) or is_marching or len({batch.place for batch in batches}) > 1,
        "Seals": "Dice" in names or any(mage.module for mage in power.mages.values()),
    }
    hidden = {name for name in names if not has_use.get(name, True)}
    shown = [name for name in names if name in (*_EVERYDAY_TABS, *_SPARE_TABS) and name not in hidden]
    spare = [name for name in _SPARE_TABS if name in shown]
    if not power.spellbook:
        spare.insert(0, "Spellbook")
    return hidden.union(spare[: max(0, len(shown) - _MOST_TABS)])


def _write_notice(builder: WorkbookBuilder) -> None:
    page = Page(builder, NOTICE, (16, 45, 45), Tab.OWN)
    page.title("Your own sheets and columns are missing", "loe could not write them. All else here is as usual.")
    page.say("To keep them", "Leave this sheet here. Your last workbook has them too.", Tone.CAUTION)
    page.say("To start afresh", "Delete this sheet, and copy in those that you want. loe then forgets the others.")


def _note_layout(writer: CellWriter, roster: Mapping[str, list[RowValues]], own: OwnWork) -> None:
    """Tell the writer of the player's formulas where this month's rows and columns are."""
    writer.note_rows(layout.POWER.name, {row: column.name for row, column in enumerate(layout.POWER.columns, 1)})
    for spec in layout.POWER_SHEETS:
        writer.note_columns(spec.name, (column.name for column in spec.columns))
        if spec.name in roster:
            names = (str(cells.get(spec.columns[0].name, "")) for cells in roster[spec.name])
            writer.note_rows(spec.name, dict(enumerate(names, 2)))
    own_headings = own.columns.headings if own.columns else ()
    writer.note_columns(layout.ORDERS.name, [*(column.name for column in form_columns()), *own_headings])


def _as_sent(power: Power, sent: Submission, turn: int) -> Power:
    """The power as its player last described it. This workbook will replace that one, and must say all that it did."""
    power = power.copy()
    for change in sent.proposals:
        if fingerprint(power.id, change.text) not in power.log.decided:
            apply_change(power, turn, change)
    if sent.spellbook is not None:
        power.spellbook = {name_key(spell.name): spell for spell in sent.spellbook}
    if sent.claims is not None:
        power.claims = sent.claims
    return power


def _add_forces(roster: dict[str, list[RowValues]], view: PowerView) -> None:
    """Fills in the shown columns that say what each mage risks and what each unit carries."""
    power = view.power
    rows = roster[layout.MAGES.name]
    mages = [power.members(str(row["Name"]))[0] for row in rows]
    for row, risk in zip(rows, risks_of(view, mages), strict=True):
        row["Risk"] = risk
    garrisons = (garrison for unit in power.units.values() for garrison, _ in garrison_lines(unit))
    for row, garrison in zip(roster[layout.UNITS.name], garrisons, strict=True):
        unit = Enchanted(power, garrison, view.situation.turn)
        row["Enchantments"] = unit.enchantments
        row["Free slots"] = unit.free_slots


def _labels(data: WorkbookData, power: Power) -> dict[str, Value]:
    """Figures confirmed is blank until the player has said so."""
    return {
        "Name": power.name,
        "Turn": show_turn(data.power_view.situation.turn),
        "Magic": show_magic(power.magic),
        "Artificing allowance": power.allowance or "",
        "Figures confirmed": "yes" if data.submission and data.submission.confirms else "",
        "Ledger": str(data.stamp),
    }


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
        typed = tuple(column for column in spec.columns if not column.shown)
        write_form(builder, replace(spec, columns=typed), (), Tab.INPUT)
    orders = builder.add(layout.ORDERS.name, Tab.INPUT)
    for spec in _FOR_LATER:
        write_form(builder, spec, (), Tab.REFERENCE)
    write_blank_form(builder, orders)
    return builder.close()


def _read_me(page: Page) -> None:
    page.title("Your power in Lords of Ether", "This one workbook describes your power and carries your orders.")
    page.heading("Getting started")
    for number, step in enumerate(_STEPS, 1):
        page.say(f"Step {number}", step)
    orders = [{"Action": name, **ACTIONS[name].example} for name in ("cast", "enchant", "spend")]
    used = list(dict.fromkeys(column for row in orders for column in row))
    examples = {**_EXAMPLES, layout.ORDERS.name: [used, *([row.get(column, "") for column in used] for row in orders)]}
    for sheet, (header, *rows) in examples.items():
        page.heading(f"Example rows for {sheet}")
        page.blocks([ReportTable.of(map(str, header), rows)])
    page.heading("The grey tabs, which a new power can leave empty")
    for spec in _FOR_LATER:
        page.point_to(spec.name, spec.help)
    page.heading("The actions")
    for action in ACTIONS.values():
        page.say(action.name, f"{action.help}\n{_columns(action)}")


def _columns(action: Action) -> str:
    parts = (
        ("Needs", [" or ".join(choice) for choice in action.choices]),
        ("May have", action.takes),
        ("Options:", action.options),
    )
    return " ".join(f"{lead} {join_with_and(words)}." for lead, words in parts if words)
