"""The actions that the words of a sentence can mean."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.sentences.words import Words, stem, word_set
from loe.engine.orders.speech import listed
from loe.rules.text import plain_key

_PAST = {
    "build": "built", "buy": "bought", "give": "gave given", "go": "went gone", "lay": "laid", "lend": "lent",
    "make": "made", "pay": "paid", "ride": "rode", "fly": "flew", "sell": "sold", "send": "sent", "spend": "spent",
    "take": "took taken", "throw": "threw thrown", "weave": "wove woven", "leave": "left", "bring": "brought",
    "break": "broke broken", "wake": "woke woken", "stand": "stood", "draw": "drew drawn", "get": "got",
}  # fmt: skip
_PASSIVE = word_set("is are be being get gets")


class Fit(IntEnum):
    """How well a verb says its action. The values are costs, on the scale of `phrases.Cost`."""

    OWN = 0
    EVERYDAY = 1
    LOOSE = 4
    NONE = 5
    PAST = 6


class Verb(NamedTuple):
    """One meaning of some words of a line."""

    action: str
    fit: Fit
    start: int
    end: int


class Verbs:
    """Every action's verbs in every form, and those that a campaign adds."""

    def __init__(self, added: tuple[tuple[str, Sequence[str]], ...]) -> None:
        self._forms: dict[str, list[tuple[str, Fit, bool, tuple[str, ...]]]] = {}
        for action in ACTIONS.values():
            self._add(action.name, Fit.OWN, (action.name, *action.aliases))
            self._add(action.name, Fit.EVERYDAY, listed(action.idiom.verbs))
            self._add(action.name, Fit.LOOSE, listed(action.idiom.loose_verbs))
        for name, verbs in added:
            self._add(name, Fit.EVERYDAY, verbs)

    def _add(self, action: str, fit: Fit, verbs: Sequence[str]) -> None:
        for first, *rest in filter(None, (Words(verb).keys for verb in verbs)):
            for form, is_past in _forms(first).items():
                self._forms.setdefault(form, []).append((action, fit, is_past, tuple(map(stem, rest))))

    def words(self, fit: Fit) -> set[str]:
        """Return the present forms of the verbs that fit at least so well."""
        return {
            form
            for form, meanings in self._forms.items()
            if any(its_fit <= fit and not is_past for _, its_fit, is_past, _ in meanings)
        }

    def __contains__(self, key: str) -> bool:
        return key in self._forms

    def found_in(self, words: Words) -> Iterator[Verb]:
        """Yield each meaning of each verb in the line. `is built` is an order, and `built` a tale."""
        for start, key in enumerate(words.keys):
            for action, fit, is_past, rest in self._forms.get(plain_key(words.quotation(start) or key), ()):
                end = start + 1 + len(rest)
                if tuple(map(stem, words.keys[start + 1 : end])) == rest:
                    is_tale = (
                        is_past
                        and _PASSIVE.isdisjoint(words.keys[max(start - 2, 0) : start])
                        and words.keys[0] != "have"
                    )
                    yield Verb(action, Fit.PAST if is_tale else fit, start, end)


def _forms(verb: str) -> dict[str, bool]:
    """Each form, and whether it is past. Some are no English, which does no harm."""
    roots = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    past = [*(f"{root}ed" for root in roots), *_PAST.get(verb, "").split()]
    present = [verb, f"{verb}s", f"{verb}es", f"{roots[-1]}es", *(f"{root}ing" for root in roots[:-1])]
    return dict.fromkeys(past, True) | dict.fromkeys(present, False)


def verbs_with(added: Mapping[str, Sequence[str]]) -> Verbs:
    """Return the verbs of a campaign that adds those, by action."""
    return _verbs(tuple((action, tuple(verbs)) for action, verbs in added.items() if action in ACTIONS))


_verbs = lru_cache(maxsize=8)(Verbs)


def names_an_action(line: str) -> bool:
    """Say whether any word of the line is an action's own name, in some present form."""
    return any(verb.fit is Fit.OWN for verb in verbs_with({}).found_in(Words(line)))
