"""What a second file for the month does to the first: it replaces it, or in a battle is added to it."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from loe.engine.model.power import Power
from loe.engine.model.submission import Sent, Submission, rows_beyond
from loe.engine.orders.order import describe
from loe.rules.problems import Problem
from loe.rules.rows import Row
from loe.rules.text import fold, plural

_MOST_NAMED = 10


def replaced(
    owner: Power, before: Submission, new: Submission, held: Collection[str]
) -> tuple[Submission, list[Problem]]:
    """Battle files stay, but for those whose rows were `held` by the new file when loe wrote it, named by digest."""
    assert new.orders
    after = replace(new, battles=tuple(sent for sent in before.battles if sent.digest not in held))
    warnings, played = [], [result.row for result in owner.log.results]
    if owner.log.opened or before.battles:
        if gone := rows_beyond(before.rows(owner), [*after.rows(owner), *played]):
            message = f"this drops {_named(gone, 'sent earlier')}; to keep what was sent, use submit --add"
            warnings.append(Problem("replaced", message, file=new.orders.name))
        if standing := rows_beyond(played, [*after.rows(owner), *owner.deferred]):
            message = f"it cannot take back {_named(standing, 'played already')}; an edited copy runs as a new order"
            warnings.append(Problem("already-played", message, file=new.orders.name))
    return after, warnings


def added(owner: Power, before: Submission, new: Submission) -> tuple[Submission, list[Problem]]:
    """Nothing is dropped, but for an earlier battle file for just the same phases."""
    battle = new.orders
    assert battle
    if any(sent.digest == battle.digest for sent in before.battles):
        return before, []
    warnings = []
    others = tuple(sent for sent in before.battles if not sent.phases or sent.phases != battle.phases)
    if others != before.battles:
        warnings.append(Problem("replaced", "it replaces the earlier battle file for the same phases"))
    kept = _with_other_sheets(replace(before, battles=others), new)
    earlier = kept.rows(owner)
    if repeated := len(battle.rows) - len(rows_beyond(battle.rows, earlier)):
        message = f"{plural(repeated, 'row')} that had been submitted word for word will not run twice"
        warnings.append(Problem("already-ordered", message))
        if left_out := rows_beyond(earlier, battle.rows):
            message = (
                f"adding keeps {_named(left_out, 'that this file leaves out or changes')}; "
                "if the file is the whole month's orders, submit it without --add"
            )
            warnings.append(Problem("still-ordered", message))
    apart = _told_apart(battle, [sent.name for sent in (kept.orders, *others) if sent])
    return replace(kept, battles=(*others, apart)), [replace(warning, file=battle.name) for warning in warnings]


def _with_other_sheets(before: Submission, new: Submission) -> Submission:
    spells = {fold(spell.name): spell for spell in (*(before.spellbook or ()), *(new.spellbook or ()))}
    return replace(
        before,
        spellbook=before.spellbook if new.spellbook is None else tuple(spells.values()),
        proposals=tuple({change.text: change for change in (*before.proposals, *new.proposals)}.values()),
        confirms=before.confirms or new.confirms,
        claims=new.claims or before.claims,
    )


def _told_apart(sent: Sent, taken: Sequence[str]) -> Sent:
    """Players often send each file under the same name, and a row must be traceable to one of them."""
    names = (sent.name, *(f"{sent.name} ({n + 2})" for n in range(len(taken))))
    name = next(name for name in names if name not in taken)
    return replace(sent, name=name, rows=tuple(replace(row, file=name) for row in sent.rows))


def _named(rows: Sequence[Row], how: str) -> str:
    return f"{plural(len(rows), 'order')} {how} ({'; '.join(describe(row.cells) for row in rows[:_MOST_NAMED])})"
