"""Each side at each place: what the moderator weighs in judging a fight, and a player of her own power."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from loe.engine.model.batches import count_batches, loads, show_batches
from loe.engine.model.battles import Battle, phases_of
from loe.engine.model.castings import is_within
from loe.engine.model.holdings import ONE, Casting, Form, Journey, Mage, State, Unit, show_position
from loe.engine.model.power import Power
from loe.engine.model.records import Fate, Report, Result, Status
from loe.engine.model.situation import Situation
from loe.engine.orders.actions.move import MOVE
from loe.engine.orders.stored_castings import check_user
from loe.engine.phases.opening import open_month
from loe.reports.document import Document, Paragraph, Section, list_section
from loe.reports.table import ColumnKind, ReportColumn, ReportTable
from loe.rules.amounts import ETHER, Amounts, show_amounts, total
from loe.rules.calendar import first_week, show_turn, show_week, turn_of, year_end
from loe.rules.enchantments import MOST_PER_BATCH, check_enchantable, quote_enchantment
from loe.rules.house import HouseRules
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.spells import quote_charge, quote_spell, quote_summoning
from loe.rules.text import capitalised, join_with_and, joined, name_key, plural, sentence
from loe.rules.units import Kind


class Enchanted:
    """A unit's enchantments in that turn, one to a line, and the room that its batches have for more."""

    def __init__(self, power: Power, unit: Unit, turn: int) -> None:
        carrying = defaultdict[str, dict[int, Fraction]](dict)
        room = defaultdict[int, dict[int, Fraction]](dict)
        carried = loads(power, unit)
        for batch in unit.batches:
            room[max(0, MOST_PER_BATCH - carried.get(batch, 0))][batch] = ONE
            for number in sorted(power.index.on_batch.get((unit.name, batch), ())):
                carrying[_enchantment(power.castings[number], turn)][batch] = ONE
        self.enchantments = "\n".join(f"{show_batches(batches)}: {text}" for text, batches in carrying.items())
        slots = []
        for free, batches in sorted(room.items(), reverse=True):
            each = " each" if free and len(batches) > 1 else ""
            slots.append(f"{free or 'none'}{each} on {show_batches(batches)}")
        self.free_slots = "cannot be enchanted" if check_enchantable(unit.name, unit.design) else "\n".join(slots)


def _enchantment(casting: Casting, turn: int) -> str:
    name = casting.name if casting.capabilities == 1 else f"{casting.name} ({casting.capabilities} slots)"
    match casting.state:
        case State.PREPARING:
            return f"{name}, ready in {show_turn(turn_of(casting.ready))}"
        case State.DORMANT:
            return f"{name}, dormant, lapses after {show_turn(year_end(turn))}"
        case _:
            return f"{name}, ends after {show_turn(casting.last_month)}"


_Where: TypeAlias = str | Journey


class Troops(Struct, frozen=True):
    """One unit's batches in one position. `cost` has them and their enchantments."""

    unit: Unit
    batches: dict[int, Fraction]
    count: Fraction
    enchanted: Enchanted
    cost: Amounts


class Mages(Struct, frozen=True):
    """A mage, or the members of a circle who are alike."""

    mage: Mage
    names: list[str]
    can_use: list[str]
    """The names of the stored castings in that position which she may release."""
    spent_in: tuple[str, ...]
    """The phases still to be settled in which she has released her major casting."""


class Castings(Struct, frozen=True):
    """Castings that are alike, and what they cost together."""

    casting: Casting
    count: int
    cost: Amounts


class Side(Struct, frozen=True):
    """All that one power has in one position."""

    power: str
    troops: list[Troops] = field(default_factory=list)
    beings: list[Castings] = field(default_factory=list)
    mages: list[Mages] = field(default_factory=list)
    castings: list[Castings] = field(default_factory=list)
    """Those that are stored, and the enchantments that lie on the place itself."""

    @property
    def cost(self) -> Amounts:
        """What it all comes to at the rules' prices."""
        costs = [troops.cost for troops in self.troops] + [group.cost for group in self.beings + self.castings]
        return total(item for cost in costs for item in cost.items())


class Position(Struct, frozen=True):
    """Where forces stand: at a place, on a journey, or nowhere that has been named."""

    place: str
    journey: Journey | None
    sides: list[Side] = field(default_factory=list)
    battles: list[Battle] = field(default_factory=list)

    @property
    def is_meeting(self) -> bool:
        """Whether several powers are at the place."""
        return bool(self.place) and len(self.sides) > 1

    @property
    def destination(self) -> str:
        """The place, or the one that the journey leads to."""
        return self.journey.to if self.journey else self.place


class UnplayedMove(Struct, frozen=True):
    """An order that has not been played yet, and what it would come to."""

    power: str
    result: Result

    def may_touch(self, place: str) -> bool:
        """Whether it may lead to or from the place. One that waits for a ruling has no route yet, so it may."""
        if not (march := self.result.march):
            return True
        return march.led_to(place, None) or name_key(place) in map(name_key, march.sources)

    @property
    def route(self) -> str:
        """Say who goes where."""
        result = self.result
        return sentence(result.outcome) if result.accepted else f"{sentence(result.summary)} It waits for a ruling."


class Forces(Struct, frozen=True):
    """Who is where, before the `moves`. Places where powers meet come first, then other places, roads and no place."""

    positions: list[Position]
    moves: list[UnplayedMove] = field(default_factory=list)

    def at(self, place: str) -> "Forces":
        """That place, the roads to it, and the moves to it or from it."""
        positions = [each for each in self.positions if name_key(each.destination) == name_key(place)]
        return Forces(positions, [move for move in self.moves if move.may_touch(place)])

    def document(self) -> Document:
        """A section for each position, and in it a table for each side."""
        moves = (Paragraph(move.power, move.route) for move in self.moves)
        unplayed = list_section("Moves that are ordered but not yet played, so not counted below", moves)
        positions = [Section(_heading(each), list(map(_side_section, each.sides))) for each in self.positions]
        nothing = [] if positions else [Paragraph("", "There are no forces.")]
        return Document("", [*unplayed, *positions, *nothing])


def forces_of(powers: Sequence[Power], situation: Situation, previews: Iterable[Report] = ()) -> Forces:
    """Find the powers' forces as the month's orders will, so after its opening.

    Captives and the dead are left out. The moves come from the `previews` of the month.
    It shows nothing of any other power.
    """
    positions: dict[tuple[str, int], Position] = {}
    for power in powers:
        opened = power.copy()
        if not power.retired:
            open_month(opened, situation)
        for where, side in _Muster(opened, situation).sides():
            place = where if isinstance(where, str) else ""
            position = Position(place, journey=where if isinstance(where, Journey) else None)
            positions.setdefault(_key(where), position).sides.append(side)
    for battle in situation.battles:
        if field_of_battle := positions.get(_key(battle.place)):
            field_of_battle.battles.append(battle)
    return Forces(sorted(positions.values(), key=_precedence), list(_unplayed_moves(powers, previews)))


def _unplayed_moves(powers: Iterable[Power], previews: Iterable[Report]) -> Iterator[UnplayedMove]:
    planned = {report.power: report.results for report in previews}
    for power in powers:
        played = {result.id for result in power.log.results if result.accepted}
        for result in planned.get(power.id, ()):
            is_coming = result.accepted or result.status is Status.RULING
            if result.action == MOVE.name and is_coming and result.id not in played:
                yield UnplayedMove(power.name, result)


def _key(where: _Where) -> tuple[str, int]:
    return (name_key(where.to), where.due) if isinstance(where, Journey) else (name_key(where), -1)


def _precedence(position: Position) -> tuple[bool, bool, bool, str, int]:
    due = position.journey.due if position.journey else 0
    return not position.is_meeting, not position.place, not position.journey, name_key(position.destination), due


class _Muster:
    """Sorts all that one power has by where it is."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation
        self._sides: dict[tuple[str, int], tuple[_Where, Side]] = {}
        self._prices: dict[tuple[object, ...], Amounts] = {}

    def sides(self) -> Iterable[tuple[_Where, Side]]:
        for unit in self._power.units.values():
            for where, shares in unit.positions():
                self._side(where).troops.append(self._troops(unit, shares))
        for where, casting, count in self._like_castings():
            price = self._price(casting)
            group = Castings(casting, count, cost={resource: amount * count for resource, amount in price.items()})
            side = self._side(where)
            (side.beings if casting.is_being else side.castings).append(group)
        for mages, spent_in in self._like_mages():
            mage = mages[0]
            side = self._side(mage.journey or mage.place)
            names = [each.name for each in mages]
            stored = (group.casting for group in side.castings if group.casting.state is State.STORED)
            usable = dict.fromkeys(casting.name for casting in stored if not check_user(mage, [casting]))
            side.mages.append(Mages(mage, names, can_use=list(usable), spent_in=spent_in))
        return self._sides.values()

    def _side(self, where: _Where) -> Side:
        return self._sides.setdefault(_key(where), (where, Side(self._power.name)))[1]

    def _price(self, casting: Casting) -> Amounts:
        """An army's enchantments are mostly alike, so each kind is priced once."""
        if not casting.batch:
            return _price(casting, self._power, self._situation.rules)
        kind = (casting.unit, casting.capabilities, casting.magic_level, casting.year)
        if kind not in self._prices:
            self._prices[kind] = _price(casting, self._power, self._situation.rules)
        return self._prices[kind]

    def _troops(self, unit: Unit, shares: dict[int, Fraction]) -> Troops:
        power = self._power
        there = replace(unit, batches={number: unit.batches[number] for number in shares})
        carried = (number for batch in shares for number in power.index.on_batch.get((unit.name, batch), ()))
        prices = [item for number in carried for item in self._price(power.castings[number]).items()]
        if unit.design.kind is Kind.ARTIFICED:
            prices += unit.design.quote_artifice(there.owned).cost.items()
        else:
            prices += unit.design.quote_build(there.owned, self._situation.rules).cost.items()
        carrying = Enchanted(power, there, self._situation.turn)
        return Troops(unit, batches=shares, count=there.owned, enchanted=carrying, cost=total(prices))

    def _like_castings(self) -> Iterator[tuple[_Where, Casting, int]]:
        alike = defaultdict[tuple[object, ...], list[Casting]](list)
        for casting in self._power.castings.values():
            if casting.state is State.PREPARING or casting.batch or is_within(self._power, casting, "captive"):
                continue
            kind = (casting.name, casting.form, casting.state, tuple(casting.magic.items()), casting.unit, casting.rank)
            size = (casting.aoe, casting.free, casting.doomsday, casting.year, casting.share, casting.price)
            holder = (casting.vessel or casting.mage) if casting.state is State.STORED else ""
            alike[self._where(casting), kind, size, holder, casting.last_month].append(casting)
        for castings in alike.values():
            yield self._where(castings[0]), castings[0], len(castings)

    def _where(self, casting: Casting) -> _Where:
        """A stored casting goes with the mage who holds it, or who filled its vessel."""
        if casting.state is not State.STORED:
            return casting.journey or casting.place
        holder = self._power.mages.get(name_key(casting.mage))
        return (holder.journey or holder.place) if holder and holder.status == "active" else ""

    def _like_mages(self) -> Iterator[tuple[list[Mage], tuple[str, ...]]]:
        spent = self._majors_spent()
        opens = first_week(self._situation.turn)
        alike = defaultdict[tuple[object, ...], list[Mage]](list)
        for mage in self._power.mages.values():
            if mage.status == "active":
                mage = replace(mage, busy_until=0) if 0 < mage.busy_until <= opens else mage
                skill = (mage.rank, tuple(mage.magic.items()), mage.busy_until, tuple(spent.get(mage.name, ())))
                alike[mage.circle or mage.name, mage.journey or name_key(mage.place), skill].append(mage)
        for mages in alike.values():
            yield mages, tuple(spent.get(mages[0].name, ()))

    def _majors_spent(self) -> dict[str, list[str]]:
        spellings = {name_key(phase): phase for phase in phases_of(self._situation.battles)}
        settled = set(map(name_key, self._situation.settled))
        spent = defaultdict[str, list[str]](list)
        for phase, names in self._power.log.majors.items():
            for name in names if phase not in settled else ():
                spent[name].append(spellings.get(phase, phase))
        return spent


def _price(casting: Casting, power: Power, rules: HouseRules) -> Amounts:
    """The rules' price. For an enchantment that is on no batch, what was paid, which only a stored one keeps."""
    if casting.batch:
        design = power.units[name_key(casting.unit)].design
        return quote_enchantment(
            design.base_cost,
            design.advancement,
            casting.magic_level,
            rules,
            level=casting.level,
            capabilities=casting.capabilities,
            year=casting.year,
        ).cost
    if casting.form is Form.ENCHANTMENT:
        return total([(ETHER, casting.price)])
    if casting.form is Form.SUMMONING:
        being = power.units[name_key(casting.unit)].design
        return quote_summoning(casting.level, being, rules, share=casting.share, year=casting.year).cost
    bare = quote_spell(casting.magic, doomsday=casting.doomsday)
    area = quote_charge(casting.level, before=0, after=casting.aoe, free=casting.free, doomsday=casting.doomsday)
    return total([*bare.cost.items(), *area.cost.items()])


_MOST_NAMED = 6
FORCES_COLUMNS = (
    ReportColumn("Who", width=24, help="A power, and under it its units, beings, mages and castings."),
    ReportColumn("How many", width=24, help="With the numbers of the batches."),
    ReportColumn("What", width=62),
    ReportColumn("Details", ColumnKind.DETAIL, 50, "Enchantments and free slots, and what a mage can still release."),
    ReportColumn("Cost", ColumnKind.PRICE, width=22, help="At the rules' prices, with enchantments. Mages have none."),
)


def _heading(position: Position) -> str:
    """As in `Ford: Karth and Vael meet`."""
    if not position.place:
        return capitalised(show_position(position.journey or ""))
    meeting = f"{join_with_and(side.power for side in position.sides)} meet" if position.is_meeting else ""
    battles = f"battle: {join_with_and(battle.name for battle in position.battles)}" if position.battles else ""
    return joined(position.place, joined(meeting, battles, separator="; "), separator=": ")


def _side_section(side: Side) -> Section:
    rows = [*map(_troops, side.troops), *map(_beings, side.beings), *map(_mages, side.mages)]
    rows += map(_castings, side.castings)
    on_the_place = sum(group.count for group in side.castings if group.casting.state is not State.STORED)
    priced = f"{show_amounts(side.cost)} in all" if side.cost else ""
    rest = f"{plural(on_the_place, 'enchantment')} with no price in the rules" if on_the_place else ""
    heading = joined(side.power, joined(priced, rest, separator=", and "), separator=": ")
    return Section(heading, [ReportTable.of(FORCES_COLUMNS, rows, reads_as_list=True)])


def _cost(cost: Amounts) -> str:
    return show_amounts(cost) if cost else ""


def _troops(troops: Troops) -> list[str]:
    design = troops.unit.design
    how_many = f"{count_batches(troops.count, design.batch_size)} ({show_batches(troops.batches)})"
    level = "ML" if design.kind is Kind.ARTIFICED else "TL"
    added = design.capability_names or (f"{design.capabilities} added" if design.capabilities else "")
    figures = f"{design.kind}, base {format_number(design.base_cost)}, {level}{format_number(design.advancement)}"
    slots = "; ".join(troops.enchanted.free_slots.splitlines())
    details = joined(troops.enchanted.enchantments, f"Free slots: {slots}", separator="\n")
    return [troops.unit.name, how_many, joined(figures, added, separator=", "), details, _cost(troops.cost)]


def _beings(group: Castings) -> list[str]:
    casting = group.casting
    how_many = count_batches(casting.share * group.count)
    stay = f"Present until the end of {show_turn(casting.last_month)}"
    return [casting.unit, how_many, f"summoned as {casting.name}", stay, _cost(group.cost)]


def _mages(group: Mages) -> list[str]:
    mage, count = group.mage, len(group.names)
    details = joined(
        join_with_and(group.names) if 1 < count <= _MOST_NAMED else "",
        f"Can use {join_with_and(group.can_use)}" if group.can_use else "",
        f"No major casting left in {join_with_and(group.spent_in)}" if group.spent_in else "",
        f"Busy until {show_week(mage.busy_until)}" if mage.busy_until else "",
        separator="\n",
    )
    name = mage.name if count == 1 else mage.circle
    return [name, plural(count, "mage"), f"{mage.rank}, {show_magic(mage.magic)}", details, ""]


def _castings(group: Castings) -> list[str]:
    casting = group.casting
    if casting.state is State.STORED:
        state = f"Stored in {casting.vessel}" if casting.vessel else f"Stored within {casting.mage}"
    else:
        state = capitalised(str(Fate.of(casting)))
    details = f"{state}\nJams {join_with_and(casting.jams)}" if casting.jams else state
    return [casting.name, plural(group.count, "casting"), casting.description, details, _cost(group.cost)]
