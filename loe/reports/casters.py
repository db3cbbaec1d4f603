"""Who can do a casting, at what price and risk, and by when: the answer of `loe cost` and of Try a spell."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import attrgetter

from msgspec import Struct

from loe.engine.model.holdings import Mage, Unit
from loe.engine.model.power import Power
from loe.engine.model.submission import Submission
from loe.engine.model.world import Place
from loe.engine.trial import Trial, TrialBench
from loe.modules.attached import find_module
from loe.modules.dice import percent
from loe.modules.risk import Risk
from loe.reports.data import PowerView
from loe.reports.document import (
    Block,
    ColumnKind,
    Document,
    Paragraph,
    ReportColumn,
    ReportTable,
    Section,
    Tone,
    Toned,
    figure_columns,
)
from loe.reports.forecast import parse_through
from loe.reports.wording import sentence
from loe.rules import limits
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_duration, show_turn, show_week
from loe.rules.magic import show_magic
from loe.rules.problems import Refused, refuse_if
from loe.rules.text import name_key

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


class Casters(Struct, frozen=True):
    """All who are `able` to do a casting, the soonest ready first, and whoever its order `named`, able or not."""

    power_view: PowerView
    named: Candidate | None
    able: list[Candidate]
    by: int | None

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


def find_casters(
    view: PowerView, orders: Submission, cells: dict[str, str], by: str = "", unit: Unit | None = None
) -> Casters:
    """Try a casting's order on each of the power's mages, and on its own Mage if it has one.

    `by` is a month to have it by. With no Magic, each mage takes her strongest category at the order's ML.
    """
    now = view.situation.turn
    last = parse_through(by, now, "the month to have it by") if by else None
    bench = TrialBench(view.power, view.situation, orders, unit)

    def caster(name: str) -> Candidate:
        order = _order_for(view.power, name, cells)
        trial = bench.trial(order)
        risk = bench.risk(trial, view.places)
        if trial.quote.problems:
            return Candidate(name, trial, risk)
        soonest = bench.first_free(order, range(now, now + limits.FORECAST_MONTHS))
        latest = bench.first_free(order, range(last, now - 1, -1), by=last) if last is not None else None
        return Candidate(name, trial, risk, soonest, latest)

    named = caster(cells["Mage"]) if "Mage" in cells else None
    able = []
    serving = teams(view.power)
    for name in sorted(serving, key=lambda name: -serving[name].rank.value)[: limits.CASTERS]:
        try:
            each = named if named and named.name == name else caster(name)
        except Refused as refusal:
            refuse_if(problem for problem in refusal.problems if problem.code.startswith(("unreadable", "unknown")))
        else:
            if not each.now.quote.problems:
                able.append(each)
    able.sort(key=lambda each: each.soonest.ready if each.soonest else math.inf)
    return Casters(view, named, able, last)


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
