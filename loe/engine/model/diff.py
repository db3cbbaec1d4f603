"""What a change did to a value, and taking that back from the value as it has since become.

It works on any struct, field by field and through dictionaries key by key, so it needs to know no kind of event.
"""

from functools import cache
from typing import Any, TypeAlias, TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, fields, replace

T = TypeVar("T")

_ABSENT: Any = object()


Path: TypeAlias = tuple[object, ...]
"""The fields and keys that lead to something within a value."""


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


def reverted(now: T, *, before: T, after: T, conflicts: list[Path], path: Path = ()) -> T:
    """Returns `now` with each difference between `before` and `after` taken back.

    What has changed again since is taken back all the same, unless it is gone, and its path is added to `conflicts`.
    """
    if before == after:
        return now
    result: Any
    if isinstance(now, dict) and isinstance(before, dict) and isinstance(after, dict):
        entries = now | _reverted_entries(now, before, after, conflicts, path)
        keys = sorted(entries) if all(isinstance(key, int) for key in entries) else entries
        result = {key: entries[key] for key in keys if entries[key] is not _ABSENT}
    elif isinstance(now, Struct) and type(now) is type(before) is type(after):
        was, became = cast(Struct, before), cast(Struct, after)
        result = replace(now, **_reverted_entries(asdict(now), asdict(was), asdict(became), conflicts, path))
    else:
        if now != after:
            conflicts.append(path)
        result = now if now is _ABSENT and after is not _ABSENT else before
    return cast(T, result)


def _reverted_entries(
    now: dict[Any, Any], before: dict[Any, Any], after: dict[Any, Any], conflicts: list[Path], path: Path
) -> dict[Any, Any]:
    return {
        key: reverted(
            now.get(key, _ABSENT),
            before=before.get(key, _ABSENT),
            after=after.get(key, _ABSENT),
            conflicts=conflicts,
            path=(*path, key),
        )
        for key in before | after
    }
