"""What each mage risks where she is, for the Mages sheet."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from loe.engine.model.castings import counts_as_major
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.model.world import Place
from loe.modules.attached import describe_limits, odds
from loe.modules.dice import percent
from loe.modules.protocol import Scene
from loe.modules.risk import Risk
from loe.reports.data import PowerView
from loe.reports.wording import joined
from loe.rules.calendar import first_week
from loe.rules.magic import show_magic
from loe.rules.problems import Refused
from loe.rules.text import name_key

_MOST_OUTCOMES = 4


def risks_of(view: PowerView, mages: Iterable[Mage]) -> list[str]:
    """Describe each mage's risk, for the Mages sheet."""
    sustained = defaultdict[str, list[Casting]](list)
    for casting in view.power.castings.values():
        if casting.state is State.ACTIVE:
            sustained[casting.mage].append(casting)
    return [_risk(view, mage, sustained[mage.name]) for mage in mages]


def _risk(view: PowerView, mage: Mage, sustained: list[Casting]) -> str:
    """The figures of a mage's module, and the odds of her strongest spell with no area where she is now."""
    if not mage.module or mage.status != "active" or not mage.magic:
        return ""
    scene = _strongest_spell(view, mage, sustained)
    rules = view.situation.rules
    limits = describe_limits(mage.module, scene, mage.memory, rules)
    try:
        risk = Risk(mage.module.module, odds(mage.module, scene, mage.memory, rules))
    except Refused:
        return limits
    return joined(limits, f"{show_magic(scene.magic)} with no area: {_likeliest(risk)}.", separator="\n")


def _strongest_spell(view: PowerView, mage: Mage, sustained: list[Casting]) -> Scene:
    category = max(mage.magic, key=mage.magic.__getitem__)
    magic = {category: max(1, math.floor(mage.magic[category]))}
    return Scene(
        magic=magic,
        aoe=0,
        tier=mage.rank.value,
        major=counts_as_major(Casting(number=0, name="", form=Form.SPELL, magic=magic), view.situation.rules),
        week=first_week(view.situation.turn),
        weave=view.places.get(name_key(mage.place), Place(mage.place)).weave,
        enchantments=tuple(casting.level for casting in sustained if casting.form is Form.ENCHANTMENT),
        summonings=sum(casting.form is Form.SUMMONING for casting in sustained),
    )


def _likeliest(risk: Risk) -> str:
    chances = sorted(risk.in_words.items(), key=lambda outcome: -outcome[1])
    if len(chances) > _MOST_OUTCOMES:
        rest = sum((chance for _, chance in chances[_MOST_OUTCOMES - 1 :]), Fraction(0))
        chances[_MOST_OUTCOMES - 1 :] = [("other results", rest)]
    return ", ".join(f"{words} {percent(chance)}" for words, chance in chances)
