"""Game time. A turn is a count of months from Y1 M1, which is 0; a week is a count of weeks from the same moment."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from loe.rules import limits
from loe.rules.problems import Unreadable
from loe.rules.text import plain_key, plural

MONTHS_PER_YEAR = 12
WEEKS_PER_MONTH = 4

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_MONTH_NUMBERS = {name[:length]: n for n, name in enumerate(MONTH_NAMES, 1) for length in (3, None)} | {"sept": 9}
_MONTH_NAME = re.compile(rf"\b(?:{'|'.join(_MONTH_NUMBERS)})\b\.?")
_YEAR_LAST = re.compile(r"(m(?:onth)? ?\d{1,9})[ ,/-]*(?:of )?(y(?:ear)? ?\d{1,9})", re.ASCII)
_TURN = re.compile(r"(?:y(?:ear)? ?(\d{1,9})[ ,/-]*)?(m(?:onth)? ?)?(\d{1,9})", re.ASCII)
_WEEK = re.compile(r"(.+?)(?:[ ,]*w(?:eek)? ?([1-4]))?")


def year_of(turn: int) -> int:
    """Return the turn's year, counted from 1."""
    return turn // MONTHS_PER_YEAR + 1


def month_of(turn: int) -> int:
    """Return the turn's month, from 1 to 12."""
    return turn % MONTHS_PER_YEAR + 1


def year_start(turn: int) -> int:
    """Return the turn that is M1 of this turn's year."""
    return turn - turn % MONTHS_PER_YEAR


def year_end(turn: int) -> int:
    """Return the turn that is M12 of this turn's year."""
    return year_start(turn) + MONTHS_PER_YEAR - 1


def first_week(turn: int) -> int:
    """Return the week in which the turn begins."""
    return turn * WEEKS_PER_MONTH


def turn_of(week: int) -> int:
    """Return the turn that a week is in. Work that ends exactly at a month's end counts for the next month."""
    return week // WEEKS_PER_MONTH


@lru_cache(maxsize=256)
def show_turn(turn: int) -> str:
    """Write a turn as `Y1 M3`."""
    return f"Y{year_of(turn)} M{month_of(turn)}"


def show_week(week: int) -> str:
    """Write a week as `Y1 M3 week 2`, or as `Y1 M3` if it starts the month."""
    turn, weeks_in = divmod(week, WEEKS_PER_MONTH)
    return f"{show_turn(turn)} week {weeks_in + 1}" if weeks_in else show_turn(turn)


def show_duration(weeks: int) -> str:
    """Write a length of time in whole months if possible, else in weeks."""
    if not weeks:
        return "no time"
    return plural(weeks, "week") if weeks % WEEKS_PER_MONTH else plural(weeks // WEEKS_PER_MONTH, "month")


def parse_turn(text: str, now: int | None = None) -> int:
    """Read `Y1 M3` or `March Y1`. Given the open turn, also `M3`, `March` and `3`, which are of the open year."""
    key = _MONTH_NAME.sub(lambda name: f"m{_MONTH_NUMBERS[name[0].rstrip('.')]}", plain_key(text))
    if year_last := _YEAR_LAST.fullmatch(key):
        key = f"{year_last[2]} {year_last[1]}"
    parts = _TURN.fullmatch(key)
    if parts and (parts[2] if parts[1] else now is not None):
        year = int(parts[1] or year_of(now or 0))
        month = int(parts[3])
        if 1 <= year <= limits.YEAR and 1 <= month <= MONTHS_PER_YEAR:
            return (year - 1) * MONTHS_PER_YEAR + month - 1
    raise Unreadable(f"'{text}' is not a month of the game; type a year and a month from 1 to 12, as in Y1 M3")


def parse_week(text: str, now: int | None = None) -> int:
    """Read a week as `show_week` writes it."""
    parts = _WEEK.fullmatch(plain_key(text))
    turn, week = parts.groups() if parts else (text, None)
    return first_week(parse_turn(turn, now)) + int(week or 1) - 1


def _nearest_week(text: str, now: int, direction: int, parse: Callable[[str, int | None], int]) -> int:
    """Take a time in the open year if that lies the right way, or else across the New Year if that is nearer.

    A bare number is refused, since it could be a count of months.
    """
    with suppress(Unreadable):
        return parse(text, None)
    week = parse(text, None if text.isdigit() else now)
    other = week + first_week(direction * MONTHS_PER_YEAR)
    if direction * (turn_of(week) - now) >= 0 or other < 0:
        return week
    if abs(turn_of(other) - now) < abs(turn_of(week) - now):
        return other
    first, second = (show_turn(turn_of(each)) for each in sorted((week, other)))
    raise Unreadable(f"in {show_turn(now)}, '{text}' could mean {first} or {second}; type its year too")


def coming_turn(text: str, now: int) -> int:
    """Read a month that is expected to lie ahead."""
    return turn_of(_nearest_week(text, now, 1, lambda text, turn: first_week(parse_turn(text, turn))))


def coming_week(text: str, now: int) -> int:
    """Read a month or a week that is expected to lie ahead."""
    return _nearest_week(text, now, 1, parse_week)


def recent_week(text: str, now: int) -> int:
    """Read a month or a week that is expected to have passed."""
    return _nearest_week(text, now, -1, parse_week)


def last_run_turn(text: str, now: int) -> int:
    """Read a month that has been run. Without its year, it is the latest such month before the open one."""
    with suppress(Unreadable):
        return parse_turn(text)
    turn = parse_turn(text, now)
    if (latest := turn if turn < now else turn - MONTHS_PER_YEAR) < 0:
        raise Unreadable(f"no such month was run before {show_turn(now)}; type its year too, as in {show_turn(turn)}")
    return latest
