"""A quote for a power's own mage or unit, found in the campaign or in a workbook."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from loe.cli.dice import bar_chart
from loe.cli.output import campaign
from loe.cli.quotes import QuoteWithOdds
from loe.engine.model.assets import with_purchases_due
from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import Unit
from loe.engine.model.power import Power
from loe.engine.orders.actions.cast import CAST
from loe.engine.orders.actions.enchant import ENCHANT
from loe.engine.orders.actions.summon import SUMMON
from loe.engine.orders.order import read_order
from loe.engine.trial import Trial, find_mage, surroundings, try_order
from loe.reports.data import PowerView
from loe.rules import limits
from loe.rules.area import CLASSES
from loe.rules.artificing import check_artificer
from loe.rules.effects.cost_factor import Priced, with_factors
from loe.rules.effects.lasting_enchantments import lasting_working
from loe.rules.magic import Magic, show_magic
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Quote
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key, unknown
from loe.rules.units import Design

_UNNAMED = "the unit"


class Owner:
    """The power whose mage or unit is named. A mage's quote comes from running her order."""

    def __init__(self, view: PowerView, *, mage: str, unit: str) -> None:
        self._view = replace(view, power=with_purchases_due(view.power, view.situation.turn))
        self._benefits = self._view.power.benefits(view.situation.catalogue)
        self._mage = mage
        self._unit = _unit_named(view.power, unit) if unit else None
        self.rules = view.situation.rules
        self.design = self._unit.design if self._unit else None

    def parse_magic(self, text: str) -> Magic:
        """As an order's Magic is read, so it may be a name from the Spellbook."""
        cells = Cells(Row({"Magic": text}))
        order = read_order(cells, CAST.name, self._view.power.spellbook, self._view.situation)
        if cells.problems:
            raise Unreadable(cells.problems[0].message)
        return order.magic

    @property
    def lasting_working(self) -> list[str]:
        """Empty unless its enchantments last the year."""
        return lasting_working(self._benefits)

    def price(self, quote: Quote, kind: Priced) -> Quote:
        """With its cost factors."""
        return with_factors(quote, self._benefits, kind)

    def check_artificer(self, design: Design) -> list[Problem]:
        power = self._view.power
        return check_artificer(power.name, power.skill, design, self.rules.categories)

    def cast(self, magic: Magic, aoe: int, count: int, *, doomsday: bool) -> QuoteWithOdds:
        cells = {"Action": CAST.name, "Magic": show_magic(magic), "AoE": CLASSES[aoe], "Quantity": str(count)}
        return self._try(cells, self._unit, doomsday=doomsday)

    def enchant(
        self, design: Design, magic: Magic, magic_level: Fraction, capabilities: int, batches: int, *, year: bool
    ) -> QuoteWithOdds:
        """With no magic, she uses her strongest category. Batches that are not built yet are priced too."""
        skill = find_mage(self._view.power, self._mage).magic
        strongest = max(skill, key=skill.__getitem__)
        cells = {
            "Action": ENCHANT.name,
            "Magic": show_magic(magic or {strongest: math.ceil(magic_level)}),
            "ML": str(magic_level),
            "Capabilities": str(capabilities),
            "Quantity": str(batches),
        }
        unit = self._unit or Unit(_UNNAMED, design)
        lacking = min(batches, limits.QUANTITY) - len(unit.batches)
        return self._try(cells, with_batches(unit, Fraction(max(0, lacking))), year=year)

    def summon(self, being: Design, magic: Magic, share: Fraction, *, year: bool, bargain: bool) -> QuoteWithOdds:
        cells = {"Action": SUMMON.name, "Magic": show_magic(magic), "Quantity": str(share)}
        return self._try(cells, self._unit or Unit(_UNNAMED, being), year=year, bargain=bargain)

    def _try(self, cells: dict[str, str], unit: Unit | None, **options: bool) -> QuoteWithOdds:
        view = self._view
        power = view.power.copy()
        cells = cells | {"Mage": self._mage, "Options": ", ".join(name for name, is_on in options.items() if is_on)}
        if unit:
            power.put(unit)
            cells["Unit"] = unit.name
        trial = try_order(power, view.situation, view.places, {name: text for name, text in cells.items() if text})
        odds = trial.risk.odds if trial.risk else None
        return QuoteWithOdds(trial.quote, trial.warnings, trial.mage, odds, list(_risk_lines(view, trial)))


def find_owner(*, mage: str, unit: str, power: str, workbook: Path | None) -> Owner:
    view = _view_in(workbook) if workbook else _view_in_campaign(mage=mage, unit=unit, power=power)
    return Owner(view, mage=mage, unit=unit)


def _view_in_campaign(*, mage: str, unit: str, power: str) -> PowerView:
    game = campaign()
    if power:
        return game.power_view(power)
    playing = game.status().value.playing
    kind = "mage" if mage else "unit"
    name = mage or unit
    owners = [each for each in playing if (each.members(mage) if mage else name_key(unit) in each.units)]
    owners = [each for each in owners if name_key(unit) in each.units] or owners
    match [owner.name for owner in owners]:
        case [owner]:
            return game.power_view(owner)
        case []:
            known = (each.mage_names() if mage else _unit_names(each) for each in playing)
            raise Unreadable(unknown(kind, name, (name for names in known for name in names)))
        case several:
            choices = join_with_and((f"--power {owner}" for owner in several), "or")
            raise Unreadable(f"several powers have a {kind} '{name}'; add {choices}")


def _view_in(workbook: Path) -> PowerView:
    from loe.workbooks.embedded_state import unpack
    from loe.workbooks.read.spreadsheet import open_spreadsheet, read_bytes
    from loe.workbooks.read.submission import read_spells

    book = open_spreadsheet(workbook.name, read_bytes(workbook))
    view = unpack(book)
    view.power.spellbook = read_spells(book, view.power, view.situation)
    return view


def _unit_named(power: Power, name: str) -> Unit:
    if name_key(name) not in power.units:
        raise Unreadable(unknown("unit", name, _unit_names(power)))
    return power.units[name_key(name)]


def _unit_names(power: Power) -> list[str]:
    return [unit.name for unit in power.units.values()]


def _risk_lines(view: PowerView, trial: Trial) -> Iterator[str]:
    if not trial.risk:
        yield f"{trial.mage.name} has no module, and runs no risk."
        return
    yield f"The risk for {trial.mage.name}:"
    yield from bar_chart(trial.risk.in_words)
    yield surroundings(view.places, trial.mage)
