"""Months typed without their year, such as `M12`, where the column says which way to look."""

from collections.abc import Callable
from contextlib import suppress

from loe.rules.calendar import MONTHS_PER_YEAR, first_week, parse_turn, parse_week, show_turn, turn_of
from loe.rules.problems import Unreadable


def coming_turn(text: str, now: int) -> int:
    """Read a month that is expected to lie ahead."""
    return turn_of(_nearest_week(text, now, 1, lambda text, turn: first_week(parse_turn(text, turn))))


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
