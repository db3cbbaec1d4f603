"""The moderator's one-line commands, of which most do what one row of the moderator's workbook does."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from loe.campaign.workers import WRITER
from loe.cli.month import Format
from loe.cli.terminal import Again, Options, Reason, answer, campaign, date_json, emit, pick, post_lines
from loe.engine.events import EVENTS
from loe.engine.events.command import PRIVATE
from loe.reports.forces import Forces, Side
from loe.reports.markup import Markup
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.text import choose, join_with_and

if TYPE_CHECKING:
    from loe.campaign.api import Outcome


PowerName = Annotated[str, Argument(metavar="POWER", help="The power's name.")]


def _done(outcome: "Outcome[list[str]]") -> None:
    lines = outcome.value or ["Nothing was changed: all of that is in force already."]
    ids = [f"Event {id}: {words}" for id, words in outcome.events.items()]
    events = [{"id": id, "event": words} for id, words in outcome.events.items()]
    answer(outcome, {"done": outcome.value, "events": events}, [*lines, *ids])


def apply(file: Annotated[Path, Argument(help="The moderator's workbook, filled in.")], again: Again = False) -> None:
    """Read the Rulings, Events and Places of your workbook: all of it or none. A second time changes nothing."""
    _done(campaign().apply(file, again=again))


def rule(
    question: Annotated[str, Argument(help="Its id, from loe turn --dry-run.")],
    ruling: Annotated[
        str,
        Argument(
            metavar="ANSWER",
            help="approve, deny, defer, price, delivery, mage-lost, waive, countered, weakened or no-effect.",
        ),
    ],
    reason: Reason,
    price: Annotated[str, Option(help='With the answer price: as in "6 Ether".')] = "",
    count: Annotated[
        str, Option(metavar="N", help="With a counter's verdict: how many castings it holds for, if not all.")
    ] = "",
    delivery: Annotated[str, Option(metavar="MONTH", help='With the answer delivery: as in "Y1 M6".')] = "",
) -> None:
    """Answer a question, or waive a refusal."""
    _done(campaign().rule(question, ruling, reason, price=price, count=count, delivery=delivery))


def event(
    power: PowerName,
    kind: Annotated[str, Argument(metavar="EVENT", help="One of those listed above.")],
    reason: Reason,
    words: Annotated[list[str] | None, Argument(metavar="[SUBJECT] [DETAIL]", help="As the event needs.")] = None,
    to: Annotated[str, Option(metavar="POWER", help="The second power, for an event that has one.")] = "",
    after_orders: Annotated[
        bool, Option("--after-orders", help="When the month is run, after its orders; and not now.")
    ] = False,
    battle: Annotated[
        str, Option(metavar="NAME", help="List this loss in the public report of that battle or phase.")
    ] = "",
    private: Annotated[bool, Option("--private", help="Keep this loss out of every battle's report.")] = False,
    withdraw: Annotated[
        bool, Option("--withdraw", help="Take back this event, if it still waits for after the orders.")
    ] = False,
) -> None:
    cells = list(words or ())
    subject = choose("event", kind, EVENTS).subject
    if not subject or (subject.startswith("(") and len(cells) == 1):
        cells.insert(0, "")
    if len(cells) > 2:
        raise BadParameter("too many words; put quotes round a name that has spaces")
    if battle and private:
        raise BadParameter("give --battle or --private, not both")
    if withdraw:
        _done(campaign().withdraw_event(power, kind, *cells, to=to))
    else:
        battle = PRIVATE if private else battle
        _done(campaign().event(power, kind, *cells, reason=reason, to=to, after_orders=after_orders, battle=battle))


event.__doc__ = "\n\n".join(
    ["Record what happened in the story.", *(f"{each.usage}: {each.help}" for each in EVENTS.values())]
)


def tell(
    power: PowerName,
    text: Annotated[str, Argument(help="What only that power may know.")],
    about: Annotated[str, Option(help="The order or the matter that it answers.")] = "",
) -> None:
    """Put a private word in one power's next report, such as what its scrying saw."""
    _done(campaign().tell(power, text, about=about))


def place(
    name: Annotated[str, Argument(help="As the sheets and orders spell it.")],
    reason: Reason,
    weave: Annotated[str, Option(help="stable, unstable, node, storm, overcharged, distorted, rift or scarcity.")] = "",
    jamming: Annotated[str, Option(help='all, none, or categories: "Mental, Movement".')] = "",
) -> None:
    """Set a place's weave and jamming."""
    if not weave and not jamming:
        raise BadParameter("give --weave or --jamming")
    _done(campaign().place(name, weave=weave, jamming=jamming, reason=reason))


def pass_power(
    power: PowerName,
    reason: Reason = "",
    set_aside: Annotated[bool, Option("--set-aside", help="Do not run the orders that it has sent.")] = False,
    withdraw: Annotated[bool, Option("--withdraw", help="Take the pass back, and with it any setting aside.")] = False,
) -> None:
    """Let this month run without waiting for one power, and without excusing the others."""
    if withdraw and set_aside:
        raise BadParameter("give --set-aside or --withdraw, not both")
    if not withdraw and not reason:
        raise BadParameter("a pass needs its --reason")
    game = campaign()
    outcome = game.withdraw_pass(power) if withdraw else game.pass_power(power, reason, set_aside=set_aside)
    answer(outcome, {"done": [outcome.value]}, [outcome.value])


def announce(
    text: Annotated[str, Argument(help="What every power may know.")],
    withdraw: Annotated[bool, Option("--withdraw", help="Take this line out of the news again.")] = False,
) -> None:
    """Add a line of plain text, without markup, to the open month's public news."""
    if withdraw:
        answer(campaign().withdraw_news(text), {}, ["It is out of this month's news."])
    else:
        answer(campaign().announce(text), {}, ["It will be in this month's news."])


def deadline(
    text: Annotated[str, Argument(help='As in "Sunday 20:00 UTC".')] = "",
    withdraw: Annotated[bool, Option("--withdraw", help="Take the deadline back.")] = False,
) -> None:
    """Tell players when the open turn will be run. Orders are taken until it is."""
    if withdraw:
        answer(campaign().withdraw_deadline(), {"deadline": ""}, ["There is no deadline now."])
    elif text:
        answer(campaign().set_deadline(text), {"deadline": text}, [f"The deadline is {text}."])
    else:
        raise BadParameter("give the deadline, or --withdraw")


def adjust(
    power: PowerName,
    reason: Reason,
    add: Annotated[str, Option(metavar="AMOUNT", help='As in "5 Ether, 2 Geodes".')] = "",
    remove: Annotated[str, Option(metavar="AMOUNT", help="It may put the power in arrears.")] = "",
) -> None:
    """Correct a power's balances, now, with a new ledger entry."""
    if not add and not remove:
        raise BadParameter("give --add or --remove")
    _done(campaign().adjust(power, add=add, remove=remove, reason=reason))


def void(
    reason: Reason,
    power: Annotated[str, Argument(metavar="[POWER]", help="Whose order it is.")] = "",
    turn: Annotated[str, Option(metavar='"Y1 M3"', help="The month in which the order ran.")] = "",
    order: Annotated[int | None, Option(min=1, help="Its number on that month's list and report.")] = None,
    row: Annotated[int | None, Option(help="Or its row on that month's Orders sheet.")] = None,
    event_id: Annotated[str, Option("--event", metavar="ID", help="An event, in place of an order.")] = "",
    file: Annotated[str, Option(help="Which file, if the power sent several that month.")] = "",
) -> None:
    """Take back one order of an earlier month, with its cost and what remains of its effect; or one event."""
    if event_id and (power or turn or order or row is not None or file):
        raise BadParameter("an event needs only its --event and a --reason")
    if event_id:
        _done(campaign().void_event(event_id, reason))
        return
    if not power or not turn or (row is None) == (order is None):
        raise BadParameter("give an order's POWER, --turn and either --order or --row, or an event's id in --event")
    outcome = campaign().void(power, turn, row, reason, file=file, order=order)
    voided = outcome.value
    lines = [*voided.effects, *(f"This relied on it, and still stands: {order}" for order in voided.dependents)]
    answer(outcome, pick(voided, "effects", "dependents"), lines)


def undo(
    reason: Annotated[str, Option(help="Why. It goes into the ledger, and every player sees it.")] = "",
    discard_later: Annotated[
        bool, Option("--discard-later", help="Take back your acts since that turn too, and list them.")
    ] = False,
    only: Annotated[str, Option("--turn", metavar='"Y1 M3"', help="Only if this is the latest turn.")] = "",
) -> None:
    """Take back the latest turn. Its submissions and rulings are kept, so one fix and one turn finish the job."""
    outcome = campaign(for_workers=WRITER).undo(reason, discard_later=discard_later, turn=only)
    lines = [f"{outcome.value} is open again, with its orders and rulings. Make the fix, then run loe turn."]
    lines.append("The workbooks and news written for later months are superseded. Send out those written now.")
    if missing := campaign().status().value.missing:
        names = join_with_and(power.name for power in missing)
        lines.append(f"As before, {names} sent no orders: add --allow-missing.")
    answer(outcome, date_json(parse_turn(outcome.value)), lines)


def forces(place: Annotated[str, Argument(help="Only this place, and those on the road to it.")] = "") -> None:
    """Show each side at each place, with the places where powers meet first. Keep it from the players."""
    found = campaign().forces(place)
    emit(_forces_json(found) if Options.as_json else {}, [found.document()])


def _forces_json(found: Forces) -> dict[str, Any]:
    data: dict[str, Any] = {"places": {}, "on_the_road": [], "no_place": {}}
    data["unplayed_moves"] = [{"power": move.power, "move": move.route} for move in found.moves]
    for position in found.positions:
        sides = {side.power: _side_json(side) for side in position.sides}
        if journey := position.journey:
            data["on_the_road"].append({"to": journey.to, "due": show_turn(journey.due), "powers": sides})
        elif position.place:
            data["places"][position.place] = sides
        else:
            data["no_place"] = sides
    return data


def _side_json(side: Side) -> dict[str, Any]:
    return {
        "units": {troops.unit.name: troops.count for troops in side.troops},
        "mages": [
            {"name": name, "rank": str(group.mage.rank), "magic": group.mage.magic, "can_use": group.can_use}
            for group in side.mages
            for name in group.names
        ],
        "castings": [
            pick(each.casting, "name", "state", kind="form") | {"count": each.count} for each in side.castings
        ],
        "beings": [pick(b.casting, "name", "unit") | {"batches": b.casting.share * b.count} for b in side.beings],
        "batches": {troops.unit.name: list(troops.batches) for troops in side.troops},
        "cost": side.cost,
    }


def battle(
    name: Annotated[str, Argument(help="The battle's name.")],
    place: Annotated[str, Option(help="Where it is fought.")] = "",
    phases: Annotated[str, Option(help='In the order in which they are fought: "Ford dawn, Ford dusk".')] = "",
    withdraw: Annotated[bool, Option("--withdraw", help="Take it back, if it has not been fought.")] = False,
    report: Annotated[bool, Option("--report", help="Print its report, with the losses, to post.")] = False,
    only: Annotated[str, Option("--turn", metavar='"Y1 M3"', help="With --report: the battle of that month.")] = "",
    markup: Format = Markup.BBCODE,
) -> None:
    """Declare a battle for the open month, change it, or print its report."""
    if [bool(place or phases), withdraw, report].count(True) != 1 or (only and not report):
        raise BadParameter("give --place and --phases, or --withdraw, or --report with or without --turn")
    if report:
        post = campaign().battle_report(name, turn=only)
        emit(pick(post, "title", "items") | {"report": post.render(markup)}, post_lines(post, markup))
        return
    game = campaign(for_workers=WRITER)
    outcome = game.withdraw_battle(name) if withdraw else game.battle(name, place=place, phases=phases)
    lines = outcome.value or ["Nothing was changed: the battle is declared like that already."]
    answer(outcome, {"done": outcome.value}, lines)
