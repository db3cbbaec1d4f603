"""The steps that price an order, and that carry the balances down the sheet."""

from collections.abc import Iterator
from fractions import Fraction

from loe.engine.model.power import Power
from loe.rules.amounts import DRAFT, ETHER, GEODES, PP, RESEARCH, ZERO
from loe.rules.area import CLASSES
from loe.rules.enchantments import quote_enchantment
from loe.rules.house import HouseRules
from loe.rules.preparation import summoning_weeks
from loe.rules.quote import Quote
from loe.rules.spells import free_classes
from loe.rules.summonings import quote_summoning
from loe.rules.units import Design, Kind
from loe.workbooks.estimates.reading import TERMS
from loe.workbooks.estimates.steps import (
    UNKNOWN,
    Step,
    does,
    exact,
    first,
    of_source,
    option,
    rounded_up,
    running,
)

SHOWN = {"Ether": ETHER, "Geode": GEODES, "PP": PP}
"""The resources that have a `… cost` column, by the word that heads it."""

_ONE = Fraction(1)


def pricing(power: Power, rules: HouseRules) -> Iterator[Step]:
    """Each resource has the steps `price` and `left`, with its number among the power's resources."""
    numbers = {resource.name: number for number, resource in enumerate(power.resources.values())}
    yield Step("is_spell", does("cast", "prepare"))
    yield Step("is_casting", f"OR([is_spell],{does('enchant', 'summon')})")
    yield Step("is_stated", does("spend", "give", "trade", "allot", "build"))
    count = first((does("summon"), "1"), ("[named]>0", "[named]"), otherwise="ROUNDUP([quantity],0)")
    yield Step("count", count)
    free = ",".join(
        f"SIGN([used{n}])*{free_classes({name: 1}, 0, doomsday=False)}" for n, name in enumerate(rules.categories)
    )
    yield Step("free_classes", f"MAX({free})+[mage.free_aoe]")
    yield Step("paid_classes", "MAX(0,[aoe]-[free_classes])")
    yield Step("weeks", _weeks())
    yield from _artificing(power, rules, f"[left{numbers[PP]}^]", f"[price{numbers[RESEARCH]}]")

    by_the_rules = _prices(rules)
    for name, number in numbers.items():
        stated = "+".join(f"([resource{n}]={number})*[figure{n}]" for n in TERMS)
        yield Step(
            f"price{number}", exact(f"IF([is_stated],{stated},0)+{first(*by_the_rules.get(name, ()), otherwise='0')}")
        )
        paid = f"[price{number}]" + ("-[instalments]" if name == PP and rules.artificing_draws_pp else "")
        left = f"[left{number}^]"
        yield running(f"left{number}", power.balance(name), f"IF([runs],{exact(f'{left}-{paid}')},{left})")
    yield Step("short", f"OR({','.join(f'[price{n}]>MAX(0,[left{n}^])' for n in numbers.values())})")
    yield Step("price_text", f"MID({'&'.join(map(_term, numbers.values()))},3,999)")

    def shown(figure: str) -> str:
        return first(("[priced]", figure), ("[in_doubt]", UNKNOWN))

    for word, name in SHOWN.items():
        price = f"[price{numbers[name]}]"
        if name == PP:  # An instalment is whatever the rows above leave to pay it with.
            price = f'IF(OR([runs],[build_price]=0),{price},IF([in_doubt],{UNKNOWN},""))'
        yield Step(f"{word} cost", shown(price), '""')
        yield Step(f"{name} left", f"IF([lost]>0,{UNKNOWN},[left{numbers[name]}])", '""')
    yield Step("Weeks", shown('IF([is_free],"",[weeks])'), '""')


def _term(number: int) -> str:
    """The price in one resource, as in `, 1 Geode`."""
    price, one, name = f"[price{number}]", *(f"INDEX([resource.{column}:],{number + 1})" for column in ("one", "name"))
    return f'IF({price}>0,", "&IF({price}=1,{one},{price}&" "&{name}),"")'


def _weeks() -> str:
    summoning = f"IF({option('bargain')},{summoning_weeks(1, bargain=True)},[level.summoning_weeks])"
    return first(
        ("[is_casting]", f"ROUNDUP(ROUND(IF({does('summon')},{summoning},[level.weeks])/[mage.speed],9),0)"),
        (does("artifice"), f"0+IF({option('geodes')},[unit.weeks_with_geodes],[unit.weeks])"),
        otherwise="0",
    )


def _prices(rules: HouseRules) -> dict[str, list[tuple[str, str]]]:
    """For each resource, the orders that cost some and how much."""
    doomsday, being = option("doomsday"), Design(Kind.SUMMONED, _ONE, _ONE)
    enchanting = _for_a_year(
        *(quote_enchantment(_ONE, _ONE, _ONE, rules, level=1, year=year) for year in (False, True))
    )
    summoning = _for_a_year(*(quote_summoning(1, being, rules, year=year) for year in (False, True)))

    base, gap = "[unit.base_cost]*[ml.level]", "([ml.level]-[unit.advancement])"
    whole_sum = rules.enchantment_formula == "whole-per-capability"
    enchantment = f"[capabilities]*({base}+{gap})" if whole_sum else f"({base}+[capabilities]*{gap})"
    beings = rounded_up(f"[unit.being]*[quantity]*{summoning}")
    beings_in = {ETHER: "0", PP: "0", rules.summoned_being_currency: beings}
    of_stored = f"CHOOSE([aoe]+1,{','.join(f'[stored.to{aoe}]' for aoe in range(len(CLASSES)))})"
    charge = f"IF([source]>0,MAX(0,[aoe]-{of_source('free_classes')})-{of_source('paid_classes')},{of_stored})"
    return {
        ETHER: [
            ("[is_spell]", f"[count]*IF({doomsday},[level.doomsday_ether]*[aoe],[level.high_magic]+[paid_classes])"),
            (f'AND({does("enchant")},[unit_text]<>"")', rounded_up(f"[count]*{enchantment}*{enchanting}")),
            (does("summon"), f"[level.summoning_ether]*{summoning}+{beings_in[ETHER]}"),
            (does("charge"), f"[count]*{charge}"),
        ],
        GEODES: [
            (f"AND([is_spell],{doomsday})", "[count]*[level.doomsday_geodes]"),
            (f"AND({does('artifice')},{option('geodes')})", rounded_up("[unit.geodes]*[quantity]")),
        ],
        PP: [(does("summon"), beings_in[PP]), (does("artifice"), "[paid_now]" if rules.artificing_draws_pp else "0")],
        DRAFT: [(does("artifice", "build"), rounded_up("[unit.draft]*[quantity]"))],
    }


def _for_a_year(plain: Quote, extended: Quote) -> str:
    return f"IF({option('year')},{extended.cost[ETHER] / plain.cost[ETHER]},1)"


def _artificing(power: Power, rules: HouseRules, pp: str, research: str) -> Iterator[Step]:
    """A build pays what it can at once, and an `allot` pays towards the builds that still owe."""

    def payable(wanted: str, allowance: str) -> str:
        return f"MAX(0,MIN({wanted},{allowance}{f',{pp}' if rules.artificing_draws_pp else ''}))"

    yield Step("allotted", f"IF({does('allot')},{research},0)")
    yield Step("build_price", f"IF({does('artifice')},{rounded_up('[unit.pp]*[quantity]')},0)")
    yield Step("paid_now", payable("[build_price]", "[allowance^]"))
    yield Step("instalments", f"IF({does('allot')},{payable('[owed^]', '[allowance^]+[allotted]')},0)")
    changes = {
        "allowance": (power.allowance - power.log.allowance_used, "[allotted]"),
        "owed": (sum((build.owed for build in power.builds), ZERO), "[build_price]"),
    }
    for name, (opening, added) in changes.items():
        yield running(name, opening, f"IF([runs],{exact(f'[{name}^]+{added}-[paid_now]-[instalments]')},[{name}^])")
