"""Checks a workbook's dice with nothing but that workbook and the one that asked for the orders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from loe.engine.model.records import Release
from loe.modules.dice import commitment, derive
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem
from loe.rules.remedies import WayOut
from loe.rules.rows import Row
from loe.rules.text import join_with_and, name_key, plural
from loe.workbooks.layout import DICE
from loe.workbooks.read.proofs import Die, SealedSecret, show_dice

_ASK = "ask the moderator for the workbook as loe wrote it"


def check_seals(seals: Sequence[SealedSecret]) -> Iterator[Problem]:
    """Check that each revealed secret is the one that was committed to."""
    for seal in seals:
        if seal.secret and commitment(seal.secret) != seal.commitment:
            message = f"this secret's SHA-256 is not the Commitment beside it, so one of them was changed; {_ASK}"
            yield seal.row.problem("broken-seal", message, "Secret")


def check_dice(dice: Sequence[Die], seals: Sequence[SealedSecret]) -> Iterator[Problem]:
    """Check that each die follows from a sealed secret, and that none is missing before it."""
    last = _last_month_run(seals)
    sealed = {seal.commitment for seal in seals if seal.turn == last}
    drawn = {(die.label, die.position) for die in dice}
    for index, die in enumerate(dice):
        if commitment(die.secret) not in sealed:
            message = f"the Seals sheet has no commitment to this secret for the month that was run; {_ASK}"
            yield die.row.problem("unsealed-secret", message, "Secret")
        elif _face(die, die.label) != die.face:
            neighbours = dice[max(0, index - 1) : index + 2]
            yield _wrong_face(die, [other for other in neighbours if (other.label, die.position) not in drawn])
        elif die.position > 1 and (die.label, die.position - 1) not in drawn:
            message = f"no die {die.position - 1} has this label, so a row was deleted or a label changed; {_ASK}"
            yield die.row.problem("wrong-die", message, "Label")


def _last_month_run(seals: Sequence[SealedSecret]) -> int | None:
    return max((seal.turn for seal in seals if seal.secret), default=None)


def _face(die: Die, label: str) -> int:
    """Derive a die's face again.

    An order's label was folded after its month, and reading a cell composes the accents that folding split, so it is
    folded once more. Other labels, such as an opposed effect's, were never folded.
    """
    month, _, fields = label.partition("; ")
    if fields.startswith("action="):
        label = f"{month}; {name_key(fields)}"
    return derive(die.secret, label, die.purpose, die.position, die.sides)


def _wrong_face(die: Die, neighbours: Iterable[Die]) -> Problem:
    """Say which cell of a wrong die was changed. Its label may have been that of one of its `neighbours`."""
    for other in neighbours:
        if _face(die, other.label) == die.face:
            message = f"this die follows from the label in row {other.row.number}, so its own was changed; {_ASK}"
            return die.row.problem("wrong-die", message, "Label")
    label = die.row.problem("", "", "Label").cell
    changed = f"the face, the label in {label} or another of its cells was changed"
    message = f"this row gives {_face(die, die.label)}, not {die.face}, so {changed}; {_ASK}"
    return die.row.problem("wrong-die", message, "Face")


def check_complete(dice: Sequence[Die], reported: Iterable[tuple[str, Row]]) -> Iterator[Problem]:
    """Check that each casting's dice on the Results sheet are all those of one label on the Dice sheet."""
    by_label = defaultdict[str, list[Die]](list)
    for die in sorted(dice, key=lambda die: die.position):
        by_label[die.label].append(die)
    listed = Counter(" ".join(show_dice(own)) for own in by_label.values())
    for text, row in reported:
        listed[text] -= 1
        if listed[text] < 0:
            message = f"the Dice sheet lacks these dice, so its rows were deleted or this cell was changed; {_ASK}"
            yield row.problem("missing-dice", message, "Working")


def check_counts(dice: Sequence[Die], rolled: Mapping[str, int], file: str) -> Iterator[Problem]:
    """Check the number of dice for each label against `rolled`, the hidden sheet's count."""
    listed = Counter(name_key(die.label) for die in dice)
    for label, count in rolled.items():
        if listed[name_key(label)] < count:
            lacking = plural(count - listed[name_key(label)], "row")
            message = f"it lacks {lacking} for the label '{label}', so dice were deleted; {_ASK}"
            yield Problem("missing-dice", message, file=file, sheet=DICE.name)


def check_ordered(dice: Sequence[Die], releases: Iterable[Release], file: str) -> Iterator[Problem]:
    """Warn of each release in that file's orders that could not be resolved without dice, and has none."""
    listed = {name_key(die.label) for die in dice}
    for release in releases:
        needs_dice = len(release.odds) > 1 and not release.odds_are_estimates
        if needs_dice and name_key(release.casting.label) not in listed:
            message = (
                f"its orders call for dice with the label '{release.casting.label}', and there are none; unless you "
                "changed that order or the Results sheet says why it did not run, ask the moderator"
            )
            yield Problem("unrolled-order", message, file=file)


def check_promise(
    dice: Sequence[Die], seals: Sequence[SealedSecret], earlier: Sequence[tuple[str, Sequence[SealedSecret]]]
) -> list[Problem]:
    """Check that the `earlier` files, each with its seals, committed to the secrets of the last month run."""
    turn = _last_month_run(seals)
    if turn is None:
        return []
    wrong = [problem for file, its_seals in earlier for problem in _check_month(file, its_seals, turn)]
    if wrong:
        return wrong
    promised = {seal.commitment for _, its_seals in earlier for seal in its_seals if seal.turn == turn}
    revealed = [seal for seal in seals if seal.turn == turn and seal.secret]
    unvouched = {n: seal for n, seal in enumerate(revealed, 1) if commitment(seal.secret) not in promised}
    files = join_with_and(dict.fromkeys(file for file, _ in earlier))
    uses = Counter(die.secret for die in dice)
    if len(unvouched) == len(revealed):
        message = (
            f"{files} committed to another secret for {show_turn(turn)}; if the workbooks are of one power and one "
            "campaign, ask the moderator why"
        )
        return [seal.row.problem("unvouched-secret", message, "Secret") for seal in revealed]
    problems = []
    for number, seal in unvouched.items():
        if uses[seal.secret]:
            cause = f"secret {number} of {len(revealed)} gave {uses[seal.secret]} of these dice and is not promised in"
            message = f"{cause} {files}; the month was undone"
            problems.append(seal.row.problem("unvouched-secret", message, "Secret", WayOut.GIVE_EACH_WORKBOOK))
    return problems


def _check_month(file: str, seals: Sequence[SealedSecret], turn: int) -> Iterator[Problem]:
    asked = max((seal.turn for seal in seals), default=None)
    if asked != turn:
        asks = "has no seals" if asked is None else f"asked for the orders of {show_turn(asked)}"
        message = f"this workbook {asks}, and these dice are from {show_turn(turn)}; use the one that asked for those"
        yield Problem("wrong-turn", message, file=file)
