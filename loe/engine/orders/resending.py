"""What a second file or post for the month does to those before it.

A whole file replaces them all. A post replaces the earlier posts. What is added replaces nothing, but for a battle file
for the same phases. An order that is sent again runs once.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.actions import summarise
from loe.engine.orders.identity import OrderMatcher, pair_off
from loe.rules.problems import Problem
from loe.rules.remedies import WayOut
from loe.rules.rows import Row
from loe.rules.text import name_key, plural

_MOST_NAMED = 10


class Resending:
    """Each method gives the submission that comes of one more file, and leaves its warnings in `warnings`."""

    def __init__(self, power: Power, situation: Situation, before: Submission, file: str) -> None:
        self.warnings: list[Problem] = []
        self._power = power
        self._situation = situation
        self._before = before
        self._file = file

    def with_whole_file(self, new: Submission) -> Submission:
        if self._power.log.opened or self._before.battles or self._before.post:
            self._warn_of_dropped(new)
            self._warn_of_played(new)
        return new

    def with_post(self, post: OrderFile) -> Submission:
        kept = without_posts(self._before)
        after = replace(kept, post=self._beside(post, kept))
        if kept != self._before:
            self._warn_of_dropped(replace(after, post=replace(post, cancels=())))
            self._warn_of_revived(after, post)
        self._warn_of_played(after)
        return after

    def with_added(self, new: Submission) -> Submission:
        sent = new.post or new.orders
        assert sent
        if any(earlier.digest == sent.digest for earlier in self._before.battles):
            return self._before
        others = tuple(earlier for earlier in self._before.battles if not _supersedes(sent, earlier))
        if others != self._before.battles:
            self._warn("replaced", "it replaces the earlier battle file for the same phases")
        kept = _with_other_sheets(replace(self._before, battles=others), new)
        added = self._beside(sent, kept)
        if added.repeats and not sent.is_post:
            self._warn_of_left_out(added, kept)
        after = replace(kept, battles=(*others, added))
        if cancelled := self._meanings(after).lacking(added.rows, after.rows(self._power)):
            self._warn("replaced", f"{_named(cancelled, 'that a post cancelled')} will not run; post it anew")
        return after

    def _meanings(self, submission: Submission) -> OrderMatcher:
        return OrderMatcher(submission.with_spellbook(self._power), self._situation)

    def _beside(self, sent: OrderFile, kept: Submission) -> OrderFile:
        """The file, with a name of its own and a note of which of its rows repeat an order that is kept."""
        meanings = self._meanings(kept)
        cancelling = replace(sent, rows=())
        earlier = replace(kept, battles=(*kept.battles, cancelling)).worded(self._power)
        pairs = pair_off(meanings.of_all(sent.rows), meanings.of_all(order.row for order in earlier))
        if pairs:
            self._warn(
                "already-ordered", f"{_named([sent.rows[i] for i in pairs], 'given already')} will not run twice"
            )
        name = _unused_name(sent.name, [other.name for other in kept.files])
        return replace(
            sent,
            name=name,
            rows=tuple(replace(row, file=name) for row in sent.rows),
            repeats={index: earlier[twin].wording for index, twin in pairs.items()},
        )

    def _warn_of_dropped(self, after: Submission) -> None:
        standing = [*after.rows(self._power), *self._played()]
        if dropped := self._meanings(after).lacking(self._before.rows(self._power), standing):
            self._warn("replaced", f"this drops {_named(dropped, 'sent earlier')}", WayOut.ADD_TO_ORDERS)

    def _warn_of_revived(self, after: Submission, post: OrderFile) -> None:
        others = [*self._before.rows(self._power), *post.rows, *self._played()]
        if revived := self._meanings(after).lacking(after.rows(self._power), others):
            message = f"this brings back {_named(revived, 'that your earlier post cancelled')}; post the cancel again"
            self._warn("replaced", message)

    def _warn_of_played(self, after: Submission) -> None:
        if missing := self._meanings(after).lacking(self._played(), [*after.rows(self._power), *self._power.deferred]):
            message = f"it cannot take back {_named(missing, 'played already')}; an edited copy runs as a new order"
            self._warn("already-played", message)

    def _warn_of_left_out(self, added: OrderFile, kept: Submission) -> None:
        if left_out := self._meanings(kept).lacking(kept.rows(self._power), added.rows):
            message = f"adding keeps {_named(left_out, 'that this file leaves out or changes')}"
            self._warn("still-ordered", message, WayOut.REPLACE_ORDERS)

    def _played(self) -> list[Row]:
        return [result.row for result in self._power.log.results]

    def _warn(self, code: str, message: str, remedy: WayOut | None = None) -> None:
        self.warnings.append(Problem(code, message, file=self._file, remedy=remedy))


def without_posts(submission: Submission) -> Submission:
    """What a new post keeps."""
    return replace(submission, post=None, battles=tuple(sent for sent in submission.battles if not sent.is_post))


def _supersedes(new: OrderFile, earlier: OrderFile) -> bool:
    return not new.is_post and not earlier.is_post and bool(new.phases) and new.phases == earlier.phases


def _with_other_sheets(before: Submission, new: Submission) -> Submission:
    spells = {name_key(spell.name): spell for spell in (*(before.spellbook or ()), *(new.spellbook or ()))}
    proposals = {change.text: change for change in (*before.proposals, *new.proposals)}
    return replace(
        before,
        spellbook=before.spellbook if new.spellbook is None else tuple(spells.values()),
        proposals=tuple(proposals.values()),
        confirms=before.confirms or new.confirms,
        claims=new.claims or before.claims,
    )


def _unused_name(name: str, taken: Sequence[str]) -> str:
    """Players often send each file under the same name, and a row must be traceable to one of them."""
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _named(rows: Sequence[Row], how: str) -> str:
    return f"{plural(len(rows), 'order')} {how} ({'; '.join(summarise(row.cells) for row in rows[:_MOST_NAMED])})"
