"""The steps that decide whether an order runs, since the balances below it depend on that.

A verdict that starts with ? is a doubt. Unless the order is free or held, the balances are lost from there on.
"""

from collections.abc import Iterator

from loe.rules import limits
from loe.rules.calendar import WEEKS_PER_MONTH, month_of
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.house import HouseRules
from loe.rules.units import Kind
from loe.turn.actions import ACTIONS
from loe.turn.holdings import Form, State
from loe.turn.power import Power
from loe.turn.setting import Setting
from loe.workbooks.writing.order_form.steps import Step, did, does, first, listed, option, quoted, running
from loe.workbooks.writing.order_form.verdicts import FINE, FREE, HELD, REFUSED, RULING, refusal

FREE_ACTIONS = ("use", "activate", "dispel", "counter", "disband")
SENDING = ("give", "trade")
"""Free as well, unless they have an Amount."""

_READ_BY = {
    "Mage": "mage",
    "Name": "stored",
    "Magic": "level",
    "AoE": "aoe",
    "Unit": "unit",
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
_UNSURE_CHARGE = quoted("? Cannot tell what is charged")
_SHARES_A_MAGE = "SIGN(([mage:]=[mage])+([mage:]=[circle])+([circle:]=[mage]))"
"""For each order above, whether it may have used one of this order's mages."""


def checking(power: Power, setting: Setting) -> Iterator[Step]:
    yield Step("is_free", f'OR({does(*FREE_ACTIONS)},AND({does(*SENDING)},[amount_text]=""))')
    yield Step("is_stored", f"OR({does('prepare')},{option('store')})")
    yield Step("is_released", f"AND([is_casting],NOT(OR([is_stored],{option('dormant')})))")
    yield Step("misread", _misread())
    yield Step("doubt", _doubt(power))
    yield Step("fault", _fault(setting))
    yield Step("needs_ruling", _needs_ruling())
    yield from _calendar(setting.rules)
    yield from _phases(setting.rules)
    yield from _batches(power)

    priced = f'IF(OR([price_text]="",{does("artifice")}),"","; "&[price_text]&" if it runs")'
    unless_ruled = '"? "&' if setting.rulings else ""
    ruling = f"{unless_ruled}{quoted(RULING)}&{priced}"
    verdict = first(
        ('[misread]<>""', "[misread]"),
        ("[months_ahead]>0", quoted(HELD)),
        ('[doubt]<>""', "[doubt]"),
        ('[fault]<>""', f"{unless_ruled}[fault]"),
        ("[is_free]", quoted(FREE)),
        ("[lost^]>0", f'IF([needs_ruling],{ruling},"? above"&{priced})'),
        ("AND([build_price]>0,[allowance^]<=0)", unless_ruled + _refused("no-allowance")),
        ("AND([build_price]>0,[paid_now]=0)", f'{_refused("cannot-afford")}&" any PP"'),
        ("[short]", f'{_refused("cannot-afford")}&" "&[price_text]'),
        ("[needs_ruling]", ruling),
        *((f'[{clash}]<>""', f"{unless_ruled}[{clash}]") for clash in ("phase_clash", "busy", "full")),
        otherwise=f'{quoted(FINE)}&IF([build_price]>[paid_now],"; "&ROUND([build_price]-[paid_now],4)&" PP later","")',
    )
    yield Step("Check", verdict, '""')
    yield Step("runs", f"OR(LEFT([Check],{len(FINE)})={quoted(FINE)},[Check]={quoted(FREE)})")
    yield Step("in_doubt", 'AND(LEFT([Check],1)="?",N([months_ahead])=0)')
    yield running("lost", 0, "IF([in_doubt],1,[lost^])")


def _refused(code: str) -> str:
    return quoted(refusal(code))


def _misfit(column: str) -> str:
    return quoted(f"{REFUSED}: wrong {column} for it")


def _refused_if_sure(sure: str, code: str, doubt: str) -> str:
    return f'IF({sure},{_refused(code)},"? {doubt}")'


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
        ('[action]="?"', '"? Action"'),
        (f"CHOOSE([action],{complete})=0", "[action.needs]"),
        *((f'[{step}]="?"', f'"? {column}"') for column, step in _READ_BY.items()),
        (f'AND([for_text]<>"",NOT(AND({does("trade")},OR([is_free],ISNUMBER([wanted])))))', '"? For"'),
        (f"OR([typed]>{limits.TEXT_LENGTH},{longest}>{limits.NAME_LENGTH})", '"? A cell is too long"'),
        (f"{stray}>0", _misfit("Options")),
        ("AND([aoe]>0,[action.takes_area]=0)", _misfit("AoE")),
        ("AND([quantity]<>1,[action.takes_quantity]=0)", _misfit("Quantity")),
    )


def _doubt(power: Power) -> str:
    """What can be read, but depends on more than the formulas follow."""
    room = limits.CASTINGS - max(len(power.castings), len(power.log.releases))
    touched = "SUMPRODUCT(--EXACT([name_text:],[name_text]))>0"
    return first(
        (listed("played", '[action_text]&" "&[mage_text]'), '"? It may have run already"'),
        (f'AND([phase_text]<>"",{listed("settled", "[phase_text]")})', '"? That phase is over"'),
        ("[is_free]", '""'),
        (f"AND([mage.mixed]>0,OR([is_casting],{does('charge')}))", '"? Name one of the circle"'),
        (f'AND({does("charge")},OR([magic_text]<>"",[count]>[stored.count],{touched}))', _UNSURE_CHARGE),
        (f"AND({does(*SENDING)},NOT({listed('power', '[target_text]')}))", '"? Target"'),
        (f'AND({does(*SENDING)},[name_text]&[unit_text]<>"")', '"? More than an Amount is sent"'),
        (f"SUM([count:])+[count]>{room}", '"? Too many castings"'),
    )


def _fault(setting: Setting) -> str:
    """The refusals that no order above can change."""
    lacks = f"OR({','.join(f'[used{n}]>[mage.skill{n}]' for n in range(len(setting.rules.categories)))})"
    too_wide = ("AND([aoe]>[mage.rank],[mage.mixed]=0)", _refused("aoe-over-rank"))
    spell = first(
        ("[count]<>[quantity]", _misfit("Quantity")),
        too_wide,
        (lacks, _refused("lacks-magic")),
        (f'AND({does("charge")},[phase_text]<>"")', _misfit("Phase")),
        (f"AND({does('charge')},[aoe]<=[stored.class])", _misfit("AoE")),
        ("[stored.rank]>[mage.rank]", _refused("rank-too-low")),
    )
    enchantment = first(
        (f'OR(AND([is_stored],{option("dormant")}),AND([unit_text]<>"",{option("jamming")}))', _misfit("Options")),
        ("[ml.level]>[highest]", _refused("ml-too-high")),
        ("[unit.enchantable]=0", _refused("unit-not-enchantable")),
        (lacks, _refused("lacks-magic")),
        ("MAX([ml.rank],[unit.rank_to_enchant])>[mage.rank]", _refused("rank-too-low")),
        ("[ml.level]<[unit.advancement]", _refused("ml-below-advancement")),
    )
    summoning = first(
        (f'[unit.kind]<>"{Kind.SUMMONED}"', _misfit("Unit")),
        (f"OR({lacks},AND({option('bargain')},[mage.can_bargain]=0))", _refused("lacks-magic")),
        ("[unit.rank_to_summon]>[mage.rank]", _refused("rank-too-low")),
        ("[unit.advancement]>[level]", _refused("being-too-advanced")),
        ("[quantity]>1", _refused("over-one-batch")),
    )
    only_in_m1 = '""' if month_of(setting.turn) == 1 else _refused("not-month-one")
    return first(
        (f"OR([is_spell],{does('charge')})", spell),
        (does("enchant"), enchantment),
        (does("summon"), summoning),
        (does("use"), first(too_wide)),
        (does("artifice"), '[unit.artifice_fault]&""'),
        (does("allot"), f"IF(ROUND([amount]-[allotted],9)>0,{_misfit('Amount')},{only_in_m1})"),
        (f'AND({does("build")},OR([unit.kind]="{Kind.ARTIFICED}",[unit.kind]="{Kind.SUMMONED}"))', _misfit("Unit")),
        (f"AND({does(*SENDING)},NOT([is_free]),[quantity]<>1)", _misfit("Quantity")),
    )


def _needs_ruling() -> str:
    far = f"AND([is_released],[distance]>IF({option('detection')},[mage.detection],[mage.reach]))"
    on_beings = f'AND(NOT([is_stored]),[unit.kind]="{Kind.SUMMONED}",[unit.batches]=0)'
    return f'OR({far},{option("bargain")},AND({does("enchant")},OR([unit_text]="",{on_beings})))'


def _calendar(rules: HouseRules) -> Iterator[Step]:
    """Work can start while a mage has a week left. For uneven work, a circle's weeks are only a lower bound."""
    month = WEEKS_PER_MONTH
    yield Step("circle", "[mage.circle]")
    yield Step("stint", f"IF([is_casting],MIN({month},[weeks]),0)" if rules.one_preparation_at_a_time else "0")
    yield Step("booked", "IF([runs],[count]*[stint],0)")
    yield Step("weeks_gone", f"SUMPRODUCT({_SHARES_A_MAGE},[booked:])")
    even = f"OR([stint]=1,AND([stint]={month},[mage.free_weeks]={month}*[mage.idle]))"
    alike = f"SUMPRODUCT({_SHARES_A_MAGE}*([stint:]<>[stint]),[booked:])=0"
    counted = f"IF([mage.size]=1,SUMIF([mage:],[circle],[booked:])=0,AND({even},{alike}))"
    yield Step("weeks_known", f"AND({did('dispel')}=0,{counted})")
    late = "AND([stint]>0,[mage.free_weeks]-[weeks_gone]<=([count]-1)*[stint])"
    yield Step("busy", first((late, _refused_if_sure("[weeks_known]", "mage-busy", "The mage may be busy"))))


def _phases(rules: HouseRules) -> Iterator[Step]:
    """A stored or dormant casting that is let loose may be major, so it leaves a doubt and never a refusal."""
    area = "[aoe]" if rules.free_aoe_is_major else "[paid_classes]"
    major = f"OR(NOT([is_spell]),{option('doomsday')},[level.high_magic]>0,{area}>0)"
    yield Step("major", f'IF(AND([is_released],[phase_text]<>""),{major},FALSE)')
    loosed = f'IF(AND({does("use")},[target_text]=""),[count],[mage.size]+{limits.CIRCLE}*({does("activate")}))'
    yield Step("majors", f"IF([runs],IF([major],[count],IF({does('use', 'activate')},{loosed},0)),0)")
    involved = f'SIGN({_SHARES_A_MAGE}+([action_text:]="activate"))'
    yield Step("majors_gone", f"SUMPRODUCT({involved}*EXACT([phase_text:],[phase_text]),[majors:])")
    sure = f"OR([count]>[mage.size],{did('use', 'activate')}+COUNTIF([mage:],[circle])=0)"
    in_time = "IF([mage.size]=1,[mage.free_weeks]-[weeks_gone]>[stint],[mage.idle]-[weeks_gone]-[majors_gone]>=[count])"
    clash = first(
        ("NOT([major])", '""'),
        (f"[weeks]>={WEEKS_PER_MONTH}", _refused("not-ready")),
        (
            "[majors_gone]+[count]>[mage.size]",
            _refused_if_sure(sure, "one-major-per-phase", "One major casting a phase"),
        ),
        (f"OR([stint]=0,{in_time})", '""'),
        otherwise=_refused_if_sure("AND([mage.size]=1,[weeks_known])", "not-ready", "It may not be ready"),
    )
    yield Step("phase_clash", clash)


def _batches(power: Power) -> Iterator[Step]:
    """The least enchanted are chosen first, so it is enough to count the bare batches and the room on all of them."""
    yield Step("lays", f"AND({does('enchant')},NOT([is_stored]))")
    yield Step("stores", f"IF(AND({does('enchant')},[is_stored]),1,0)")
    yield Step("bare", "[unit.bare]-SUMIF([unit:],[unit],[covered:])")
    yield Step("covered", "IF([runs],IF([lays],MIN([count],[bare]),0),0)")
    yield Step("carried", "SUMIF([unit:],[unit],[laid:])")
    yield Step("laid", "IF([runs],IF([lays],[count]*[capabilities],0),0)")
    held = sum(c.form is Form.ENCHANTMENT and c.state is State.STORED for c in power.castings.values())
    a_spell = f"AND({listed('stored', '[name_text]')},SUMPRODUCT(--EXACT([name_text:],[name_text]),[stores:])=0)"
    yield Step("may_lay", f"IF({does('use')},IF({a_spell},0,{held}+SUM([stores:])),0)")
    parted = "+".join(f'COUNTIFS([action_text:],"{action}",[unit:],[unit])' for action in ("disband", "trade"))
    disturbed = f"SUM([may_lay:])+{parted}>0"
    fitting = f"IF([capabilities]={MOST_PER_BATCH},[bare],[unit.room]-[carried]-[bare])"
    doubt = "The batches may be full"
    full = first(
        ("NOT([lays])", '""'),
        (f"[capabilities]>{MOST_PER_BATCH}", _refused("enchantment-limit")),
        (f"OR({disturbed},IF([named]>0,OR([carried]>0,[last_batch]>[unit.bare_up_to]),FALSE))", f'"? {doubt}"'),
        (f"[count]>{fitting}", _refused_if_sure(f"{did('dispel', 'build')}=0", "enchantment-limit", doubt)),
    )
    yield Step("full", full)
