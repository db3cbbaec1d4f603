"""A quote, with its working. Inside a campaign it follows the house rules."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import replace

from loe.cli.output import Json, campaign, emit, house_rules, numbers, problem_lines
from loe.rules.amounts import show_amounts
from loe.rules.area import parse_aoe
from loe.rules.artificing import quote_artifice, quote_starting_army
from loe.rules.calendar import show_duration
from loe.rules.enchantments import MOST_PER_BATCH, quote_enchantment
from loe.rules.magic import HIGHEST_LEVEL, Magic, casting_level, parse_magic
from loe.rules.numbers import Mark, parse_positive, parse_whole
from loe.rules.problems import Problem, Unreadable, refuse_if
from loe.rules.quote import Quote
from loe.rules.ranks import parse_rank
from loe.rules.rows import Cells, Row
from loe.rules.spells import free_classes, is_major, quote_spell
from loe.rules.summonings import quote_summoning
from loe.rules.text import listing, unknown
from loe.rules.units import Design, Kind, parse_advancement

if TYPE_CHECKING:
    from loe.reports.data import PowerView

MagicText = Annotated[str, typer.Option(metavar="M", help='As in "Destruction 4 + Movement 3".')]
RankText = Annotated[str, typer.Option(metavar="R", help="The mage's rank. With none, no limit of rank applies.")]
Base = Annotated[str, typer.Option(metavar="B", help="The base cost of one batch.")]
Advancement = Annotated[str, typer.Option(metavar="A", help="The unit's advancement: 2, TL2 or ML4.")]
MagicLevel = Annotated[str, typer.Option("--ml", metavar="ML", help="The magic level.")]
Capabilities = Annotated[str, typer.Option(metavar="C", help="How many added capabilities.")]
Batches = Annotated[str, typer.Option(metavar="Q", help="Batches: 2, 0.5 or 1/2.")]
Year = Annotated[bool, typer.Option("--year", help="To last until the year's end.")]

_ONE = Fraction(1)


def spell(
    magic: Annotated[
        str, typer.Option(metavar="M", help='As in "Destruction 4 + Movement 3"; with --mage, or a Spellbook name.')
    ],
    aoe: Annotated[str, typer.Option(metavar="A", help='III, 3, "500 people" or cruiser.')] = "0",
    rank: RankText = "",
    free_aoe: Annotated[str, typer.Option(metavar="N", help="The mage's own free classes of area.")] = "",
    doomsday: Annotated[bool, typer.Option("--doomsday", help="Pay its level in Geodes.")] = False,
    mage: Annotated[
        str, typer.Option(help="A mage of the campaign or the workbook: shows her own price and risk.")
    ] = "",
    power: Annotated[str, typer.Option(help="Whose mage, if two powers have one of that name.")] = "",
    workbook: Annotated[Path | None, typer.Option(help="Your workbook, to find the mage in.")] = None,
    as_json: Json = False,
) -> None:
    """A spell: High Magic and area, or doomsday."""
    if mage and (rank or free_aoe):
        raise typer.BadParameter("--mage brings her own rank and free classes; leave out --rank and --free-aoe")
    if (power or workbook) and not mage:
        raise typer.BadParameter("--power and --workbook say where to find a mage; add --mage")
    view = _view_of_owner(mage, power, workbook) if mage else None
    rules = view.situation.rules if view else house_rules()
    given = _given(Magic=magic, aoe=aoe, rank=rank, free_aoe=free_aoe)
    if view:
        from loe.engine.orders.order import read_order

        used = read_order(given, "cast", view.power.spellbook, view.situation).magic
    else:
        used = given.get("Magic", lambda text: parse_magic(text, rules.categories), Magic())
    area = given.get("aoe", parse_aoe, 0)
    free = given.number("free_aoe", parse_whole, 0)
    quote = quote_spell(used, area, given.get("rank", parse_rank, None), free, doomsday=doomsday)
    _refuse_faults(given, "Magic")

    odds: dict[str, Fraction] = {}
    chart: list[str] = []
    if view:
        from loe.cli.dice import bar_chart
        from loe.engine.trial import find_mage, surroundings, try_spell

        caster = find_mage(view.power, mage)
        quote, risk = try_spell(view.power, view.situation, view.places, caster, used, area, doomsday=doomsday)
        free = caster.free_aoe
        odds = risk.odds if risk else {}
        chart = (
            [f"The risk for {caster.name}:", *bar_chart(risk.in_words), surroundings(view.places, caster)]
            if risk
            else [f"{caster.name} has no module, and runs no risk."]
        )
    level = casting_level(used)
    major = is_major(level, area, free_classes(used, free, doomsday=doomsday), rules, doomsday=doomsday)
    extra = {"level": level, "major": major} | ({"risk": {name: str(p) for name, p in odds.items()}} if mage else {})
    busy = [problem for problem in quote.problems if problem.code == "mage-busy"]  # the price holds for a later month
    quote = replace(quote, problems=tuple(problem for problem in quote.problems if problem not in busy))
    _present(quote, as_json, extra, [f"  a {'major' if major else 'minor'} casting", *chart], busy)


def _view_of_owner(mage: str, power: str, workbook: Path | None) -> "PowerView":
    if workbook:
        from loe.workbooks.carried import unpack
        from loe.workbooks.formats import open_spreadsheet, read_bytes
        from loe.workbooks.reading.returned import read_spells

        book = open_spreadsheet(workbook.name, read_bytes(workbook))
        view = unpack(book)
        view.power.spellbook = read_spells(book, view.power, view.situation)
        return view
    game = campaign()
    if power:
        return game.power_view(power)
    playing = game.status().value.playing
    match [each.name for each in playing if each.members(mage)]:
        case [owner]:
            return game.power_view(owner)
        case []:
            raise Unreadable(unknown("mage", mage, (name for each in playing for name in each.mage_names())))
        case owners:
            choices = listing((f"--power {owner}" for owner in owners), "or")
            raise Unreadable(f"several powers have a mage '{mage}'; add {choices}")


def enchantment(
    base: Base,
    advancement: Advancement,
    ml: MagicLevel,
    capabilities: Capabilities = "1",
    rank: RankText = "",
    year: Year = False,
    as_json: Json = False,
) -> None:
    """An enchantment on one batch of a unit."""
    given = _given(base=base, advancement=advancement, ml=ml, capabilities=capabilities, rank=rank)
    magic_level = given.number("ml", _parse_magic_level, _ONE)
    added = given.get("capabilities", lambda text: parse_whole(text, least=1), 1)
    quote = quote_enchantment(
        given.number("base", parse_positive, _ONE),
        given.number("advancement", parse_advancement, _ONE),
        magic_level,
        house_rules(),
        level=math.ceil(magic_level),
        capabilities=added,
        rank=given.get("rank", parse_rank, None),
        year=year,
    )
    _refuse_faults(given, "base", "advancement", "ml")
    too_many = f"a batch carries at most {MOST_PER_BATCH} capabilities, so this order would need the moderator's waiver"
    _present(quote, as_json, warnings=[Problem("enchantment-limit", too_many)] if added > MOST_PER_BATCH else [])


def summoning(
    magic: MagicText,
    base: Base,
    advancement: Advancement,
    capabilities: Capabilities = "0",
    quantity: Batches = "1",
    rank: RankText = "",
    year: Year = False,
    bargain: Annotated[bool, typer.Option("--bargain", help="By bargain, if the moderator allows it.")] = False,
    as_json: Json = False,
) -> None:
    """A summoning of up to one batch of beings."""
    rules = house_rules()
    given = _given(
        magic=magic, base=base, advancement=advancement, capabilities=capabilities, quantity=quantity, rank=rank
    )
    level = casting_level(given.get("magic", lambda text: parse_magic(text, rules.categories), Magic()))
    being = _design(given, Kind.SUMMONED, given.number("advancement", parse_advancement, _ONE))
    share = given.number("quantity", parse_positive, _ONE)
    mage_rank = given.get("rank", parse_rank, None)
    _refuse_faults(given, "magic", "base", "advancement")
    _present(quote_summoning(level, being, rules, share=share, rank=mage_rank, year=year, bargain=bargain), as_json)


def artifice(
    base: Base,
    ml: MagicLevel,
    capabilities: Capabilities = "0",
    quantity: Batches = "1",
    geodes: Annotated[bool, typer.Option("--geodes", help="Spend Geodes to build faster.")] = False,
    starting: Annotated[
        bool, typer.Option("--starting", help="For a starting army: ML is the power's highest level, with no wait.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Batches of an artificed design."""
    given = _given(base=base, ml=ml, capabilities=capabilities, quantity=quantity)
    design = _design(given, Kind.ARTIFICED, given.number("ml", _parse_magic_level, _ONE))
    batches = given.number("quantity", parse_positive, _ONE)
    _refuse_faults(given, "base", "ml")
    if starting and geodes:
        raise typer.BadParameter("a starting army has no wait for Geodes to shorten; leave out --geodes")
    quote = (
        quote_starting_army(design, batches, design.advancement)
        if starting
        else quote_artifice(design, batches, geodes=geodes)
    )
    _present(quote, as_json)


def _given(**options: str) -> Cells:
    return Cells(Row({name: text for name, text in options.items() if text.strip()}))


def _refuse_faults(given: Cells, *required: str) -> None:
    given.require(*required, by="the quote")
    refuse_if(Problem(p.code, f"--{p.column.lower().replace('_', '-')}: {p.message}") for p in given.problems)


def _parse_magic_level(text: str, mark: Mark) -> Fraction:
    if not 0 < (level := parse_advancement(text, mark)) <= HIGHEST_LEVEL:
        raise Unreadable(f"{text} is not a magic level; type one above 0 and up to {HIGHEST_LEVEL}")
    return level


def _design(given: Cells, kind: Kind, advancement: Fraction) -> Design:
    base_cost = given.number("base", parse_positive, _ONE)
    return Design(kind, base_cost, advancement, given.number("capabilities", parse_whole, 0))


def _present(
    quote: Quote,
    as_json: bool,
    extra: Mapping[str, Any] | None = None,
    more: Sequence[str] = (),
    warnings: Sequence[Problem] = (),
) -> None:
    data = {"cost": numbers(quote.cost), "weeks": quote.weeks, "working": quote.working, "problems": quote.problems}
    headline = f"It costs {show_amounts(quote.cost)} and takes {show_duration(quote.weeks)}."
    lines = [headline, *(f"  {line}" for line in quote.working), *more, *problem_lines(quote.problems)]
    emit(as_json, {**data, "warnings": warnings, **(extra or {})}, [*lines, *problem_lines(warnings, "warning")])
    if quote.problems:
        raise typer.Exit(1)


COMMANDS = (spell, enchantment, summoning, artifice)
