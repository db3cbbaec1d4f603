"""The steps that decide whether an order runs, since the balances below it depend on that.

A verdict that starts with ? is a doubt. Unless the order is free or held, the balances are lost from there on. The step
`alone` is a verdict that the balances cannot change; an order that has none shows its price, whether or not it runs.
"""

from collections.abc import Iterator

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.actions import ACTIONS
from loe.rules import limits
from loe.rules.calendar import month_of
from loe.rules.house import HouseRules
from loe.rules.units import Kind
from loe.workbooks.estimates.clashes import batches, calendar, phases
from loe.workbooks.estimates.steps import Step, does, first, listed, of_source, option, quoted, running
from loe.workbooks.estimates.verdicts import FINE, FREE, HELD, REFUSED, RULING, refused

FREE_ACTIONS = ("use", "activate", "dispel", "counter", "disband")
SENDING = ("give", "trade")
"""Free as well, unless they have an Amount."""

_READ_BY = {
    "Magic": "level",
    "AoE": "aoe",
    "Quantity": "quantity",
    "Options": "options",
    "Amount": "amount",
    "Target": "named",
    "Capabilities": "capabilities",
    "ML": "ml",
    "Range": "distance",
    "Delivery": "delivery",
    "Month": "months_ahead",
    "Repeat": "repeat",
}


def checking(power: Power, situation: Situation) -> Iterator[Step]:
    yield Step("is_free", f'OR({does(*FREE_ACTIONS)},AND({does(*SENDING)},[amount_text]=""))')
    yield Step("is_stored", f"OR({does('prepare')},{option('store')})")
    yield Step("is_released", f"AND([is_casting],NOT(OR([is_stored],{option('dormant')})))")
    yield Step("too_far", f"AND([is_released],[distance]>IF({option('detection')},[mage.detection],[mage.reach]))")
    yield Step("misread", _misread())
    yield Step("stopped", _stopped())
    yield Step("unfit", _unfit(situation.rules))
    yield Step("doubt", _doubt(power))
    yield Step("fault", _fault(situation))
    yield Step("needs_ruling", _needs_ruling())
    yield from calendar(situation.rules)
    yield from phases(situation.rules)
    yield from batches(power)

    unless_ruled = '"? "&' if situation.rulings else ""
    alone = first(
        ('[played]<>""', "[played]"),
        ('[misread]<>""', "[misread]"),
        ("[months_ahead]>0", quoted(HELD)),
        ('[stopped]<>""', "[stopped]"),
        ('[doubt]<>""', "[doubt]"),
        ('[fault]<>""', f"{unless_ruled}[fault]"),
    )
    yield Step("alone", alone)
    price = f'IF(OR([price_text]="",{does("artifice", "enchant")}),"","; "&[price_text]&" if it runs")'
    ruling = f"{unless_ruled}{quoted(RULING)}&{price}"
    verdict = first(
        ('[alone]<>""', "[alone]"),
        ("[is_free]", quoted(FREE)),
        ("AND([stint]>0,[mage.free_weeks]=0,SUM([frees:])=0)", unless_ruled + refused("mage-busy")),
        ("[lost^]>0", f'IF([needs_ruling],{ruling},"? Depends on row "&[lost^])'),
        ("AND([build_price]>0,[allowance^]<=0)", unless_ruled + refused("no-allowance")),
        ("AND([build_price]>0,[paid_now]=0)", f'{refused("cannot-afford")}&" any PP"'),
        ("[short]", f'{refused("cannot-afford")}&" "&[price_text]'),
        ("[needs_ruling]", ruling),
        *((f'[{clash}]<>""', f"{unless_ruled}[{clash}]") for clash in ("phase_clash", "busy", "full")),
        otherwise=f'{quoted(FINE)}&IF([build_price]>[paid_now],"; "&ROUND([build_price]-[paid_now],4)&" PP later","")',
    )
    yield Step("Check", verdict, '""')
    yield Step("runs", f"OR(LEFT([Check],{len(FINE)})={quoted(FINE)},[Check]={quoted(FREE)})")
    yield Step("priced", f'IF([alone]="",NOT(AND({does("enchant")},[needs_ruling])),FALSE)')
    yield Step("in_doubt", 'AND(LEFT([Check],1)="?",N([months_ahead])=0)')
    yield running("lost", 0, "IF([lost^]>0,[lost^],IF([in_doubt],ROW(),0))")


def _misfit(column: str) -> str:
    return quoted(f"{REFUSED}: wrong {column} for it")


def _misread() -> str:
    """The faults that show in the row alone, and that refuse even an order for a later month."""
    complete = ",".join(
        "*".join(f"LEN({'&'.join(f'[{column.lower()}_text]' for column in choice)})" for choice in action.choices)
        for action in ACTIONS.values()
    )
    longest = "MAX(LEN([name_text]),LEN([phase_text]),LEN([place_text]),LEN([@Vessel]))"
    stray = "SUMPRODUCT(ISNUMBER(FIND([option.key:],[options_text]))*ISERROR(FIND([option.key:],[action.options])))"
    return first(
        ('[typed]="?"', '"? A cell shows an error"'),
        ('[action_text]=""', '"Needs Action"'),
        ('[action]="?"', '"? No such Action"'),
        (f"CHOOSE([action],{complete})=0", "[action.needs]"),
        *((f'[{column.lower()}]="?"', f'"? No such {column} in the ledger"') for column in ("Mage", "Unit")),
        *((f'[{step}]="?"', f'"? Cannot read the {column}"') for column, step in _READ_BY.items()),
        (f'AND([for_text]<>"",NOT(AND({does("trade")},OR([is_free],ISNUMBER([wanted])))))', '"? Cannot read the For"'),
        (f"OR([typed]>{limits.TEXT_LENGTH},{longest}>{limits.NAME_LENGTH})", '"? A cell is too long"'),
        (f"{stray}>0", _misfit("Options")),
        ("AND([aoe]>0,[action.takes_area]=0)", _misfit("AoE")),
        ("AND([quantity]<>1,[action.takes_quantity]=0)", _misfit("Quantity")),
    )


def _stopped() -> str:
    """What ends an order before the rules look at it, and so cannot be waived."""
    return first(
        ("[reworded]>0", '"? It may have run already"'),
        (f'AND([phase_text]<>"",{listed("settled", "[phase_text]")})', refused("phase-settled")),
        ('AND([mage_text]<>"",[mage.size]=0,[action.takes_mage]>0)', refused("mage-unavailable")),
    )


def _unfit(rules: HouseRules) -> str:
    """What the mage lacks for it; or for a circle, what any member lacks."""
    lacks = ",".join(f"[used{n}]>[mage.skill{n}]" for n in range(len(rules.categories)))
    rank = first(
        (does("enchant"), "MAX([ml.rank],[unit.rank_to_enchant])"),
        (does("summon"), "[unit.rank_to_summon]"),
        otherwise="[stored.rank]",
    )
    return first(
        (f"NOT(OR([is_casting],{does('charge', 'use')}))", '""'),
        ("[aoe]>[mage.rank]", refused("aoe-over-rank")),
        (does("use"), '""'),
        (f"OR({lacks},AND({option('bargain')},[mage.can_bargain]=0))", refused("lacks-magic")),
        (f"{rank}>[mage.rank]", refused("rank-too-low")),
    )


def _doubt(power: Power) -> str:
    """What can be read, but depends on more than the formulas follow."""
    room = limits.CASTINGS - max(len(power.castings), len(power.log.releases))
    members_differ = (
        'AND([mage.mixed]>0,OR([unfit]<>"",[too_far]))',
        f"AND([mage.mixed_aoe]>0,[is_spell],[paid_classes]>0,NOT({option('doomsday')}))",
        "AND([mage.mixed_speed]>0,[is_casting],[weeks]>1)",
    )
    at_hand = f"IF([source]>0,{of_source('count')},IF([namesakes]>0,0,[stored.count]))"
    return first(
        ("[is_free]", '""'),
        (f'AND({does("charge")},OR([magic_text]<>"",[count]>{at_hand}))', '"? Cannot tell what is charged"'),
        (f"OR({','.join(members_differ)})", '"? It matters which member"'),
        (f"AND({does(*SENDING)},NOT({listed('power', '[target_text]')}))", '"? Target is no other power"'),
        (f'AND({does(*SENDING)},[name_text]&[unit_text]<>"")', '"? More than an Amount is sent"'),
        (f"SUM([count:])+[count]>{room}", '"? Too many castings"'),
    )


def _fault(situation: Situation) -> str:
    """The refusals that hold whatever the balances are."""
    charged = f"IF([source]>0,{of_source('aoe')},[stored.class])"
    spell = first(
        ("[count]<>[quantity]", _misfit("Quantity")),
        (f'AND({does("charge")},[phase_text]<>"")', _misfit("Phase")),
        (f"AND({does('charge')},[aoe]<={charged})", _misfit("AoE")),
    )
    enchantment = first(
        (f'OR(AND([is_stored],{option("dormant")}),AND([unit_text]<>"",{option("jamming")}))', _misfit("Options")),
        ("[ml.level]>[highest]", refused("ml-too-high")),
        ("[unit.enchantable]=0", refused("unit-not-enchantable")),
        ("[ml.level]<[unit.advancement]", refused("ml-below-advancement")),
    )
    summoning = first(
        (f'[unit.kind]<>"{Kind.SUMMONED}"', _misfit("Unit")),
        ("[unit.advancement]>[level]", refused("being-too-advanced")),
        ("[quantity]>1", refused("over-one-batch")),
    )
    only_in_m1 = '""' if month_of(situation.turn) == 1 else refused("not-month-one")
    return first(
        ('AND([unfit]<>"",[mage.mixed]=0)', "[unfit]"),
        (f"OR([is_spell],{does('charge')})", spell),
        (does("enchant"), enchantment),
        (does("summon"), summoning),
        (does("artifice"), '[unit.artifice_fault]&""'),
        (does("allot"), f"IF(ROUND([amount]-[allotted],9)>0,{_misfit('Amount')},{only_in_m1})"),
        (f'AND({does("build")},OR([unit.kind]="{Kind.ARTIFICED}",[unit.kind]="{Kind.SUMMONED}"))', _misfit("Unit")),
        (f"AND({does(*SENDING)},NOT([is_free]),[quantity]<>1)", _misfit("Quantity")),
    )


def _needs_ruling() -> str:
    on_beings = f'AND(NOT([is_stored]),[unit.kind]="{Kind.SUMMONED}",[unit.batches]=0)'
    return f'OR([too_far],{option("bargain")},AND({does("enchant")},OR([unit_text]="",{on_beings})))'
