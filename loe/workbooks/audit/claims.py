"""A player's Claimed costs and own budget beside the ledger or the Statement: where they differ, and guesses at why."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, zip_longest
from typing import NamedTuple

from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.reports.data import PowerView
from loe.reports.statement import BalanceChange
from loe.rules.amounts import ETHER, ZERO, Account, Amounts, show_amounts, split_terms, total
from loe.rules.calendar import show_turn
from loe.rules.numbers import Mark, format_number, parse_decimal, parse_non_negative, round_up
from loe.rules.problems import Unreadable
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key
from loe.workbooks.audit.findings import Comparison, Difference, PairedLine, PowerHistory, amount_of, own_resource
from loe.workbooks.audit.statement import StatementSheet
from loe.workbooks.layout import CLAIMS
from loe.workbooks.read.own_budget import BALANCE, Claim, OwnBudget, OwnFigure
from loe.workbooks.read.proofs import read_claims
from loe.workbooks.read.spreadsheet import Spreadsheet

CLAIMED_COST = "Claimed cost"
_FREE = ("0", "nothing", "none", "free")
_MOST_COMBINED = 12
"""Entries among which sums of two to four are tried."""
_STEM = re.compile(r"\b(?!the\b|and\b|for\b)[^\W\d]{3,4}")
_SHOWN = 5
"""The most entries that one message cites."""


class _Period(NamedTuple):
    """The months from one claim to the next, with the balances at each end, as the player and the ledger have them.

    `carried` is how far out the claim before it was.
    """

    claim: Claim
    turns: range
    moves: list[BalanceChange]
    opening: PairedLine
    closing: PairedLine
    carried: Decimal

    @property
    def gap(self) -> Decimal:
        """How much too high the player's balance became within it."""
        return self.closing.excess - self.opening.excess


class _Guess(NamedTuple):
    """A mistake that would put a balance out by just the gap."""

    text: str
    moves: tuple[BalanceChange, ...] = ()


def claimed_cost(cells: Cells, power: Power) -> Amounts | None:
    """Read an order's Claimed cost. None if the cell is blank, or if it cannot be read, which is then noted."""

    def parse(text: str, mark: Mark) -> Amounts:
        terms = [] if name_key(text) in _FREE else split_terms(text)
        for figure, _ in terms:
            parse_non_negative(figure, mark)
        return total((own_resource(power, name), parse_decimal(figure, mark)) for figure, name in terms)

    return cells.number(CLAIMED_COST, parse, None)


def compare_costs(
    found: Comparison,
    power: Power,
    rows: Iterable[Row],
    results: Iterable[Result],
    turn: int,
    entries: Mapping[str, int] | None = None,
    *,
    run: bool = False,
) -> None:
    """Set each row's Claimed cost beside what that order cost, or will cost.

    `results` are the turn's if it has been `run`, else a check's. `entries` has each paid order's first entry.
    """
    by_words = defaultdict[object, deque[Result]](deque)
    for result in results:
        by_words[_words(result.row)].append(result)
    for row in rows:
        cells = Cells(row)
        alike = by_words[_words(row)]
        claimed = claimed_cost(cells, power)
        match = alike.popleft() if alike else None
        found.faults += [problem for problem in cells.problems if problem.column == CLAIMED_COST]
        if claimed is None:
            continue
        if match and match.status in (Status.SCHEDULED, Status.RULING):
            waits = "a later month" if match.is_held else "a ruling"
            found.skip(row, CLAIMED_COST, f"this order waits for {waits}, and has no cost yet")
            continue
        found.count(row)
        if not match or claimed != match.cost:
            number = entries.get(match.id, 0) if match and entries else 0
            truth = _truth(match, turn, number, run=run)
            problem = row.problem("cost-differs", f"{show_amounts(claimed)} claimed, but {truth}", CLAIMED_COST)
            cost = match.cost if match else {}
            found.differences.append(Difference(turn, (number,) if number else (), claimed, cost, problem))


def _words(row: Row) -> frozenset[tuple[str, str]]:
    """An order is known by what it says, so rows may have been moved and claims added since it was sent."""
    return frozenset(
        (column, name_key(text)) for column, text in row.cells.items() if column not in ("Note", CLAIMED_COST)
    )


def _truth(result: Result | None, turn: int, entry: int, *, run: bool) -> str:
    month = show_turn(turn)
    if not result:
        return f"no order in these words ran in {month}; audit the workbook that was sent for that month"
    if not result.accepted:
        why = "; ".join(problem.message for problem in result.problems) or result.outcome
        return f"this order {'was' if run else 'will be'} refused in {month}, which costs nothing ({why})"
    cost = f"this order {'cost' if run else 'will cost'} {show_amounts(result.cost)} in {month}"
    if entry:
        cost = f"{cost}, entry {entry}"
    return f"{cost} ({'; '.join(result.working)})" if result.working else cost


def _pair_lines(
    lines: Sequence[OwnFigure],
    moves: Sequence[BalanceChange],
    regular: Container[tuple[str, Decimal]],
    *,
    is_signed: bool,
) -> list[PairedLine]:
    """Give each entry to the line that it belongs to, or to a line of its own if there is none.

    A line first takes the entries that share words with its label, if they add up to its figure; else any that do.
    An entry that is left goes to a blank line if both are `regular` at its amount, or else by its words, if possible
    to a line that has none. Unless the month `is_signed`, a cost may be written above zero.
    """
    labels = {at: _stems(line.label) for at, line in enumerate(lines)}
    named = {move.number: _likeliest(move, labels) for move in moves}
    by_name = defaultdict[int | None, list[BalanceChange]](list)
    for move in moves:
        by_name[named[move.number]].append(move)

    def readings(at: int) -> list[Decimal]:
        return [lines[at].amount] if is_signed else [lines[at].amount, -lines[at].amount]

    given = {at: own for at, own in by_name.items() if at is not None and amount_of(own) in readings(at)}
    left = by_name[None] + [move for move in moves if named[move.number] not in (None, *given)]
    unmatched = {}
    sums = _sums(left)
    for at in sorted(
        (at for at, line in enumerate(lines) if line.amount and at not in given), key=by_name.__contains__
    ):
        if own := next((sums[amount] for amount in readings(at) if amount in sums), ()):
            given[at] = list(own)
            left = [move for move in left if move not in own]
            sums = _sums(left)
        else:
            unmatched[at] = labels[at]

    strays = []
    for move in left:
        size = abs(move.amount)
        blank = [at for at, line in enumerate(lines) if not line.amount and (line.label, size) in regular]
        usual = blank if (move.entry.memo, size) in regular else []
        homes = [*usual, _likeliest(move, unmatched), named[move.number], *(unmatched if len(unmatched) == 1 else ())]
        home = next((at for at in homes if at is not None), None)
        if home is None:
            strays.append(PairedLine(None, move.amount, (move,)))
        else:
            given.setdefault(home, []).append(move)
    paired = []
    for at, line in enumerate(lines):
        own = tuple(sorted(given.get(at, ()), key=lambda move: move.number))
        is_cost = not is_signed and amount_of(own) < 0 < line.amount
        paired.append(PairedLine(line._replace(amount=-line.amount) if is_cost else line, amount_of(own), own))
    return paired + strays


def _regulars(months: Sequence[tuple[Iterable[OwnFigure], Iterable[BalanceChange]]]) -> set[tuple[str, Decimal]]:
    """Return each label and each memo that has the same amount in most months, with that amount."""
    seen = Counter((line.label, abs(line.amount)) for lines, _ in months for line in lines)
    seen.update((move.entry.memo, abs(move.amount)) for _, moves in months for move in moves)
    return {key for key, count in seen.items() if 2 * count > len(months)}


def _likeliest(move: BalanceChange, labels: dict[int, set[str]]) -> int | None:
    """Return the position of the label that shares most words with the entry and its accounts, if any shares one."""
    accounts = (Account.SPELLS if p.account is Account.AREA else p.account for p in move.entry.postings)
    words = _stems(" ".join([move.entry.memo, *(account for account in accounts if account is not Account.HOLDINGS)]))
    shared = {at: len(words & label) for at, label in labels.items() if words & label}
    return max(shared, key=shared.__getitem__, default=None)


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(name_key(text)))


def _sums(moves: Sequence[BalanceChange]) -> dict[Decimal, tuple[BalanceChange, ...]]:
    """Return the fewest and earliest entries, all in or all out, that make each sum."""
    sums: dict[Decimal, tuple[BalanceChange, ...]] = {}
    for alike in ([move for move in moves if move.amount > 0], [move for move in moves if move.amount < 0]):
        some = (group for size in (2, 3, 4) for group in combinations(alike[:_MOST_COMBINED], size))
        for group in (*combinations(alike, 1), *some, tuple(alike)):
            sums.setdefault(amount_of(group), group)
    return sums


def compare_own_figures(
    book: Spreadsheet, view: PowerView, orders: Sequence[Row], results: Sequence[Result]
) -> Comparison:
    """Check a workbook's Claimed costs against the `results` of its `orders`, and its Claims against its Statement.

    Claims from before the Statement's first month are left to the moderator's audit.
    """
    power, turn = view.power, view.situation.turn
    found = Comparison(book.name)
    compare_costs(found, power, orders, results, turn)
    if claims := list(read_claims(book, turn, [])):
        sheet = StatementSheet(book, turn, view.prices)
        if sheet.faults(power):
            found.skip(
                claims[0].row, BALANCE, "the Statement sheet is missing or edited; the moderator can audit these"
            )
        else:
            compare_claims(
                found, sheet.history(power), [claim for claim in claims if claim.turn >= sheet.statement.since]
            )
    return found


def compare_own_budget(
    found: Comparison, book: Spreadsheet, history: PowerHistory, turn: int, titles: Iterable[str]
) -> None:
    """Compare the Claims sheet, and each of those sheets that holds a budget in the player's own layout.

    `turn` is the month that the file is for. A sheet that holds none is a fault only if nothing else could be compared.
    """
    others = [title for title in titles if title not in book.titles_of(CLAIMS.name)]
    budgets = [OwnBudget(book, title, history.power.balances, turn) for title in others]
    claims = [*read_claims(book, turn, found.faults), *(c for budget in budgets for c in budget.claims)]
    compare_claims(found, history, claims)
    for budget in budgets:
        found.warnings += budget.warnings
        (found.warnings if found.compared and not budget.claims else found.faults).extend(budget.faults)


def compare_claims(found: Comparison, history: PowerHistory, claims: Iterable[Claim]) -> None:
    """Name each difference in the month in which it appears, and not while it is only carried forward."""
    series = defaultdict[tuple[str, str], list[Claim]](list)
    unplayed = defaultdict[str, list[Claim]](list)
    for claim in sorted(claims, key=lambda claim: claim.turn):
        try:
            name = own_resource(history.power, claim.resource)
        except Unreadable as error:
            found.faults.append(claim.row.problem("unreadable", str(error), "Resource"))
            continue
        if history.results(claim.turn) is None:
            unplayed[claim.row.sheet].append(claim)
        else:
            found.count(claim.row)
            series[claim.row.sheet, name].append(claim)
    for skipped in unplayed.values():
        months = [show_turn(turn) for turn in dict.fromkeys(claim.turn for claim in skipped)]
        found.skip(skipped[0].row, "Month", f"{history.name} does not cover {_some(months)}")
    for (_, name), own in series.items():
        found.differences += _differences(history, name, list(_periods(history, name, own)))


def _periods(history: PowerHistory, name: str, claims: list[Claim]) -> Iterator[_Period]:
    section = history.section(name)
    moves = section.moves
    turns = [move.entry.turn for move in moves]
    since = claims[0].turn if claims[0].lines else min([*turns[:1], claims[0].turn])
    carried = ZERO
    for claim in claims:
        since = claim.turn if claim.opening else since
        start, end = bisect_left(turns, since), bisect_right(turns, claim.turn)
        within = moves[start:end]
        if claim.lines or claim.opening:
            within = [move for move in within if all(p.account is not Account.OPENING for p in move.postings(name))]
        held = moves[end - 1].balance if end else section.opening
        before = held - amount_of(within)
        opening = claim.opening or OwnFigure("Opening", before + carried, Row({}))
        closing = claim.closing or OwnFigure("Closing", opening.amount + amount_of(claim.lines), Row({}))
        months = range(since, claim.turn + 1)
        yield _Period(claim, months, within, PairedLine(opening, before), PairedLine(closing, held), carried)
        since = claim.turn + 1
        carried = closing.amount - held


def _differences(history: PowerHistory, name: str, periods: list[_Period]) -> Iterator[Difference]:
    """An entry that is counted in the month beside its own is one slip, though it puts two months out."""
    regular = _regulars([(period.claim.lines, period.moves) for period in periods])
    is_made_up = False
    for period, following in zip_longest(periods, periods[1:]):
        claim = period.claim
        if claim.opening and period.opening.excess not in (0, period.carried):
            message = f"{name} at the start of {show_turn(claim.turn)} {_beside(period.opening, history)}."
            problem = claim.opening.row.problem("claim-differs", message, BALANCE)
            yield Difference(claim.turn, (), {name: claim.opening.amount}, {name: period.opening.ledger}, problem)
        if is_made_up or not period.gap or not (period.closing.excess or claim.lines):
            is_made_up = False
            continue
        is_signed = period.opening.stated + amount_of(claim.lines) == period.closing.stated
        lines = _pair_lines(claim.lines, period.moves, regular, is_signed=is_signed)
        suspects = [move for line in lines if line.excess for move in line.moves]
        orders = [(turn, result) for turn in period.turns for result in history.results(turn) or ()]
        shifted = list(_shifted(period, following, suspects)) if following else []
        is_made_up = bool(shifted)
        guesses = (
            shifted
            or list(_misjudged(history, name, period.gap, suspects, orders))
            or _miscounted(name, period.gap, suspects)
            or list(_begun_early(period, history.section(name).moves))
            or list(_pairs_left_out(period.gap, suspects))
        )
        refused = [_order(turn, result) for turn, result in orders if result.status is Status.REFUSED]
        yield _difference(history, name, period, lines, guesses, refused if period.gap < 0 else [])


def _difference(
    history: PowerHistory,
    name: str,
    period: _Period,
    lines: list[PairedLine],
    guesses: list[_Guess],
    refused: list[str],
) -> Difference:
    """Word a difference, at the first of the month's lines that differs or else at its closing balance."""
    claim = period.claim
    wrong = [line for line in lines if line.excess]
    first = next((line for line in wrong if line.figure), period.closing)
    assert first.figure
    what = f"{name} after" if first is period.closing else f"'{first.figure.label}' in"
    gap = f"{show_amounts({name: abs(period.gap)})} too {'many' if period.gap > 0 else 'few'}"
    beyond = ", beyond the earlier difference" if period.opening.excess else ""
    message = f"{what} {show_turn(claim.turn)} {_beside(first, history)}. That leaves {gap}{beyond}."
    suspects = [move for line in wrong for move in line.moves]
    if guesses:
        message += f" A guess at the cause: {_some([guess.text for guess in guesses], 'or')}."
    elif suspects:
        message += f" No usual slip fits; see {_some([move.citation for move in suspects])}."
    elif claim.lines and not wrong:
        message += " Its lines agree, so look at how they are added up."
    if refused:
        message += f" Nothing was paid for {_some(refused)}."
    cited = [move for guess in guesses for move in guess.moves] if guesses else suspects
    row = first.figure.row if first.figure.row.number else claim.row
    return Difference(
        turn=min(claim.turn, cited[0].entry.turn) if len(guesses) == 1 and cited else claim.turn,
        entries=tuple(dict.fromkeys(move.number for move in cited)),
        stated={name: period.closing.stated},
        ledger={name: period.closing.ledger},
        problem=row.problem("claim-differs", message, BALANCE),
        lines=(period.opening, *(line for line in lines if line.stated or line.moves), period.closing),
        guesses=tuple(guess.text for guess in guesses),
    )


def _beside(line: PairedLine, history: PowerHistory) -> str:
    return f"is {format_number(line.stated)} here, and {format_number(line.ledger)} in {history.name}"


def _shifted(period: _Period, following: _Period, suspects: list[BalanceChange]) -> Iterator[_Guess]:
    """Guess at entries counted in the wrong month, if the next one is out by as much the other way."""
    if following.gap == -period.gap and following.claim.turn == period.claim.turn + 1:
        made_up = f", as {show_turn(following.claim.turn)} is out by as much the other way"
        for moves, amount, when in ((suspects, -period.gap, "late"), (following.moves, period.gap, "early")):
            yield from (
                _Guess(f"counting {m.citation} a month {when}{made_up}", (m,)) for m in moves if m.amount == amount
            )


def _begun_early(period: _Period, moves: list[BalanceChange]) -> Iterator[_Guess]:
    """Guess at an income or an upkeep that begins only in the next month."""
    known = {move.entry.memo for move in period.moves}
    for move in moves:
        if (move.entry.turn, move.amount) == (period.claim.turn + 1, period.gap) and move.entry.memo not in known:
            yield _Guess(f"starting {move.citation} a month early", (move,))


def _misjudged(
    history: PowerHistory, name: str, gap: Decimal, moves: list[BalanceChange], orders: list[tuple[int, Result]]
) -> Iterator[_Guess]:
    """Guess at the orders whose Claimed cost, as it was sent in, was out by the gap."""
    for turn, result in orders:
        claimed = claimed_cost(Cells(result.row), history.power)
        if claimed is not None and result.cost.get(name, ZERO) - claimed.get(name, ZERO) == gap:
            paid = tuple(move for move in moves if move.entry.order == result.id)[:1]
            order = paid[0].citation if paid else f"{_order(turn, result)}, which cost no {name}"
            yield _Guess(f"counting the claimed {show_amounts(claimed)} for {order}", paid)


def _miscounted(name: str, gap: Decimal, moves: list[BalanceChange]) -> list[_Guess]:
    """Guess at each rule whose misreading fits the gap, and at the simplest slip on one entry that does."""
    mispriced = [
        _Guess(f"{words} {move.citation}", (move,))
        for move in moves
        for words, price in _mispricings(move, name).items()
        if price and -move.amount - price == gap
    ]
    parts = ((move, posting) for move in moves for posting in move.postings(name))
    return mispriced + (
        [_Guess(f"leaving out {move.citation}", (move,)) for move in moves if move.amount == -gap]
        or [_Guess(f"counting twice {move.citation}", (move,)) for move in moves if move.amount == gap]
        or [
            _Guess(f"leaving out the {format_number(abs(gap))} for {part.account} in {move.citation}", (move,))
            for move, part in parts
            if part.amount == gap
        ]
        or [_Guess(f"the wrong sign on {move.citation}", (move,)) for move in moves if 2 * move.amount == -gap]
    )


def _mispricings(move: BalanceChange, resource: str) -> dict[str, Decimal]:
    """Return what a player would have counted for a payment, by the words for each usual misreading of its rule."""
    paid = -Fraction(move.amount)
    if paid <= 0:
        return {}
    inputs = move.entry.inputs
    prices = {}
    if inputs.batches > 1:
        prices["counting one batch too few in"] = paid - paid / inputs.batches
        prices["counting one batch too many in"] = paid + paid / inputs.batches
    if resource == ETHER and inputs.level_gap:
        times = inputs.capabilities * inputs.batches * (2 if inputs.doubled else 1)
        prices["leaving out the ML − TL term in"] = paid - inputs.level_gap * times
    if resource == ETHER and (level := inputs.doomsday_level):
        prices[f"counting 1 Ether for each class of doomsday, and not {level}, in"] = paid / level
        before, after = inputs.classes
        if before == 0:
            prices["taking a free class, which doomsday never has, in"] = paid - paid / after
    if any(part.account is Account.AREA for part in move.postings(resource)):
        prices["taking a free class that the mage does not have, in"] = paid - 1
    return {words: round_up(price) for words, price in prices.items()}


def _pairs_left_out(gap: Decimal, moves: list[BalanceChange]) -> Iterator[_Guess]:
    earlier: dict[Decimal, BalanceChange] = {}
    for move in moves:
        if other := earlier.get(-gap - move.amount):
            yield _Guess(f"leaving out both {other.citation} and {move.citation}", (other, move))
        earlier[move.amount] = move


def _order(turn: int, result: Result) -> str:
    return f"the {result.status} {result.label} of {show_turn(turn)} ({result.summary})"


def _some(texts: Sequence[str], last: str = "and") -> str:
    more = len(texts) - _SHOWN
    return join_with_and([*texts[:_SHOWN], f"{more} more"] if more > 0 else texts, last)
