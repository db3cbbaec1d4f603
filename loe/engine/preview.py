"""One power's months played with no other power in sight: a player's check, and the forecast."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.parcels import contents
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, NoticeKind, Report
from loe.engine.model.situation import Question, Situation
from loe.engine.model.submission import ListedOrder, Submission
from loe.engine.model.world import GameConfig, Place, World
from loe.engine.phases.closing import close_month, file_report, take_back_offers
from loe.engine.phases.plan import plan
from loe.engine.phases.resolution import resolve_releases
from loe.modules.attached import find_module
from loe.rules.calendar import show_turn, turn_of
from loe.rules.text import name_key


class MonthPreview(Struct, frozen=True):
    """A month as it will go if no die, event or other power intervenes. `power` is its state afterwards."""

    report: Report
    entries: tuple[Entry, ...]
    questions: tuple[Question, ...]
    power: Power
    castings: Mapping[int, Casting] = {}
    """By number, as they stand before the closing."""
    released: frozenset[int] = frozenset()
    """The numbers of the castings that it releases."""


def for_player(power: Power) -> Power:
    """A copy of the power without what only the moderator is told."""
    power = power.copy()
    power.log.notices = [notice for notice in power.log.notices if notice.is_for_player]
    return power


def preview_month(
    power: Power, submission: Submission, situation: Situation, places: Mapping[str, Place] | None
) -> MonthPreview:
    """Plays the open month on a copy of the power. Given the places, each release shows its odds."""
    power = for_player(power)
    power.unposted.clear()
    world = World(situation.turn, {power.id: power}, places=dict(places or {}))
    world.inbox.battles = situation.battles
    occupied = set(power.whereabouts)
    questions = plan(power, submission, situation)
    released = frozenset(release.casting.number for release in power.log.releases)
    if places is None:
        power.log.releases.clear()
    else:
        resolve_releases(world, GameConfig(situation.rules))
        _warn_of_unknown_weaves(power, occupied)
        _warn_of_short_stays(power, situation.turn)
    for offer in take_back_offers(power, situation.turn):
        text = f"These figures count your offer of {contents(offer)} as returned. If the trade is made, it goes."
        power.tell(text, kind=NoticeKind.OFFER, subject=offer.order)
    castings = dict(power.castings)
    close_month(world, situation.rules)
    report = file_report(power, situation.turn, situation.rules, (), ())
    return MonthPreview(report, tuple(power.unposted), tuple(questions), power, castings, released)


def _warn_of_unknown_weaves(power: Power, occupied: set[str]) -> None:
    """Warns where the odds assume a weave, since a power knows it only where it had forces before the orders."""
    places = (r.casting.place for r in power.log.releases if r.odds and find_module(r.module).feels_weave)
    for place in dict.fromkeys(places):
        if place and name_key(place) not in occupied:
            text = f"The odds at {place} assume a stable weave: you have nobody there to tell you otherwise."
            power.tell(text, "weave-unknown")


def _warn_of_short_stays(power: Power, turn: int) -> None:
    """Warns of beings that leave at the end of the month of their release, and not a month after it."""
    released = (release.casting for release in power.log.releases if not release.spoiled)
    leaving = [casting for casting in released if casting.form is Form.SUMMONING and casting.last_month <= turn]
    if leaving:
        month = show_turn(turn)
        power.tell(f"{names(leaving)}: released in {month}, and gone at the end of that same month.", "ends-at-once")

    ordered = {result.id for result in power.log.results}
    by_month = defaultdict[int, list[Casting]](list)
    for casting in power.castings.values():
        is_on_its_way = casting.state is State.PREPARING and casting.then is State.ACTIVE
        if casting.form is Form.SUMMONING and is_on_its_way and casting.origin in ordered and not casting.year:
            by_month[turn_of(casting.ready)].append(casting)
    for ready, castings in by_month.items():
        text = (
            f"{names(castings)}: to be released in {show_turn(ready)}, and gone at the end of that same month. "
            "The option year keeps the beings longer, and store keeps the summoning until it is needed."
        )
        power.tell(text, "ends-at-once")


def months_after(month: MonthPreview, situation: Situation, through: int) -> Iterator[MonthPreview]:
    """The months that follow if the player sends nothing more."""
    for turn in range(month.report.turn + 1, through + 1):
        orders = tuple(_as_first_given(month))
        power = replace(month.power, standing=[order.row for order in orders])
        month = preview_month(power, Submission(orders), situation.in_month(turn), None)
        yield month


def _as_first_given(month: MonthPreview) -> Iterator[ListedOrder]:
    """The standing orders that it leaves, each with the number and the place of the one that gave it."""
    results = iter(month.report.results)
    for row in month.power.standing:
        given = next(result for result in results if result.again == row.cells)
        yield ListedOrder(given.number, row.in_place_of(given.row))
