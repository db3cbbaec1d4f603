"""Every order that a player can give. A new action needs only its definition and its place in this list."""

from collections.abc import Mapping

from loe.engine.orders.action import Action
from loe.engine.orders.actions.build import ALLOT, ARTIFICE, BUILD, DISBAND
from loe.engine.orders.actions.buy import BUY
from loe.engine.orders.actions.cast import CAST, PREPARE, SUMMON
from loe.engine.orders.actions.counter import COUNTER
from loe.engine.orders.actions.enchant import ENCHANT
from loe.engine.orders.actions.give import GIVE, SPEND, TRADE
from loe.engine.orders.actions.move import MOVE
from loe.engine.orders.actions.use import ACTIVATE, CHARGE, DISPEL, USE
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
