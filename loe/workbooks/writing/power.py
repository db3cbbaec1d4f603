"""A power's workbook: last month's report, the year's budget, what it has, and the next order form."""

from loe.rules.calendar import show_turn
from loe.rules.magic import show_magic
from loe.workbooks import carried, layout
from loe.workbooks.dossier import Dossier
from loe.workbooks.roster import cells_of
from loe.workbooks.writing.binder import Binder, Tab, Value
from loe.workbooks.writing.budget import budgets, look_ahead
from loe.workbooks.writing.calendar import write_calendar
from loe.workbooks.writing.order_form import write_order_form
from loe.workbooks.writing.results import write_dice, write_results, write_seals
from loe.workbooks.writing.statement import write_statement
from loe.workbooks.writing.summary import write_summary
from loe.workbooks.writing.tables import write_form, write_labels
from loe.workbooks.writing.year import YearSheet


def power_workbook(dossier: Dossier) -> bytes:
    standpoint, report = dossier.standpoint, dossier.report
    power, turn = standpoint.power, standpoint.setting.turn
    binder = Binder(f"{power.name}, {show_turn(turn)}")
    prospects = look_ahead(standpoint)
    roster = cells_of(power, standpoint.setting)

    write_summary(binder, dossier, prospects)
    orders = binder.add_table(layout.ORDERS.name, Tab.INPUT)
    for name, budget in zip(("Year", "Next year"), budgets(dossier, prospects), strict=False):
        YearSheet(binder, name, budget, turn).write(prospects)
    write_results(binder, dossier)
    write_statement(binder, dossier)
    write_calendar(binder, standpoint)

    write_labels(binder, layout.POWER, _labels(dossier), Tab.ROSTER)
    for spec in (layout.BUDGET, layout.MAGES, layout.UNITS):
        write_form(binder, spec, roster[spec.name], Tab.ROSTER)
    for spec in (layout.CASTINGS, layout.BUILDS):
        write_form(binder, spec, roster[spec.name], Tab.ROSTER, editable=False)
    write_form(binder, layout.SPELLBOOK, roster[layout.SPELLBOOK.name], Tab.INPUT)
    write_form(binder, layout.CLAIMS, (), Tab.INPUT)
    if report and any(release.rolls for release in report.releases):
        write_dice(binder, report)
    write_seals(binder, dossier)

    write_order_form(binder, orders, standpoint, len(report.results) if report else 0)
    hidden = binder.add_table(carried.SHEET_NAME, None)
    for chunk in carried.pack(standpoint):
        hidden.append([chunk])
    return binder.close()


def _labels(dossier: Dossier) -> dict[str, Value]:
    """Figures confirmed is always blank: only the player can say so."""
    power = dossier.standpoint.power
    return {
        "Name": power.name,
        "Turn": show_turn(dossier.standpoint.setting.turn),
        "Magic": show_magic(power.magic),
        "Artificing allowance": power.allowance or "",
        "Ledger": str(dossier.stamp),
    }
