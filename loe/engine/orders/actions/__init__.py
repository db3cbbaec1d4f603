"""Every order that a player can give. A new action is one new file and its place in this list."""

from collections.abc import Mapping

from loe.engine.orders.action import Action
from loe.engine.orders.actions.activate import ACTIVATE
from loe.engine.orders.actions.allot import ALLOT
from loe.engine.orders.actions.artifice import ARTIFICE
from loe.engine.orders.actions.build import BUILD
from loe.engine.orders.actions.buy import BUY
from loe.engine.orders.actions.cast import CAST, PREPARE
from loe.engine.orders.actions.charge import CHARGE
from loe.engine.orders.actions.counter import COUNTER
from loe.engine.orders.actions.disband import DISBAND
from loe.engine.orders.actions.dispel import DISPEL
from loe.engine.orders.actions.enchant import ENCHANT
from loe.engine.orders.actions.give import GIVE
from loe.engine.orders.actions.move import MOVE
from loe.engine.orders.actions.spend import SPEND
from loe.engine.orders.actions.summon import SUMMON
from loe.engine.orders.actions.trade import TRADE
from loe.engine.orders.actions.use import USE
from loe.engine.orders.order import describe
from loe.rules.problems import Unreadable
from loe.rules.text import plain_key, unknown

_REGISTERED = (
    CAST,
    PREPARE,
    ENCHANT,
    SUMMON,
    USE,
    CHARGE,
    ACTIVATE,
    DISPEL,
    COUNTER,
    ALLOT,
    ARTIFICE,
    GIVE,
    TRADE,
    SPEND,
    BUILD,
    BUY,
    DISBAND,
    MOVE,
)

ACTIONS = {action.name: action for action in _REGISTERED}
_BY_SPELLING = {word: action for action in _REGISTERED for word in (action.name, *action.aliases)}


def action_named(word: str) -> Action | None:
    """Return the action with that name or alias, if there is one."""
    return _BY_SPELLING.get(plain_key(word))


def find_action(word: str) -> Action:
    """Return the action with that name or alias, or raise Unreadable with a suggestion."""
    if action := action_named(word):
        return action
    raise Unreadable(unknown("action", word, ACTIONS))


def summarise(cells: Mapping[str, str]) -> str:
    """Return the order's summary, in its action's own phrases."""
    action = action_named(cells.get("Action", ""))
    return describe(cells, action.phrases if action else {})
