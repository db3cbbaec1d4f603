"""Every order that a player can give. A new action is one new file and its place in this list."""

from loe.turn.actions.artifice import ALLOT, ARTIFICE
from loe.turn.actions.counter import COUNTER
from loe.turn.actions.enchant import ENCHANT
from loe.turn.actions.ordinary import BUILD, DISBAND, SPEND
from loe.turn.actions.sending import GIVE, TRADE
from loe.turn.actions.spells import CAST, PREPARE
from loe.turn.actions.stored import ACTIVATE, CHARGE, DISPEL, USE
from loe.turn.actions.summon import SUMMON

ACTIONS = {
    action.name: action
    for action in (
        *(CAST, PREPARE, ENCHANT, SUMMON),
        *(USE, CHARGE, ACTIVATE, DISPEL, COUNTER),
        *(ALLOT, ARTIFICE),
        *(GIVE, TRADE, SPEND, BUILD, DISBAND),
    )
}
