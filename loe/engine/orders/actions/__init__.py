"""Every order that a player can give. A new action is one new file and its place in this list."""

from loe.engine.orders.actions.artifice import ALLOT, ARTIFICE
from loe.engine.orders.actions.counter import COUNTER
from loe.engine.orders.actions.enchant import ENCHANT
from loe.engine.orders.actions.ordinary import BUILD, DISBAND, SPEND
from loe.engine.orders.actions.sending import GIVE, TRADE
from loe.engine.orders.actions.spells import CAST, PREPARE
from loe.engine.orders.actions.stored import ACTIVATE, CHARGE, DISPEL, USE
from loe.engine.orders.actions.summon import SUMMON

ACTIONS = {
    action.name: action
    for action in (
        *(CAST, PREPARE, ENCHANT, SUMMON),
        *(USE, CHARGE, ACTIVATE, DISPEL, COUNTER),
        *(ALLOT, ARTIFICE),
        *(GIVE, TRADE, SPEND, BUILD, DISBAND),
    )
}
