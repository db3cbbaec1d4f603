"""A power's workbook: last month's report, the year's budget, what it has, and the next order form."""

from loe.rules.calendar import show_turn
from loe.rules.magic import show_magic
from loe.rules.text import fold
from loe.turn.changes import apply_change
from loe.turn.codec import fingerprint
from loe.turn.power import Power
from loe.turn.submission import Submission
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
    sent = dossier.submission or Submission()
    stated = _as_sent(power, sent, turn)
    roster = cells_of(stated, standpoint.setting)

    write_summary(binder, dossier, prospects)
    orders = binder.add_table(layout.ORDERS.name, Tab.INPUT)
    for name, budget in zip(("Year", "Next year"), budgets(dossier, prospects), strict=False):
        YearSheet(binder, name, budget, turn).write(prospects)
    write_results(binder, dossier)
    write_statement(binder, dossier)
    write_calendar(binder, standpoint)

    write_labels(binder, layout.POWER, _labels(dossier, stated), Tab.ROSTER)
    for spec in (layout.BUDGET, layout.MAGES, layout.UNITS):
        write_form(binder, spec, roster[spec.name], Tab.ROSTER)
    for spec in (layout.CASTINGS, layout.BUILDS):
        write_form(binder, spec, roster[spec.name], Tab.ROSTER, editable=False)
    write_form(binder, layout.SPELLBOOK, roster[layout.SPELLBOOK.name], Tab.INPUT)
    write_form(binder, layout.CLAIMS, stated.claims, Tab.INPUT)
    if report and any(release.rolls for release in report.releases):
        write_dice(binder, report)
    write_seals(binder, dossier)

    write_order_form(binder, orders, standpoint, sent, len(report.results) if report else 0)
    hidden = binder.add_table(carried.SHEET_NAME, None)
    for chunk in carried.pack(standpoint):
        hidden.append([chunk])
    return binder.close()


def _as_sent(power: Power, sent: Submission, turn: int) -> Power:
    """The power as its player last described it. This workbook will replace that one, and must say all that it did."""
    power = power.copy()
    for change in sent.proposals:
        if fingerprint(power.id, change.text) not in power.log.decided:
            apply_change(power, turn, change)
    if sent.spellbook is not None:
        power.spellbook = {fold(spell.name): spell for spell in sent.spellbook}
    if sent.claims is not None:
        power.claims = sent.claims
    return power


def _labels(dossier: Dossier, power: Power) -> dict[str, Value]:
    """Figures confirmed is blank until the player has said so."""
    return {
        "Name": power.name,
        "Turn": show_turn(dossier.standpoint.setting.turn),
        "Magic": show_magic(power.magic),
        "Artificing allowance": power.allowance or "",
        "Figures confirmed": "yes" if dossier.submission and dossier.submission.confirms else "",
        "Ledger": str(dossier.stamp),
    }
