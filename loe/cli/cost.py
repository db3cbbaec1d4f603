"""A quote, with its working. Inside a campaign it follows the house rules."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec.structs import replace
from typer import BadParameter, Option

from loe.cli.terminal import campaign, date_json, emit, house_rules, pick, problem_lines
from loe.rules.amounts import Quote, show_amounts
from loe.rules.calendar import show_duration, turn_of
from loe.rules.catalogue import Priced
from loe.rules.enchantments import check_capabilities, check_enchantable, quote_enchantment
from loe.rules.magic import HIGHEST_LEVEL, Magic, casting_level, parse_magic, show_magic
from loe.rules.numbers import Mark, parse_positive, parse_whole
from loe.rules.problems import Problem, Unreadable, refuse_if
from loe.rules.ranks import CLASSES, parse_aoe, parse_rank
from loe.rules.rows import Cells, Row
from loe.rules.spells import free_classes, is_major, quote_spell, quote_summoning
from loe.rules.text import join_with_and
from loe.rules.units import Design, Kind, parse_advancement

if TYPE_CHECKING:
    from loe.reports.casters import Candidate, Casters, Owner
    from loe.reports.document import Document

MagicText = Annotated[
    str, Option(metavar="M", help='As in "Destruction 4 + Movement 3"; with --mage, or a Spellbook name.')
]
RankText = Annotated[str, Option(metavar="R", help="The mage's rank. With none, no limit of rank applies.")]
Base = Annotated[str | None, Option(metavar="B", help="The base cost of one batch.")]
Advancement = Annotated[str | None, Option(metavar="A", help="The unit's advancement: 2, TL2 or ML4.")]
MagicLevel = Annotated[str | None, Option("--ml", metavar="ML", help="The magic level.")]
Capabilities = Annotated[str, Option(metavar="C", help="How many added capabilities.")]
Batches = Annotated[str, Option(metavar="Q", help="Batches: 2, 0.5 or 1/2.")]
Year = Annotated[bool, Option("--year", help="To last until the year's end.")]
MageName = Annotated[str, Option(help="One of your mages or circles: shows her own price, time and risk.")]
UnitName = Annotated[str, Option(help="One of your units, in place of its figures.")]
PowerName = Annotated[str, Option(help="Whose mage, unit, Spellbook and assets are meant.")]
Workbook = Annotated[Path | None, Option(help="Your workbook, for its mages, units, Spellbook and assets.")]
By = Annotated[str, Option(metavar="MONTH", help="A month to have it by: shows the last in which to order it.")]

_ONE = Fraction(1)


def spell(
    magic: MagicText,
    aoe: Annotated[str, Option(metavar="A", help='III, 3, "500 people" or cruiser.')] = "0",
    quantity: Annotated[str, Option(metavar="Q", help="How many castings.")] = "1",
    rank: RankText = "",
    free_aoe: Annotated[str, Option(metavar="N", help="The mage's own free classes of area.")] = "",
    doomsday: Annotated[bool, Option("--doomsday", help="Pay its level in Geodes.")] = False,
    mage: MageName = "",
    unit: Annotated[str, Option(help="One of your units, which it is cast on.")] = "",
    power: PowerName = "",
    workbook: Workbook = None,
    by: By = "",
) -> None:
    """A spell: High Magic and area, or doomsday."""
    given = _Request(
        mage, unit, power, workbook, by, magic=magic, aoe=aoe, quantity=quantity, rank=rank, free_aoe=free_aoe
    )
    used = given.magic()
    area = given.get("aoe", parse_aoe, 0)
    count = given.get("quantity", partial(parse_whole, least=1), 1)
    free = given.number("free_aoe", parse_whole, 0)
    mage_rank = given.get("rank", parse_rank, None)
    given.finish("magic")

    order = {"Action": "cast", "Magic": show_magic(used), "AoE": CLASSES[area], "Quantity": str(count)}
    casters = given.owner.casters(order, doomsday=doomsday) if given.owner else None
    if casters and casters.named:
        free = casters.named.now.mage.free_aoe
    level = casting_level(used)
    major = is_major(level, area, free_classes(used, free, doomsday=doomsday), given.rules, doomsday=doomsday)
    quote = quote_spell(used, area, mage_rank, free, doomsday=doomsday).times(count)
    note = f"a {'major' if major else 'minor'} casting"
    _present(given.priced(quote, Priced.SPELLS), casters, {"level": level, "major": major}, note)


def enchantment(
    base: Base = None,
    advancement: Advancement = None,
    ml: MagicLevel = None,
    magic: Annotated[
        str, Option(metavar="M", help="Its magic, which sets the time, and the ML if that is left out.")
    ] = "",
    capabilities: Capabilities = "1",
    quantity: Annotated[str, Option(metavar="Q", help="Batches. A part counts as a whole.")] = "1",
    rank: RankText = "",
    year: Year = False,
    mage: MageName = "",
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
    by: By = "",
) -> None:
    """An enchantment on batches of a unit."""
    own = {"base": base, "advancement": advancement}
    options = {"ml": ml, "magic": magic, "capabilities": capabilities, "quantity": quantity, "rank": rank}
    given = _Request(mage, unit, power, workbook, by, own, **options)
    used = given.magic()
    magic_level = given.number("ml", _parse_magic_level, Fraction(max(used.values(), default=1)))
    added = given.get("capabilities", partial(parse_whole, least=1), 1)
    batches = math.ceil(given.number("quantity", parse_positive, _ONE))
    design = given.design(Kind.TECHNOMAGICAL)
    mage_rank = given.get("rank", parse_rank, None)
    given.finish("magic" if magic else "ml")

    order = {"Action": "enchant", "Magic": show_magic(used) if used else "", "ML": str(magic_level)}
    order |= {"Capabilities": str(added), "Quantity": str(batches)}
    casters = given.owner.casters(order, design, batches, year=year) if given.owner else None
    lasting = given.owner.lasting_working if given.owner else []
    quote = quote_enchantment(
        design.base_cost,
        design.advancement,
        magic_level,
        given.rules,
        level=casting_level(used) if used else math.ceil(magic_level),
        capabilities=added,
        batches=batches,
        rank=mage_rank,
        year=year and not lasting,
    )
    quote = given.priced(quote, Priced.ENCHANTMENTS, check_enchantable(unit, design))
    _present(replace(quote, working=(*quote.working, *lasting)), casters, warnings=check_capabilities(added))


def summoning(
    magic: MagicText,
    base: Base = None,
    advancement: Advancement = None,
    capabilities: Capabilities = "",
    quantity: Batches = "1",
    rank: RankText = "",
    year: Year = False,
    bargain: Annotated[bool, Option("--bargain", help="By bargain, if the moderator allows it.")] = False,
    mage: MageName = "",
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
    by: By = "",
) -> None:
    """A summoning of up to one batch of beings."""
    own = {"base": base, "advancement": advancement, "capabilities": capabilities}
    given = _Request(mage, unit, power, workbook, by, own, magic=magic, quantity=quantity, rank=rank)
    used = given.magic()
    being = given.design(Kind.SUMMONED)
    share = given.number("quantity", parse_positive, _ONE)
    mage_rank = given.get("rank", parse_rank, None)
    given.finish("magic")

    order = {"Action": "summon", "Magic": show_magic(used), "Quantity": str(share)}
    casters = given.owner.casters(order, being, year=year, bargain=bargain) if given.owner else None
    level = casting_level(used)
    quote = quote_summoning(level, being, given.rules, share=share, rank=mage_rank, year=year, bargain=bargain)
    _present(given.priced(quote, Priced.SUMMONINGS, being.check_kind(unit, Kind.SUMMONED)), casters)


def artifice(
    base: Base = None,
    ml: MagicLevel = None,
    capabilities: Capabilities = "",
    quantity: Batches = "1",
    geodes: Annotated[bool, Option("--geodes", help="Spend Geodes to build faster.")] = False,
    starting: Annotated[
        bool, Option("--starting", help="For a starting army: ML is the power's highest level, with no wait.")
    ] = False,
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
) -> None:
    """Batches of an artificed design."""
    if starting and geodes:
        raise BadParameter("a starting army has no wait for Geodes to shorten; leave out --geodes")
    own = {"base": base, "ml": ml, "capabilities": capabilities, "starting": "yes" if starting else ""}
    given = _Request("", unit, power, workbook, "", own, quantity=quantity)
    design = given.design(Kind.ARTIFICED)
    batches = given.number("quantity", parse_positive, _ONE)
    given.finish()

    problems = design.check_kind(unit, Kind.ARTIFICED)
    if unit and given.owner and not problems:
        problems = given.owner.check_artificer(design)
    if starting:
        quote = design.quote_starting_army(batches, design.advancement)
    else:
        quote = design.quote_artifice(batches, geodes=geodes)
    _present(given.priced(quote, Priced.ARTIFICING, problems))


def build(
    base: Base = None,
    advancement: Advancement = None,
    capabilities: Capabilities = "",
    quantity: Batches = "1",
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
) -> None:
    """Batches of an ordinary unit."""
    own = {"base": base, "advancement": advancement, "capabilities": capabilities}
    given = _Request("", unit, power, workbook, "", own, quantity=quantity)
    design = given.design(Kind.TECHNOLOGICAL)
    batches = given.number("quantity", parse_positive, _ONE)
    given.finish()

    quote = design.quote_build(batches, given.rules)
    note = "" if given.rules.build_months_per_point else "the rules give it no time: the order's Delivery says when"
    _present(given.priced(quote, Priced.UNITS, design.check_kind(unit, Kind.TECHNOLOGICAL)), note=note)


class _Request(Cells):
    """A quote's options, read like the cells of a row, and the `owner` of the mage or unit that they name.

    `own` are the options that a named unit takes the place of. One that is None is needed and was left out.
    """

    def __init__(
        self,
        mage: str,
        unit: str,
        power: str,
        workbook: Path | None,
        by: str,
        own: Mapping[str, str | None] = {},
        **options: str | None,
    ) -> None:
        _either("--mage", mage, {name: options.get(name, "") for name in ("rank", "free_aoe")})
        _either("--unit", unit, own)
        if options.get("ml", "") is None:
            _either("--magic", options["magic"] or "", {"ml": None})
        super().__init__(Row({name: text for name, text in {**own, **options}.items() if text and text.strip()}))
        self._own = own
        self._needed = [] if unit else [name for name in ("base", "advancement", "ml") if name in own]
        self.owner = _owner(mage, unit, power, workbook, by)
        self.rules = self.owner.rules if self.owner else house_rules()

    def magic(self) -> Magic:
        parse = self.owner.parse_magic if self.owner else lambda text: parse_magic(text, self.rules.categories)
        return self.get("magic", parse, Magic())

    def design(self, kind: Kind) -> Design:
        if self.owner and self.owner.design:
            return self.owner.design
        column, parse = ("ml", _parse_magic_level) if "ml" in self._own else ("advancement", parse_advancement)
        base_cost = self.number("base", parse_positive, _ONE)
        level = self.number(column, parse, _ONE)
        added = self.number("capabilities", parse_whole, 0) if "capabilities" in self._own else 0
        return Design(kind, base_cost, level, added)

    def finish(self, *needed: str) -> None:
        self.require(*self._needed, *needed, by="the quote")
        refuse_if(Problem(each.code, f"{_flag(each.column)}: {each.message}") for each in self.problems)

    def priced(self, quote: Quote, kind: Priced, problems: Sequence[Problem] = ()) -> Quote:
        quote = self.owner.price(quote, kind) if self.owner else quote
        return replace(quote, problems=(*problems, *quote.problems))


def _present(
    quote: Quote,
    casters: "Casters | None" = None,
    facts: Mapping[str, Any] | None = None,
    note: str = "",
    warnings: Sequence[Problem] = (),
) -> None:
    """Print a quote, or a named mage's in its place. `facts` are further keys of the JSON; `note` ends the working."""
    notes = [note] if note else []
    lines: list[str | Document] = [
        f"It costs {show_amounts(quote.cost)} and takes {show_duration(quote.weeks)}.",
        *(f"  {line}" for line in (*quote.working, *notes)),
        *problem_lines(quote.problems),
        *problem_lines(warnings, "warning"),
    ]
    data = dict(facts or {})
    if casters and casters.named:
        quote, warnings, lines = casters.named.now.quote, casters.named.now.warnings, []
        data["risk"] = _caster_json(casters.named)["risk"]
    if casters:
        data["mages"] = [_caster_json(caster) for caster in casters.able]
        lines.append(casters.document(notes))
    data |= pick(quote, "cost", "weeks", "working", "problems")
    emit(data | {"warnings": warnings}, lines, has_failed=bool(quote.problems))


def _caster_json(caster: "Candidate") -> dict[str, Any]:
    soonest, latest = caster.soonest, caster.latest
    return {
        "mage": caster.name,
        "cost": caster.now.quote.cost,
        "risk": {outcome: str(chance) for outcome, chance in caster.risk.odds.items()} if caster.risk else {},
        "order_in": soonest and date_json(soonest.turn),
        "ready": soonest and date_json(turn_of(soonest.ready)),
        "order_by": latest and date_json(latest.turn),
    }


def _either(flag: str, value: str, figures: Mapping[str, str | None]) -> None:
    if value and (clashing := [_flag(name) for name, text in figures.items() if text]):
        raise BadParameter(f"{flag} brings its own figures; leave out {join_with_and(clashing)}")
    if not value and (missing := [_flag(name) for name, text in figures.items() if text is None]):
        raise BadParameter(f"give {join_with_and(missing)}, or else {flag}")


def _flag(name: str) -> str:
    return f"--{name.lower().replace('_', '-')}"


def _owner(mage: str, unit: str, power: str, workbook: Path | None, by: str) -> "Owner | None":
    if not (mage or unit or power or workbook):
        if by:
            raise BadParameter("--by needs your mages; add --workbook or, in a campaign, --power")
        return None
    from loe.reports.casters import Owner, owner_of

    if workbook:
        from loe.workbooks.check import OpenWorkbook

        own = OpenWorkbook(workbook, names={})
        return Owner(own.power_view, own.own_orders(), mage=mage, unit=unit, by=by)
    game = campaign()
    world = game.status().value
    view = game.power_view(power or owner_of(world.playing, mage=mage, unit=unit))
    return Owner(view, world.submission(view.power), mage=mage, unit=unit, by=by)


def _parse_magic_level(text: str, mark: Mark) -> Fraction:
    if not 0 < (level := parse_advancement(text, mark)) <= HIGHEST_LEVEL:
        raise Unreadable(f"{text} is not a magic level; type one above 0 and up to {HIGHEST_LEVEL}")
    return level


COMMANDS = (spell, enchantment, summoning, artifice, build)
