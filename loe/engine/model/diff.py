"""What a change did to a value, and taking that back from the value as it has since become.

It works on any struct, field by field and through dictionaries key by key, so it needs to know no kind of event.
"""

from functools import cache
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import fields, replace

T = TypeVar("T")

_ABSENT: Any = object()


class Overtaken(Exception):
    """Raised when something that a change touched has changed again. `path` leads to it, by fields and keys."""

    def __init__(self, path: tuple[object, ...]) -> None:
        self.path = path


def differing(before: T, after: T) -> tuple[T, T]:
    """Strips two values of the entries and the optional fields in which they agree."""
    if isinstance(before, dict) and isinstance(after, dict):
        return _differing_entries(before, after)
    if isinstance(before, Struct) and type(before) is type(after):
        return _differing_fields(before, after)
    return before, after


def _differing_entries(before: dict[Any, Any], after: dict[Any, Any]) -> tuple[Any, Any]:
    was = {key: value for key, value in before.items() if key not in after}
    became = {}
    for key, value in after.items():
        if key not in before:
            became[key] = value
        elif before[key] is not value and before[key] != value:
            was[key], became[key] = differing(before[key], value)
    return was, became


def _differing_fields(before: Any, after: Any) -> tuple[Any, Any]:
    kind: Any = type(before)
    was = {name: getattr(before, name) for name in _required(kind)}
    became = dict(was)
    for name in before.__struct_fields__:
        if getattr(before, name) != getattr(after, name):
            was[name], became[name] = differing(getattr(before, name), getattr(after, name))
    return kind(**was), kind(**became)


@cache
def _required(kind: Any) -> list[str]:
    return [field.name for field in fields(kind) if field.required]


def reverted(now: T, *, before: T, after: T, path: tuple[object, ...] = ()) -> T:
    """`now` with each difference between `before` and `after` taken back. Raises Overtaken, having changed nothing."""
    if before == after:
        return now
    if isinstance(now, dict) and isinstance(before, dict) and isinstance(after, dict):
        result: Any = _reverted_entries(now, before, after, path)
    elif isinstance(now, Struct) and type(now) is type(before) is type(after):
        values = {
            name: reverted(
                getattr(now, name), before=getattr(before, name), after=getattr(after, name), path=(*path, name)
            )
            for name in now.__struct_fields__
        }
        result = replace(now, **values)
    elif now == after:
        result = before
    else:
        raise Overtaken(path)
    value: T = result
    return value


def _reverted_entries(
    now: dict[Any, Any], before: dict[Any, Any], after: dict[Any, Any], path: tuple[object, ...]
) -> dict[Any, Any]:
    """Reverts a dictionary key by key. Numbered keys are kept in order."""
    entries = dict(now)
    for key in before | after:
        entries[key] = reverted(
            now.get(key, _ABSENT), before=before.get(key, _ABSENT), after=after.get(key, _ABSENT), path=(*path, key)
        )
    keys = sorted(entries) if all(isinstance(key, int) for key in entries) else entries
    return {key: entries[key] for key in keys if entries[key] is not _ABSENT}
