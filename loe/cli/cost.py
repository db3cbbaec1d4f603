"""A quote, with its working. Inside a campaign it follows the house rules."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import replace

from loe.cli.arguments import Json, campaign, house_rules
from loe.cli.output import date_json, emit, numbers, problem_lines
from loe.rules.amounts import show_amounts
from loe.rules.area import CLASSES, parse_aoe
from loe.rules.artificing import quote_artifice, quote_starting_army
from loe.rules.calendar import show_duration, turn_of
from loe.rules.effects.cost_factor import Priced
from loe.rules.enchantments import check_capabilities, check_enchantable, quote_enchantment
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL, Magic, casting_level, parse_magic, show_magic
from loe.rules.numbers import Mark, parse_positive, parse_whole
from loe.rules.problems import Problem, Unreadable, refuse_if
from loe.rules.quote import Quote
from loe.rules.ranks import parse_rank
from loe.rules.rows import Cells, Row
from loe.rules.spells import free_classes, is_major, quote_spell
from loe.rules.summonings import quote_summoning
from loe.rules.text import join_with_and
from loe.rules.units import Design, Kind, check_kind, parse_advancement, quote_build

if TYPE_CHECKING:
    from loe.reports.casters import Candidate, Casters
    from loe.reports.document import Document
    from loe.reports.quotes import Owner

MagicText = Annotated[
    str, typer.Option(metavar="M", help='As in "Destruction 4 + Movement 3"; with --mage, or a Spellbook name.')
]
RankText = Annotated[str, typer.Option(metavar="R", help="The mage's rank. With none, no limit of rank applies.")]
Base = Annotated[str | None, typer.Option(metavar="B", help="The base cost of one batch.")]
Advancement = Annotated[str | None, typer.Option(metavar="A", help="The unit's advancement: 2, TL2 or ML4.")]
MagicLevel = Annotated[str | None, typer.Option("--ml", metavar="ML", help="The magic level.")]
Capabilities = Annotated[str, typer.Option(metavar="C", help="How many added capabilities.")]
Batches = Annotated[str, typer.Option(metavar="Q", help="Batches: 2, 0.5 or 1/2.")]
Year = Annotated[bool, typer.Option("--year", help="To last until the year's end.")]
MageName = Annotated[str, typer.Option(help="One of your mages or circles: shows her own price, time and risk.")]
UnitName = Annotated[str, typer.Option(help="One of your units, in place of its figures.")]
PowerName = Annotated[str, typer.Option(help="Whose mage, unit, Spellbook and assets are meant.")]
Workbook = Annotated[Path | None, typer.Option(help="Your workbook, for its mages, units, Spellbook and assets.")]
By = Annotated[str, typer.Option(metavar="MONTH", help="A month to have it by: shows the last in which to order it.")]

_ONE = Fraction(1)


def spell(
    magic: MagicText,
    aoe: Annotated[str, typer.Option(metavar="A", help='III, 3, "500 people" or cruiser.')] = "0",
    quantity: Annotated[str, typer.Option(metavar="Q", help="How many castings.")] = "1",
    rank: RankText = "",
    free_aoe: Annotated[str, typer.Option(metavar="N", help="The mage's own free classes of area.")] = "",
    doomsday: Annotated[bool, typer.Option("--doomsday", help="Pay its level in Geodes.")] = False,
    mage: MageName = "",
    unit: Annotated[str, typer.Option(help="One of your units, which it is cast on.")] = "",
    power: PowerName = "",
    workbook: Workbook = None,
    by: By = "",
    as_json: Json = False,
) -> None:
    """A spell: High Magic and area, or doomsday."""
    _forbid_beside("--mage", mage, rank=rank, free_aoe=free_aoe)
    owner = _owner(mage, unit, power, workbook, by)
    rules = owner.rules if owner else house_rules()
    given = _given(magic=magic, aoe=aoe, quantity=quantity, rank=rank, free_aoe=free_aoe)
    used = _magic(given, owner, rules)
    area = given.get("aoe", parse_aoe, 0)
    count = given.get("quantity", partial(parse_whole, least=1), 1)
    free = given.number("free_aoe", parse_whole, 0)
    mage_rank = given.get("rank", parse_rank, None)
    _refuse_faults(given, "magic")

    order = {"Action": "cast", "Magic": show_magic(used), "AoE": CLASSES[area], "Quantity": str(count)}
    casters = owner.casters(order, doomsday=doomsday) if owner else None
    if casters and casters.named:
        free = casters.named.now.mage.free_aoe
    level = casting_level(used)
    major = is_major(level, area, free_classes(used, free, doomsday=doomsday), rules, doomsday=doomsday)
    quote = quote_spell(used, area, mage_rank, free, doomsday=doomsday).times(count)
    quote = _with_factors(owner, quote, Priced.SPELLS)
    _present(quote, as_json, casters, {"level": level, "major": major}, f"a {'major' if major else 'minor'} casting")


def enchantment(
    base: Base = None,
    advancement: Advancement = None,
    ml: MagicLevel = None,
    magic: Annotated[
        str, typer.Option(metavar="M", help="Its magic, which sets the time, and the ML if that is left out.")
    ] = "",
    capabilities: Capabilities = "1",
    quantity: Annotated[str, typer.Option(metavar="Q", help="Batches. A part counts as a whole.")] = "1",
    rank: RankText = "",
    year: Year = False,
    mage: MageName = "",
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
    by: By = "",
    as_json: Json = False,
) -> None:
    """An enchantment on batches of a unit."""
    _forbid_beside("--mage", mage, rank=rank)
    _forbid_beside("--unit", unit, base=base, advancement=advancement)
    _require_without("--unit", unit, base=base, advancement=advancement)
    _require_without("--magic", magic, ml=ml)
    owner = _owner(mage, unit, power, workbook, by)
    rules = owner.rules if owner else house_rules()
    given = _given(
        base=base, advancement=advancement, ml=ml, magic=magic, capabilities=capabilities, quantity=quantity, rank=rank
    )
    used = _magic(given, owner, rules)
    magic_level = given.number("ml", _parse_magic_level, Fraction(max(used.values(), default=1)))
    added = given.get("capabilities", partial(parse_whole, least=1), 1)
    batches = math.ceil(given.number("quantity", parse_positive, _ONE))
    design = Design(
        Kind.TECHNOMAGICAL,
        base_cost=given.number("base", parse_positive, _ONE),
        advancement=given.number("advancement", parse_advancement, _ONE),
    )
    mage_rank = given.get("rank", parse_rank, None)
    _refuse_faults(given, *(() if unit else ("base", "advancement")), "magic" if magic else "ml")

    if owner and owner.design:
        design = owner.design
    order = {"Action": "enchant", "Magic": show_magic(used) if used else "", "ML": str(magic_level)}
    order |= {"Capabilities": str(added), "Quantity": str(batches)}
    casters = owner.casters(order, design, batches, year=year) if owner else None
    lasting = owner.lasting_working if owner else []
    quote = quote_enchantment(
        design.base_cost,
        design.advancement,
        magic_level,
        rules,
        level=casting_level(used) if used else math.ceil(magic_level),
        capabilities=added,
        batches=batches,
        rank=mage_rank,
        year=year and not lasting,
    )
    quote = _with_factors(owner, quote, Priced.ENCHANTMENTS)
    quote = _with_problems(replace(quote, working=(*quote.working, *lasting)), check_enchantable(unit, design))
    _present(quote, as_json, casters, warnings=check_capabilities(added))


def summoning(
    magic: MagicText,
    base: Base = None,
    advancement: Advancement = None,
    capabilities: Capabilities = "",
    quantity: Batches = "1",
    rank: RankText = "",
    year: Year = False,
    bargain: Annotated[bool, typer.Option("--bargain", help="By bargain, if the moderator allows it.")] = False,
    mage: MageName = "",
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
    by: By = "",
    as_json: Json = False,
) -> None:
    """A summoning of up to one batch of beings."""
    _forbid_beside("--mage", mage, rank=rank)
    _forbid_beside("--unit", unit, base=base, advancement=advancement, capabilities=capabilities)
    _require_without("--unit", unit, base=base, advancement=advancement)
    owner = _owner(mage, unit, power, workbook, by)
    rules = owner.rules if owner else house_rules()
    given = _given(
        magic=magic, base=base, advancement=advancement, capabilities=capabilities, quantity=quantity, rank=rank
    )
    used = _magic(given, owner, rules)
    being = _design(given, Kind.SUMMONED, given.number("advancement", parse_advancement, _ONE))
    share = given.number("quantity", parse_positive, _ONE)
    mage_rank = given.get("rank", parse_rank, None)
    _refuse_faults(given, "magic", *(() if unit else ("base", "advancement")))

    if owner and owner.design:
        being = owner.design
    order = {"Action": "summon", "Magic": show_magic(used), "Quantity": str(share)}
    casters = owner.casters(order, being, year=year, bargain=bargain) if owner else None
    quote = quote_summoning(casting_level(used), being, rules, share=share, rank=mage_rank, year=year, bargain=bargain)
    quote = _with_factors(owner, quote, Priced.SUMMONINGS)
    _present(_with_problems(quote, check_kind(unit, being, Kind.SUMMONED)), as_json, casters)


def artifice(
    base: Base = None,
    ml: MagicLevel = None,
    capabilities: Capabilities = "",
    quantity: Batches = "1",
    geodes: Annotated[bool, typer.Option("--geodes", help="Spend Geodes to build faster.")] = False,
    starting: Annotated[
        bool, typer.Option("--starting", help="For a starting army: ML is the power's highest level, with no wait.")
    ] = False,
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
    as_json: Json = False,
) -> None:
    """Batches of an artificed design."""
    _forbid_beside("--unit", unit, base=base, ml=ml, capabilities=capabilities, starting=starting)
    _require_without("--unit", unit, base=base, ml=ml)
    if starting and geodes:
        raise typer.BadParameter("a starting army has no wait for Geodes to shorten; leave out --geodes")
    owner = _owner("", unit, power, workbook)
    given = _given(base=base, ml=ml, capabilities=capabilities, quantity=quantity)
    design = _design(given, Kind.ARTIFICED, given.number("ml", _parse_magic_level, _ONE))
    batches = given.number("quantity", parse_positive, _ONE)
    _refuse_faults(given, *(() if unit else ("base", "ml")))

    if starting:
        quote = quote_starting_army(design, batches, design.advancement)
    elif owner and owner.design:
        problems = check_kind(unit, owner.design, Kind.ARTIFICED) or owner.check_artificer(owner.design)
        quote = _with_problems(quote_artifice(owner.design, batches, geodes=geodes), problems)
    else:
        quote = quote_artifice(design, batches, geodes=geodes)
    _present(_with_factors(owner, quote, Priced.ARTIFICING), as_json)


def build(
    base: Base = None,
    advancement: Advancement = None,
    capabilities: Capabilities = "",
    quantity: Batches = "1",
    unit: UnitName = "",
    power: PowerName = "",
    workbook: Workbook = None,
    as_json: Json = False,
) -> None:
    """Batches of an ordinary unit."""
    _forbid_beside("--unit", unit, base=base, advancement=advancement, capabilities=capabilities)
    _require_without("--unit", unit, base=base, advancement=advancement)
    owner = _owner("", unit, power, workbook)
    rules = owner.rules if owner else house_rules()
    given = _given(base=base, advancement=advancement, capabilities=capabilities, quantity=quantity)
    design = _design(given, Kind.TECHNOLOGICAL, given.number("advancement", parse_advancement, _ONE))
    batches = given.number("quantity", parse_positive, _ONE)
    _refuse_faults(given, *(() if unit else ("base", "advancement")))

    if owner and owner.design:
        design = owner.design
    quote = _with_factors(owner, quote_build(design, batches, rules), Priced.UNITS)
    problems = check_kind(unit, design, Kind.TECHNOLOGICAL)
    note = "" if rules.build_months_per_point else "the rules give it no time: the order's Delivery says when"
    _present(_with_problems(quote, problems), as_json, note=note)


def _present(
    quote: Quote,
    as_json: bool,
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
    data |= {"cost": numbers(quote.cost), "weeks": quote.weeks, "working": quote.working}
    emit(as_json, data | {"problems": quote.problems, "warnings": warnings}, lines)
    if quote.problems:
        raise typer.Exit(1)


def _caster_json(caster: "Candidate") -> dict[str, Any]:
    soonest, latest = caster.soonest, caster.latest
    return {
        "mage": caster.name,
        "cost": numbers(caster.now.quote.cost),
        "risk": {outcome: str(chance) for outcome, chance in caster.risk.odds.items()} if caster.risk else {},
        "order_in": soonest and date_json(soonest.turn),
        "ready": soonest and date_json(turn_of(soonest.ready)),
        "order_by": latest and date_json(latest.turn),
    }


def _with_factors(owner: "Owner | None", quote: Quote, kind: Priced) -> Quote:
    return owner.price(quote, kind) if owner else quote


def _forbid_beside(flag: str, value: str, **others: object) -> None:
    clashing = [_flag(name) for name, other in others.items() if other]
    if value and clashing:
        raise typer.BadParameter(f"{flag} brings its own figures; leave out {join_with_and(clashing)}")


def _require_without(flag: str, value: str, **needed: str | None) -> None:
    missing = [_flag(name) for name, text in needed.items() if text is None]
    if missing and not value:
        raise typer.BadParameter(f"give {join_with_and(missing)}, or else {flag}")


def _flag(name: str) -> str:
    return f"--{name.lower().replace('_', '-')}"


def _owner(mage: str, unit: str, power: str, workbook: Path | None, by: str = "") -> "Owner | None":
    if not (mage or unit or power or workbook):
        if by:
            raise typer.BadParameter("--by needs your mages; add --workbook or, in a campaign, --power")
        return None
    from loe.reports.quotes import Owner, owner_of

    if workbook:
        from loe.workbooks.check import open_workbook, read_own_orders

        own = open_workbook(workbook, names={})
        return Owner(own.power_view, read_own_orders(own, names={}), mage=mage, unit=unit, by=by)
    game = campaign()
    world = game.status().value
    view = game.power_view(power or owner_of(world.playing, mage=mage, unit=unit))
    return Owner(view, world.submission(view.power), mage=mage, unit=unit, by=by)


def _magic(given: Cells, owner: "Owner | None", rules: HouseRules) -> Magic:
    return given.get("magic", owner.parse_magic if owner else lambda text: parse_magic(text, rules.categories), Magic())


def _with_problems(quote: Quote, problems: Sequence[Problem]) -> Quote:
    return replace(quote, problems=(*problems, *quote.problems))


def _given(**options: str | None) -> Cells:
    return Cells(Row({name: text for name, text in options.items() if text and text.strip()}))


def _refuse_faults(given: Cells, *required: str) -> None:
    given.require(*required, by="the quote")
    refuse_if(Problem(p.code, f"{_flag(p.column)}: {p.message}") for p in given.problems)


def _parse_magic_level(text: str, mark: Mark) -> Fraction:
    if not 0 < (level := parse_advancement(text, mark)) <= HIGHEST_LEVEL:
        raise Unreadable(f"{text} is not a magic level; type one above 0 and up to {HIGHEST_LEVEL}")
    return level


def _design(given: Cells, kind: Kind, advancement: Fraction) -> Design:
    base_cost = given.number("base", parse_positive, _ONE)
    return Design(kind, base_cost, advancement, given.number("capabilities", parse_whole, 0))


COMMANDS = (spell, enchantment, summoning, artifice, build)
