"""The steps that set an order against those above it: for a mage's weeks, for a phase, and for room on a batch."""

from collections.abc import Iterator

from loe.engine.model.holdings import Form, State
from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.calendar import WEEKS_PER_MONTH
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.house import HouseRules
from loe.workbooks.estimates.steps import Step, did, does, first, listed, option
from loe.workbooks.estimates.verdicts import refused

_SHARES_A_MAGE = "SIGN(([mage:]=[mage])+([mage:]=[circle])+([circle:]=[mage]))"
"""For each order above, whether it may have used one of this order's mages."""


def _refused_if_sure(sure: str, code: str, doubt: str) -> str:
    return f'IF({sure},{refused(code)},"? {doubt}")'


def calendar(rules: HouseRules) -> Iterator[Step]:
    """Work can start while a mage has a week left. For uneven work, a circle's weeks are only a lower bound."""
    month = WEEKS_PER_MONTH
    yield Step("circle", "[mage.circle]")
    yield Step("stint", f"IF([is_casting],MIN({month},[weeks]),0)" if rules.one_preparation_at_a_time else "0")
    yield Step("booked", "IF([runs],[count]*[stint],0)")
    yield Step("weeks_gone", f"SUMPRODUCT({_SHARES_A_MAGE},[booked:])")
    even = f"OR([stint]=1,AND([stint]={month},[mage.free_weeks]={month}*[mage.idle]))"
    alike = f"SUMPRODUCT({_SHARES_A_MAGE}*([stint:]<>[stint]),[booked:])=0"
    counted = f"IF([mage.size]=1,SUMIF([mage:],[circle],[booked:])=0,AND({even},{alike}))"
    in_hand = f"OR([namesakes]>0,NOT({listed('finished', '[name_text]')}))"
    yield Step("frees", f'IF(AND({does("dispel")},[played]=""),IF({in_hand},1,0),0)')
    yield Step("weeks_known", f"AND(SUM([frees:])=0,{counted})")
    late = "AND([stint]>0,[mage.free_weeks]-[weeks_gone]<=([count]-1)*[stint])"
    yield Step("busy", first((late, _refused_if_sure("[weeks_known]", "mage-busy", "The mage may be busy"))))
    fits = "IF([mage.size]=1,[mage.free_weeks]-[weeks_gone]>[count]*[stint],[mage.idle]-[weeks_gone]>=[count])"
    ready = f"[weeks]<{month},OR([stint]=0,{fits})"
    plain = f"[is_spell],[is_stored],[mage.mixed_aoe]=0,NOT({option('doomsday')})"
    yield Step("chargeable", f"IF([runs],IF(AND({plain},{ready}),ROW(),0),0)")


def phases(rules: HouseRules) -> Iterator[Step]:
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
        (f"[weeks]>={WEEKS_PER_MONTH}", refused("not-ready")),
        (
            "[majors_gone]+[count]>[mage.size]",
            _refused_if_sure(sure, "one-major-per-phase", "One major casting a phase"),
        ),
        (listed("begun", "[phase_text]"), '"? One major casting a phase"'),
        (f"OR([stint]=0,{in_time})", '""'),
        otherwise=_refused_if_sure("AND([mage.size]=1,[weeks_known])", "not-ready", "It may not be ready"),
    )
    yield Step("phase_clash", clash)


def batches(power: Power) -> Iterator[Step]:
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
        (f"[capabilities]>{MOST_PER_BATCH}", refused("enchantment-limit")),
        (f"OR({disturbed},IF([named]>0,OR([carried]>0,[last_batch]>[unit.bare_up_to]),FALSE))", f'"? {doubt}"'),
        (f"[count]>{fitting}", _refused_if_sure(f"{did('dispel', 'build')}=0", "enchantment-limit", doubt)),
    )
    yield Step("full", full)
