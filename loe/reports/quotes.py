"""A quote for a power's own mage or unit."""

from collections.abc import Sequence
from fractions import Fraction

from loe.engine.model.assets import with_purchases_due
from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import Unit
from loe.engine.model.power import Power
from loe.engine.model.submission import Submission
from loe.engine.orders.actions.cast import CAST
from loe.engine.orders.order import read_order
from loe.reports.casters import Casters, find_casters
from loe.reports.data import PowerView
from loe.rules import limits
from loe.rules.catalogue import Priced
from loe.rules.magic import Magic
from loe.rules.problems import Problem, Unreadable
from loe.rules.quote import Quote
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key, unknown
from loe.rules.units import Design, check_artificer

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
        self._unit = _unit_named(view.power, unit) if unit else None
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
        return find_casters(self._view, self._orders, order, self._by, unit)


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
            known = (each.mage_names() if mage else _unit_names(each) for each in playing)
            raise Unreadable(unknown(kind, name, (name for names in known for name in names)))
        case several:
            choices = join_with_and((f"--power {owner}" for owner in several), "or")
            raise Unreadable(f"several powers have a {kind} '{name}'; add {choices}")


def _unit_named(power: Power, name: str) -> Unit:
    if name_key(name) not in power.units:
        raise Unreadable(unknown("unit", name, _unit_names(power)))
    return power.units[name_key(name)]


def _unit_names(power: Power) -> list[str]:
    return [unit.name for unit in power.units.values()]
