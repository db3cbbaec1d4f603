"""The sheet that the moderator's workbook opens on."""

from loe.engine.model.castings import whereabouts
from loe.engine.model.holdings import Form, State
from loe.engine.model.power import Power
from loe.engine.model.records import Status
from loe.engine.model.world import World
from loe.reports.data import ModeratorData
from loe.rules.amounts import ETHER, GEODES, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.text import listing, plural
from loe.workbooks import layout
from loe.workbooks.writing.builder import Value, WorkbookBuilder
from loe.workbooks.writing.page import ALARM, CAUTION, QUIET, Page
from loe.workbooks.writing.preview import BALANCES, DRY_RUN, RELEASES, WARNINGS, coming, warnings_of
from loe.workbooks.writing.wording import released

OVERVIEW = "Overview"
_HEADER = ("Power", "Orders", "Ether now", "Ether after", "Geodes now", "Geodes after", "Arrears after")


def write_overview(builder: WorkbookBuilder, briefing: ModeratorData) -> range:
    """Returns the rows whose first cells name the powers in play."""
    world = briefing.world
    page = Page(builder, OVERVIEW, (24, 24, 12, 12, 13, 13, 20))
    page.title(
        f"{show_turn(world.turn)}: the moderator's workbook",
        "From a dry run of all that has been handed in. Keep it from the players.",
    )
    _readiness(page, briefing)

    page.heading("Powers, now and after the dry run")
    page.table(_HEADER, [_standing(power, briefing) for power in world.playing], figures=range(2, 6))
    powers = range(page.row - len(world.playing), page.row)

    if doomsday := [each for each in coming(briefing) if each.casting.doomsday]:
        page.heading("Doomsday")
        for turn, power, casting, _ in doomsday:
            page.say(power, f"{show_turn(turn)}: {released(casting)}", ALARM if turn <= world.turn + 1 else None)
    _beings(page, briefing)
    _contents(page, briefing)
    return powers


def _readiness(page: Page, briefing: ModeratorData) -> None:
    page.heading("Before the month can be run")
    if missing := briefing.world.missing:
        page.say("Orders missing", f"{listing(power.name for power in missing)}.", CAUTION)
    if still_open := sum(question.is_open for question in briefing.questions):
        page.say("Rulings open", f"Answer {plural(still_open, 'question')} on the Rulings sheet.", CAUTION)
    if not missing and not still_open:
        page.say("Ready", "No orders are missing and no ruling is open.")
    if settled := briefing.world.settled:
        page.say("Settled", f"What came of {listing(settled)} stands.")


def _standing(power: Power, briefing: ModeratorData) -> tuple[Value, ...]:
    after = briefing.ahead.powers[power.id]
    report = briefing.preview.reports.get(power.id)
    refused = sum(result.status is Status.REFUSED for result in report.results) if report else 0
    arrears = {name: -balance for name, balance in after.balances.items() if balance < 0}
    return (
        power.name,
        _handed_in(power, briefing.world) + (f", {refused} refused" if refused else ""),
        *(state.balance(resource) for resource in (ETHER, GEODES) for state in (power, after)),
        show_amounts(arrears) if arrears else "",
    )


def _handed_in(power: Power, world: World) -> str:
    submission = world.submission(power)
    if submission.orders:
        return f"{len(submission.rows(power))} submitted"
    return "passed" if power.id in world.inbox.passes else "missing"


def _beings(page: Page, briefing: ModeratorData) -> None:
    beings = {
        (power.id, casting.number): (power.name, casting)
        for world in (briefing.world, briefing.ahead)
        for power in world.playing
        for casting in power.castings.values()
        if casting.form is Form.SUMMONING and casting.year and casting.state is not State.STORED
    }
    if beings:
        page.heading("Year-long beings")
    for name, casting in beings.values():
        page.say(name, f"{casting.unit}, from {whereabouts([casting])}")


def _contents(page: Page, briefing: ModeratorData) -> None:
    page.heading("To fill in")
    for spec in (layout.RULINGS, layout.EVENTS_SHEET, layout.PLACES):
        page.point_to(spec.name, spec.help)
    page.heading("To read")
    for spec in (RELEASES, DRY_RUN, BALANCES):
        page.point_to(spec.name, spec.help)
    page.point_to(WARNINGS.name, f"{plural(len(warnings_of(briefing)), 'warning')} from the dry run and last month.")
    page.point_to("Guide", "What each event does, and what its row needs.")
    page.say("Ledger", str(briefing.stamp), QUIET)
