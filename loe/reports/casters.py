"""Who can do a casting, at what price and risk, and by when: for `loe cost`, Try a spell and the Mages sheet."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from operator import attrgetter

from msgspec import Struct

from loe.engine.model.assets import with_purchases_due
from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import Casting, Form, Mage, State, Unit
from loe.engine.model.power import Power
from loe.engine.model.submission import Submission
from loe.engine.model.world import Place
from loe.engine.orders.actions.cast import CAST
from loe.engine.orders.order import read_order
from loe.engine.trial import Trial, TrialBench
from loe.modules.attached import find_module
from loe.modules.dice import percent
from loe.modules.protocol import Scene
from loe.modules.risk import Risk
from loe.reports.data import PowerView
from loe.reports.document import Block, Document, Paragraph, Section
from loe.reports.forecast import parse_through
from loe.reports.markup import Tone, Toned
from loe.reports.table import ColumnKind, ReportColumn, ReportTable, figure_columns
from loe.rules import limits
from loe.rules.amounts import Quote, show_amounts
from loe.rules.calendar import first_week, show_duration, show_turn, show_week
from loe.rules.catalogue import Priced
from loe.rules.magic import Magic, show_magic
from loe.rules.problems import Problem, Refused, Unreadable, faults, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, joined, name_key, sentence, unknown
from loe.rules.units import Design, check_artificer

_BAR_WIDTH = 20
_TRAITS = attrgetter("rank", "magic", "module", "place", "speed", "free_aoe")


class Candidate(Struct, frozen=True):
    """A mage or circle with the casting as an order of the open month, and the `soonest` and `latest` that would do.

    Those two are None if no month would, and `latest` also if no month was given to have it by.
    """

    name: str
    now: Trial
    risk: Risk | None
    soonest: Trial | None = None
    latest: Trial | None = None


class Casters:
    """A casting's order, tried on each of the power's mages and on the one that it `named`. `by` is when it is wanted.

    Those who are `able` come soonest ready first. `unable` has what stops each of the others, highest in rank first.
    With no Magic, each mage takes her strongest category at the order's ML.
    """

    def __init__(
        self, view: PowerView, orders: Submission, cells: dict[str, str], by: str = "", unit: Unit | None = None
    ) -> None:
        now = view.situation.turn
        self.power_view = view
        self.by = last = parse_through(by, now, "the month to have it by") if by else None
        bench = TrialBench(view.power, view.situation, orders, unit)

        def caster(name: str) -> Candidate:
            order = _order_for(view.power, name, cells)
            trial = bench.trial(order)
            risk = bench.risk(trial, view.places)
            if trial.quote.problems:
                return Candidate(name, trial, risk)
            soonest = bench.first_free(order, bench.months())
            latest = bench.first_free(order, range(last, now - 1, -1), by=last) if last is not None else None
            return Candidate(name, trial, risk, soonest, latest)

        self.named = named = caster(cells["Mage"]) if "Mage" in cells else None
        self.able: list[Candidate] = []
        self.unable: dict[str, Sequence[Problem]] = {}
        serving = teams(view.power)
        for name in sorted(serving, key=lambda name: -serving[name].rank.value)[: limits.CASTERS]:
            try:
                each = named if named and named.name == name else caster(name)
            except Refused as refusal:
                refuse_if(problem for problem in refusal.problems if problem.code.startswith(("unreadable", "unknown")))
                self.unable[name] = refusal.problems
            else:
                if each.now.quote.problems:
                    self.unable[name] = each.now.quote.problems
                else:
                    self.able.append(each)
        self.able.sort(key=lambda each: each.soonest.ready if each.soonest else math.inf)

    def document(self, notes: Sequence[str] = ()) -> Document:
        """The named mage's price, with any `notes`, and her risk; and then a line for each who is able."""
        hers = [*_price(self.named.now, notes), _risk(self.named, self.power_view)] if self.named else []
        return Document("", [*hers, Section("Who can do it", list(self._table()))])

    def _table(self) -> Iterator[Block]:
        if len(teams(self.power_view.power)) > limits.CASTERS:
            text = f"Only the {limits.CASTERS} mages and circles of highest rank were tried. Name any other to try her."
            yield Paragraph("", text, Tone.CAUTION)
        if not self.able:
            yield Paragraph("", "None of your mages can do this as one order.", Tone.CAUTION)
            if nearest := min(self.unable, key=lambda name: len(self.unable[name]), default=""):
                yield Paragraph(f"The nearest is {nearest}", faults(self.unable[nearest]))
            return
        deadline = [] if self.by is None else [f"For {show_turn(self.by)}, order by"]
        figures = figure_columns("Price", "Order in", "Ready in", *deadline)
        yield ReportTable.of(["Mage", *figures, ReportColumn("Risk", ColumnKind.DETAIL)], map(self._cells, self.able))
        caveat = "These months fit around your other orders. They do not allow for your balance."
        yield Paragraph("", caveat, Tone.QUIET)

    def _cells(self, caster: Candidate) -> Iterator[str | Toned]:
        yield caster.name
        yield show_amounts(caster.now.quote.cost)
        yield show_turn(caster.soonest.turn) if caster.soonest else Toned("never free", Tone.CAUTION)
        yield show_week(caster.soonest.ready) if caster.soonest else ""
        if self.by is not None:
            yield show_turn(caster.latest.turn) if caster.latest else Toned("too late", Tone.CAUTION)
        yield f"Risk: {caster.risk or 'none'}"


def teams(power: Power) -> dict[str, Mage]:
    """Those in service, by name. A circle stands for its members if only their names and calendars differ."""
    circles = defaultdict[str, list[Mage]](list)
    for mage in power.mages.values():
        if mage.status == "active":
            circles[mage.circle or mage.name].append(mage)
    found: dict[str, Mage] = {}
    for circle, mages in circles.items():
        is_alike = all(_TRAITS(mage) == _TRAITS(mages[0]) for mage in mages)
        found |= {circle: mages[0]} if is_alike else {mage.name: mage for mage in mages}
    return found


def _order_for(power: Power, name: str, cells: dict[str, str]) -> dict[str, str]:
    skill = next((mage.magic for mage in power.members(name)), None)
    if "ML" in cells and "Magic" not in cells and skill:
        cells = cells | {"Magic": show_magic({max(skill, key=skill.__getitem__): math.ceil(Fraction(cells["ML"]))})}
    return cells | {"Mage": name}


def _price(trial: Trial, notes: Sequence[str]) -> Iterator[Paragraph]:
    quote, result = trial.quote, trial.result
    price = f"It costs {show_amounts(quote.cost)} and takes {show_duration(quote.weeks)}."
    yield Paragraph("", price, details=[*quote.working, *notes])
    fate = "accepted" if result.accepted else "refused" if result.problems else "needs a ruling"
    details = [Toned(sentence(problem.message), Tone.ALARM) for problem in result.problems]
    details += (Toned(sentence(each.message), Tone.CAUTION) for each in trial.warnings if each not in result.problems)
    tone = Tone.GOOD if result.accepted else Tone.CAUTION
    yield Paragraph("As one more order, below those that you have", fate, tone, details)


def _risk(caster: Candidate, view: PowerView) -> Block:
    mage = caster.now.mage
    if not caster.risk:
        return Paragraph("", f"{mage.name} has no module, and runs no risk.")
    setting = "The risk is the same in any place and any weave."
    if find_module(caster.risk.module).feels_weave:
        weave = view.places.get(name_key(mage.place), Place(mage.place)).weave
        where = f"at {mage.place}, where {mage.name} is" if mage.place else f"with no place given for {mage.name}"
        setting = f"Worked out {where}: the weave is {weave}. In another weave the risk may differ."
    chance = figure_columns("Estimate" if caster.risk.is_estimate else "Chance")
    odds = caster.risk.in_words.items()
    rows = ([words, percent(share), "█" * math.ceil(share * _BAR_WIDTH)] for words, share in odds)
    blocks: list[Block] = [ReportTable.of(["Outcome", *chance, ""], rows), Paragraph("", setting, Tone.QUIET)]
    return Section(f"Risk of each {caster.risk.module} outcome for {mage.name}", blocks)


_UNNAMED = "the unit"


class Owner:
    """The power whose workbook, mage or unit is named. What its mages would do comes from running their orders."""

    def __init__(self, view: PowerView, orders: Submission, *, mage: str, unit: str, by: str) -> None:
        self._view = view
        self._orders = orders
        self._power = with_purchases_due(orders.with_spellbook(view.power), view.situation.turn)
        self._benefits = self._power.benefits(view.situation.catalogue)
        self._mage = mage
        self._by = by
        self._unit = view.power.units.get(name_key(unit))
        if unit and not self._unit:
            raise Unreadable(unknown("unit", unit, (each.name for each in view.power.units.values())))
        self.rules = view.situation.rules
        self.design = self._unit.design if self._unit else None

    def parse_magic(self, text: str) -> Magic:
        """Read magic as an order's is read, so that it may be a name from the Spellbook."""
        cells = Cells(Row({"Magic": text}))
        order = read_order(cells, CAST.name, self._power.spellbook, self._view.situation)
        if cells.problems:
            raise Unreadable(cells.problems[0].message)
        return order.magic

    @property
    def lasting_working(self) -> list[str]:
        """The lines of working that say why its enchantments last the year, if they do."""
        return self._benefits.lasting_working

    def price(self, quote: Quote, kind: Priced) -> Quote:
        """Apply the cost factors of its assets to a quote."""
        return self._benefits.with_factors(quote, kind)

    def check_artificer(self, design: Design) -> list[Problem]:
        """Object if none of its mages can artifice the design."""
        power = self._power
        return check_artificer(power.name, power.skill, design, self.rules.categories)

    def casters(
        self, cells: dict[str, str], design: Design | None = None, batches: int = 0, **options: bool
    ) -> Casters:
        """Try an order on its mages: for the named unit, or one of that `design`, as if it had that many `batches`."""
        unit = self._unit or (Unit(_UNNAMED, design) if design else None)
        if unit:
            unit = with_batches(unit, Fraction(max(0, min(batches, limits.QUANTITY) - len(unit.batches))))
        chosen = ", ".join(name for name, is_on in options.items() if is_on)
        cells = cells | {"Mage": self._mage, "Unit": unit.name if unit else "", "Options": chosen}
        order = {name: text for name, text in cells.items() if text}
        return Casters(self._view, self._orders, order, self._by, unit)


def owner_of(playing: Sequence[Power], *, mage: str, unit: str) -> str:
    """The name of the one power that has that mage or, if none is given, that unit."""
    kind = "mage" if mage else "unit"
    name = mage or unit
    owners = [each for each in playing if (each.members(mage) if mage else name_key(unit) in each.units)]
    owners = [each for each in owners if name_key(unit) in each.units] or owners
    match [owner.name for owner in owners]:
        case [owner]:
            return owner
        case []:
            known = (each.mage_names() if mage else [unit.name for unit in each.units.values()] for each in playing)
            raise Unreadable(unknown(kind, name, (name for names in known for name in names)))
        case several:
            choices = join_with_and((f"--power {owner}" for owner in several), "or")
            raise Unreadable(f"several powers have a {kind} '{name}'; add {choices}")


_MOST_OUTCOMES = 4


def risks_of(view: PowerView, mages: Iterable[Mage]) -> list[str]:
    """Describe each mage's risk, for the Mages sheet."""
    sustained = defaultdict[str, list[Casting]](list)
    for casting in view.power.castings.values():
        if casting.state is State.ACTIVE:
            sustained[casting.mage].append(casting)
    return [_usual_risk(view, mage, sustained[mage.name]) for mage in mages]


def _usual_risk(view: PowerView, mage: Mage, sustained: list[Casting]) -> str:
    """The figures of a mage's module, and the odds of her strongest spell with no area where she is now."""
    if not mage.module or mage.status != "active" or not mage.magic:
        return ""
    scene = _strongest_spell(view, mage, sustained)
    rules = view.situation.rules
    limits = mage.module.describe_limits(scene, mage.memory, rules)
    try:
        risk = Risk(mage.module.module, mage.module.odds(scene, mage.memory, rules))
    except Refused:
        return limits
    return joined(limits, f"{show_magic(scene.magic)} with no area: {_likeliest(risk)}.", separator="\n")


def _strongest_spell(view: PowerView, mage: Mage, sustained: list[Casting]) -> Scene:
    category = max(mage.magic, key=mage.magic.__getitem__)
    magic = {category: max(1, math.floor(mage.magic[category]))}
    return Scene(
        magic=magic,
        aoe=0,
        tier=mage.rank.value,
        major=Casting(number=0, name="", form=Form.SPELL, magic=magic).counts_as_major(view.situation.rules),
        week=first_week(view.situation.turn),
        weave=view.places.get(name_key(mage.place), Place(mage.place)).weave,
        enchantments=tuple(casting.level for casting in sustained if casting.form is Form.ENCHANTMENT),
        summonings=sum(casting.form is Form.SUMMONING for casting in sustained),
    )


def _likeliest(risk: Risk) -> str:
    chances = sorted(risk.in_words.items(), key=lambda outcome: -outcome[1])
    if len(chances) > _MOST_OUTCOMES:
        rest = sum((chance for _, chance in chances[_MOST_OUTCOMES - 1 :]), Fraction(0))
        chances[_MOST_OUTCOMES - 1 :] = [("other results", rest)]
    return ", ".join(f"{words} {percent(chance)}" for words, chance in chances)
