"""`loe forces` and `loe battle`."""

from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from loe.cli.arguments import campaign
from loe.cli.month import Format
from loe.cli.output import Options, answer, emit, pick, post_lines
from loe.reports.forces import Forces, Side, forces_document, route
from loe.reports.markup import Markup
from loe.rules.calendar import show_turn


def forces(place: Annotated[str, Argument(help="Only this place, and those on the road to it.")] = "") -> None:
    """Show each side at each place, with the places where powers meet first. Keep it from the players."""
    found = campaign().forces(place)
    emit(_forces_json(found) if Options.as_json else {}, [forces_document(found)])


def _forces_json(found: Forces) -> dict[str, Any]:
    data: dict[str, Any] = {"places": {}, "on_the_road": [], "no_place": {}}
    data["unplayed_moves"] = [{"power": move.power, "move": route(move)} for move in found.moves]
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
    game = campaign()
    outcome = game.withdraw_battle(name) if withdraw else game.battle(name, place=place, phases=phases)
    lines = outcome.value or ["Nothing was changed: the battle is declared like that already."]
    answer(outcome, {"done": outcome.value}, lines)
