"""A forecast laid out: a calendar of who works on what and what ends when, and a report of the whole plan."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.batches import count_batches, show_batches
from loe.engine.model.castings import names
from loe.engine.model.holdings import ONE, Build, Casting, Journey, Purchase, State, show_position
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.orders.columns import MONTHLY, parse_repeat
from loe.reports.document import Document, Paragraph, Section, list_section
from loe.reports.forecast import Forecast, held_until, order_key
from loe.reports.markup import Tone, Toned
from loe.reports.table import ReportTable, figure_columns
from loe.rules.calendar import MONTHS_PER_YEAR, first_week, show_turn, show_week, turn_of, year_end
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and, joined, name_key, plural, sentence

_WHEN_READY = {State.ACTIVE: "released", State.STORED: "stored", State.DORMANT: "laid dormant"}
_MOST_NAMES = 12


class Heading(StrEnum):
    """The sections of a calendar."""

    WORK = "Mages' work"
    EFFECTS = "Enchantments, summonings and stored spells"
    BUILDS = "Builds"
    JOURNEYS = "Journeys"
    HELD = "Held and repeating orders"
    LEFT_OUT = "Orders that are left out"


class Period(Struct, frozen=True):
    """A row, with a bar over the turns from `first` to `last` and a mark in the last. An idle mage has no bar.

    `everyone` names all whom `who` stands for, if that leaves some out. It `is_planned` if the order that begins it
    has yet to run.
    """

    who: str
    what: str
    when: str
    first: int = 0
    last: int = -1
    mark: str = ""
    everyone: tuple[str, ...] = ()
    is_planned: bool = False

    def __str__(self) -> str:
        planned = f"planned for {show_turn(self.first)}: " if self.is_planned else ""
        return f"{planned}{self.what}; {self.when}"

    def of(self, names: Sequence[str]) -> "Period":
        """The same row for all of those, of whom only so many are named."""
        if (more := len(names) - _MOST_NAMES) <= 1:
            return replace(self, who=join_with_and(names))
        return replace(self, who=join_with_and([*names[:_MOST_NAMES], f"{more} more"]), everyone=tuple(names))


class Calendar:
    """A forecast over the twelve months from the open one, with the rows under each heading that has any.

    Work is listed mage by mage, and all else soonest first.
    """

    def __init__(self, forecast: Forecast) -> None:
        now = forecast.power_view.situation.turn
        self.turns = range(now, now + MONTHS_PER_YEAR)
        self.sections: dict[Heading, list[Period]] = {}
        if forecast.months:
            found = {
                Heading.WORK: list(_work(forecast)),
                Heading.EFFECTS: _soonest_first(_effects(forecast)),
                Heading.BUILDS: _soonest_first((*_builds(forecast), *_purchases(forecast))),
                Heading.JOURNEYS: _soonest_first(_journeys(forecast)),
                Heading.HELD: _soonest_first(_held_orders(forecast, self.turns[-1])),
                Heading.LEFT_OUT: list(_left_out(forecast)),
            }
            self.sections = {heading: periods for heading, periods in found.items() if periods}


def calendar_sections(forecast: Forecast, *, without: Container[Heading]) -> Iterator[Section]:
    """The calendar as lists, for a reader who cannot be shown its bars."""
    for heading, periods in Calendar(forecast).sections.items():
        if heading not in without:
            yield from list_section(heading, (Paragraph(each.who, str(each)) for each in periods))


def _soonest_first(periods: Iterable[Period]) -> list[Period]:
    return sorted(periods, key=lambda period: (period.first, period.last))


def _work(forecast: Forecast) -> Iterator[Period]:
    """A row for each order's castings, whoever of a circle does them and however often it repeats."""
    power = forecast.power_view.power
    under_way = [casting for casting in power.castings.values() if casting.state is State.PREPARING]
    begun = [casting for month in forecast.months for casting in month.power.trace.begun]
    timed = [casting for casting in (*under_way, *begun) if casting.ready > casting.starts]
    orders = {result.id: result for month in forecast.months for result in month.report.results if result.accepted}

    work = defaultdict[str, dict[tuple[object, int | None], list[Casting]]](dict)
    for casting in timed:
        mage = power.mages.get(name_key(casting.mage))
        result = orders.get(casting.origin)
        order = order_key(result) if result else (casting.name, casting.origin, casting.then)
        team = mage.circle if mage and mage.circle else casting.mage
        work[team].setdefault((order, _abandoned_in(forecast, casting)), []).append(casting)
    for rows in work.values():
        yield from _soonest_first(
            replace(_preparation(castings, abandoned), is_planned=castings[0].number not in power.castings)
            for (_, abandoned), castings in rows.items()
        )
    trainees = {purchase.trainee for month in forecast.months for purchase in month.power.purchases}
    yield from _idle(forecast, busy={casting.mage for casting in timed} | trainees)
    if captives := [mage.name for mage in power.mages.values() if mage.status == "captive"]:
        yield Period("", what="held captive", when="until freed").of(captives)


def _preparation(castings: list[Casting], abandoned: int | None) -> Period:
    who = list(dict.fromkeys(casting.mage for casting in castings))
    first_time = [casting for casting in castings if casting.origin == castings[0].origin]
    times = len({casting.origin for casting in castings})
    what = f"preparing {names(first_time)}, to be {_WHEN_READY[castings[0].then]}"
    starts = min(casting.starts for casting in castings)
    ready = max(casting.ready for casting in castings)
    if abandoned is not None:
        when = f"from {show_week(starts)}, to be given up in {show_turn(abandoned)}"
        return Period("", what, when, first=turn_of(starts), last=abandoned, mark="given up").of(who)
    when = f"from {show_week(starts)}, ready in {show_week(ready)}"
    if times > 1:
        when = f"{times} times from {show_week(starts)}, the last ready in {show_week(ready)}"
    return Period("", what, when, first=turn_of(starts), last=turn_of(ready), mark="ready").of(who)


def _abandoned_in(forecast: Forecast, casting: Casting) -> int | None:
    now = forecast.power_view.situation.turn
    months = forecast.months[max(0, turn_of(casting.starts) - now) : max(0, turn_of(casting.ready) - now)]
    return next((month.report.turn for month in months if casting.number not in month.castings), None)


def _idle(forecast: Forecast, busy: set[str]) -> Iterator[Period]:
    free_from = defaultdict[int, list[str]](list)
    for mage in forecast.power_view.power.mages.values():
        if mage.status == "active" and mage.name not in busy:
            free_from[mage.busy_until].append(mage.name)
    for week, mages in free_from.items():
        is_free = week <= first_week(forecast.power_view.situation.turn)
        when = "free now" if is_free else f"free from {show_week(week)}"
        yield Period("", what="nothing in preparation", when=when).of(mages)


class _Stay(Struct):
    """The months that one casting spends in one state."""

    casting: Casting
    first: int
    last: int


def _effects(forecast: Forecast) -> Iterator[Period]:
    """A row for each enchantment, summoning and stored spell."""
    held = forecast.power_view.power.castings
    now = forecast.power_view.situation.turn
    stays = {(number, casting.state): _Stay(casting, now, now - 1) for number, casting in held.items()}
    for month in forecast.months:
        turn = month.report.turn
        for number, casting in month.castings.items():
            stay = stays.setdefault((number, casting.state), _Stay(casting, turn, turn))
            stay.casting = casting
            stay.last = turn

    alike = defaultdict[tuple[Period, str], list[Casting]](list)
    for (_, state), stay in stays.items():
        if state is not State.PREPARING:
            alike[_period_of(stay, forecast), _position(stay, forecast)].append(stay.casting)
    for (period, position), castings in alike.items():
        batches = show_batches({casting.batch: ONE for casting in castings if casting.batch})
        yield replace(period, who=names(castings), what=joined(period.what, batches, position))


def _position(stay: _Stay, forecast: Forecast) -> str:
    """Where it is when its stay begins. An enchantment is wherever its batch is. Empty if nobody has said."""
    casting = stay.casting
    power = forecast.months[stay.first - forecast.power_view.situation.turn].power
    where = casting.journey or casting.place
    if (unit := power.units.get(name_key(casting.unit))) and (batch := unit.batches.get(casting.batch)):
        where = batch.journey or unit.place_of(batch)
    return show_position(where) if where else ""


def _period_of(stay: _Stay, forecast: Forecast) -> Period:
    casting = stay.casting
    now = forecast.power_view.situation.turn
    kind = f"{casting.state} {'doomsday ' if casting.doomsday else ''}{casting.form}"
    what = f"{kind}: {casting.unit}" if casting.unit else kind
    last, mark, ending = _ending(stay, forecast)
    when = f"from {show_turn(stay.first)}, {ending}" if stay.first > now else ending
    held = forecast.power_view.power.castings.get(casting.number)
    is_assured = held and casting.state is (held.then if held.state is State.PREPARING else held.state)
    return Period(casting.name, what, when, stay.first, last, mark, is_planned=not is_assured)


def _ending(stay: _Stay, forecast: Forecast) -> tuple[int, str, str]:
    """Its last month, the mark for that month, and the same in words."""
    casting = stay.casting
    situation = forecast.power_view.situation
    lapses = casting.lapses_with_the_year(situation.rules)
    lasts_until = casting.last_month if casting.state is State.ACTIVE else year_end(stay.first) if lapses else None

    following = stay.last + 1
    if following <= forecast.months[-1].report.turn and (lasts_until is None or following <= lasts_until):
        verb = "released" if casting.number in forecast.months[following - situation.turn].released else "gone"
        return following, verb, f"{verb} in {show_turn(following)} if all goes to plan"
    if lasts_until is None:
        return max(stay.last, situation.turn + MONTHS_PER_YEAR - 1), "kept", "kept until it is used"
    verb = "lapses" if lapses else "ends"
    return lasts_until, verb, f"{verb} after {show_turn(lasts_until)}"


def _builds(forecast: Forecast) -> Iterator[Period]:
    """A row for each build. One that is paid by instalments may arrive after it is due."""
    firsts: dict[object, int] = {}
    latest: dict[object, tuple[int, Build]] = {}
    for turn, power in _states(forecast):
        copies = Counter[object]()
        for build in power.builds:
            order = (build.origin, build.unit, build.batches, build.due)
            copies[order] += 1
            firsts.setdefault((order, copies[order]), turn)
            latest[order, copies[order]] = (turn, build)

    end = forecast.months[-1].report.turn
    for key, (seen, build) in latest.items():
        what = count_batches(build.batches)
        due = max(build.due, seen + 1)
        when = f"due in {show_turn(due)}"
        if seen == end and build.owed:
            what = f"{what}, with {format_number(build.owed)} PP still owed after {show_turn(end)}"
            when = f"once paid, from {show_turn(due)}"
        yield _since(firsts[key], forecast, Period(build.unit, what, when, last=due, mark="due"))


def _states(forecast: Forecast) -> Iterator[tuple[int, Power]]:
    """The power as it is now, dated last month, and at the end of each month of the forecast."""
    yield forecast.power_view.situation.turn - 1, forecast.power_view.power
    yield from ((month.report.turn, month.power) for month in forecast.months)


def _since(seen: int, forecast: Forecast, period: Period) -> Period:
    """Begin the row of something that is first `seen` in that month's state."""
    now = forecast.power_view.situation.turn
    return replace(period, first=max(seen, now), is_planned=seen >= now)


def _purchases(forecast: Forecast) -> Iterator[Period]:
    firsts: dict[tuple[str, str, int], tuple[int, Purchase]] = {}
    for turn, power in _states(forecast):
        for purchase in power.purchases:
            firsts.setdefault((purchase.asset.origin, str(purchase), purchase.due), (turn, purchase))
    for first, purchase in firsts.values():
        when = f"due in {show_turn(purchase.due)}"
        who = purchase.mage or purchase.asset.name
        yield _since(first, forecast, Period(who, str(purchase.asset), when, last=purchase.due, mark="due"))


def _journeys(forecast: Forecast) -> Iterator[Period]:
    first_seen: dict[tuple[str, Journey], int] = {}
    for turn, power in _states(forecast):
        for traveller in _travellers(power):
            first_seen.setdefault(traveller, turn)
    parties = defaultdict[tuple[Journey, int], list[str]](list)
    for (name, journey), turn in first_seen.items():
        parties[journey, turn].append(name)
    for (journey, first), party in parties.items():
        when = f"there in {show_turn(journey.due)}"
        period = Period("", f"on the road to {journey.to}", when, last=journey.due, mark="there")
        yield _since(first, forecast, period.of(party))


def _travellers(power: Power) -> Iterator[tuple[str, Journey]]:
    for unit in power.units.values():
        for journey, shares in unit.on_the_road().items():
            yield f"{unit.name} {show_batches(shares)}", journey
    for travellers in (power.mages, power.castings):
        yield from ((each.name, each.journey) for each in travellers.values() if each.journey)


def _held_orders(forecast: Forecast, edge: int) -> Iterator[Period]:
    runs = defaultdict[object, list[int]](list)
    for month in forecast.months:
        for result in month.report.results:
            if result.accepted:
                runs[order_key(result)].append(month.report.turn)
    end = forecast.months[-1].report.turn
    standing = {order_key(result): result for result in forecast.months[-1].report.results if result.again}
    for result in forecast.months[0].report.results:
        if not result.again:
            continue
        key = order_key(result)
        if turns := sorted(set(runs[key])):
            yield _running(result, turns, standing.get(key), edge)
        elif (turn := held_until(result)) > end:
            when = f"held for {show_turn(turn)}, after this forecast"
            yield Period(result.label.capitalize(), result.summary, when, first=turn, last=turn, mark="held")


def _running(result: Result, turns: list[int], standing: Result | None, edge: int) -> Period:
    """The bar of an order that is still `standing` after the forecast goes on for its repeats, up to the `edge`."""
    first, last = turns[0], turns[-1]
    when = f"runs in {show_turn(first)}"
    if last > first:
        when = f"runs in {plural(len(turns), 'month')} from {show_turn(first)} to {show_turn(last)}"
    if standing:
        when = f"{when}, and still stands after the forecast"
    if standing and standing.accepted:
        repeats = parse_repeat(standing.row.cells.get("Repeat", "monthly"))
        last = max(last, edge if repeats == MONTHLY else min(edge, standing.turn + repeats - 1))
    return Period(result.label.capitalize(), result.summary, when, first=first, last=last, mark="runs")


def _left_out(forecast: Forecast) -> Iterator[Period]:
    for setback in forecast.setbacks:
        turn = setback.turns[0]
        what = f"{setback.result.summary}: {'; '.join(setback.causes)}"
        mark = "refused" if setback.is_refusal else "ruling"
        yield Period(setback.label, what, setback.fate, first=turn, last=turn, mark=mark)


def plan_document(forecast: Forecast, *, with_calendar: bool = False) -> Document:
    """The report of a forecast that has at least one month. The calendar is for a reader with no page for it."""
    verdict = forecast.outlook()
    tone = Tone.GOOD if verdict.tone is Tone.PLAIN else verdict.tone
    setbacks = (
        Paragraph(each.label, str(each), Tone.ALARM if each.is_refusal else Tone.CAUTION, query=_listed(each.result))
        for each in forecast.setbacks
    )
    balances = forecast.balances
    months = [show_turn(month.report.turn) for month in forecast.months]
    table = ReportTable.of(["Month", *figure_columns(*balances)], zip(months, *balances.values(), strict=True))
    blocks: list[Paragraph | Section] = [
        replace(verdict, label="", tone=tone),
        Section("Balances at each month's end", [table]),
        *list_section(Heading.LEFT_OUT, setbacks),
        *list_section("Later orders", _later_orders(forecast)),
    ]
    if with_calendar:
        blocks += calendar_sections(forecast, without=(Heading.HELD, Heading.LEFT_OUT))
    return Document("Forecast", blocks, f"To {months[-1]}, if no die, event or other power intervenes.")


def _later_orders(forecast: Forecast) -> Iterator[Paragraph]:
    """Those that will run. The others are among the setbacks."""
    for first, *later in forecast.later_orders:
        if first.accepted:
            months = f"{show_turn(first.turn)} to {show_turn(later[-1].turn)}" if later else show_turn(first.turn)
            cost = f"{first.spending} a month" if later and first.spending else first.spending
            warnings = (Toned(sentence(warning.message), Tone.CAUTION) for warning in first.warnings)
            details: list[str | Toned] = [joined(first.label.capitalize(), cost, separator=", "), *warnings]
            yield Paragraph(months, first.summary, details=details, query=_listed(first))


def _listed(result: Result) -> dict[str, int] | None:
    """The query that finds its order on the open month's list."""
    return {"row": result.number} if result.number else None
