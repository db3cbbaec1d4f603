"""Converts what formats 1 and 2 stored, as it is read. No other module knows of them.

The stored bytes never change. A document is decoded to plain JSON and walked beside today's type, and each object that
stands for a type in `_CONVERSIONS` is reshaped by that type's function, wherever it is nested. To change a stored type,
write such a function and list it there. Format 2 only added fields to format 1, so one conversion serves both.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias, TypeVar

from msgspec import inspect, json

from loe.engine.model.codec import FORMAT, decode, encode

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]


def read_stored(data: bytes, kind: type[T], format: int) -> T:
    """Decodes a document that was stored in that format, as today's type."""
    if format < FORMAT:
        data = encode(convert(json.decode(data), kind))
    return decode(data, kind)


def convert(document: Any, kind: Any) -> Any:
    """Reshapes an old document's JSON in place into what `kind` is stored as today, and returns it."""
    _walk(document, _shape(kind))
    return document


_shape = cache(inspect.type_info)


def _walk(value: Any, shape: inspect.Type) -> None:
    """An object is converted before what it holds, so its function sees that in the old shape, and may move it."""
    match shape, value:
        case inspect.StructType(), dict() if not shape.tag_field or value.get(shape.tag_field) == shape.tag:
            if conversion := _CONVERSIONS.get(shape.cls):
                conversion(value)
            for field in shape.fields:
                if field.encode_name in value:
                    _walk(value[field.encode_name], field.type)
        case inspect.StructType(array_like=True), list():
            for item, field in zip(value, shape.fields, strict=False):
                _walk(item, field.type)
        case inspect.UnionType(), dict() | list():
            for member in shape.types:
                _walk(value, member)
        case inspect.DictType(), dict():
            for item in value.values():
                _walk(item, shape.value_type)
        case inspect.CollectionType(), list():
            for item in value:
                _walk(item, shape.item_type)


_CONVERSIONS: dict[type, Callable[[Json], None]] = {}
"""By today's type, what reshapes an old object of it in place. A field that had its default value is absent."""
