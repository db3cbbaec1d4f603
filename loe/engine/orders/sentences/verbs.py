"""The actions that a word of a sentence can mean."""

from collections.abc import Collection
from typing import NamedTuple

from loe.engine.orders.actions import ACTIONS, action_named
from loe.engine.orders.order import COLUMNS

_ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ing", ""), ("ing", "e"), ("ling", ""))


class Verb(NamedTuple):
    action: str
    only_with: str = ""
    """The column that the sentence must give, if the word has other meanings."""

    def fits(self, columns: Collection[str]) -> bool:
        """A word with other meanings has this one only if the action has a use for all that the sentence gives."""
        if not self.only_with:
            return True
        taken = ACTIONS[self.action].columns
        return self.only_with in columns and all(name in taken or COLUMNS[name].any_action for name in columns)


def _shared_verbs() -> dict[str, tuple[Verb, ...]]:
    found: dict[str, tuple[Verb, ...]] = {}
    for action in ACTIONS.values():
        for word, column in action.shared_verbs.items():
            found[word] = (*found.get(word, ()), Verb(action.name, only_with=column))
    return found


_SHARED = _shared_verbs()


def verbs_for(word: str) -> tuple[Verb, ...]:
    """`prepare`, `prepares` or `preparing`. The past tense is story, and no order."""
    word = word.lower()
    stems = (word.removesuffix(ending) + dropped for ending, dropped in _ENDINGS if word.endswith(ending))
    for stem in stems:
        if action := action_named(stem):
            return (Verb(action.name),)
        if stem in _SHARED:
            return _SHARED[stem]
    return ()
