"""The quantities that are read from an order's cells. Each takes the usual spellings, and fails on any other."""

from collections.abc import Iterator

from loe.engine.orders.order import OPTIONS
from loe.rules import limits
from loe.rules.amounts import ALWAYS
from loe.rules.magic import HIGHEST_LEVEL
from loe.workbooks.layout import SPELLBOOK
from loe.workbooks.order_form.notation import (
    Quantity,
    Shorthand,
    Step,
    first,
    folded,
    key_formula,
    look_up,
    position,
    swap,
    word_position,
)

CATEGORIES = range(1, 5)
"""The terms that are read in one Magic."""
RESOURCES = range(1, 4)
"""The terms that are read in one Amount."""

READ_BY = {
    "Magic": "level",
    "AoE": "aoe",
    "Quantity": "quantity",
    "Target": "count",
    "ML": "ml",
    "Capabilities": "capabilities",
    "Amount": "amount",
    "Month": "month",
    "Repeat": "repeat",
}
"""For each column, a quantity that is a number only if its cell could be read."""

_GAP = 99
_DECIMAL_MARK = "MID(1/2,2,1)"
"""The spreadsheet's own, which turning text into a number depends on."""


def cell_steps() -> Iterator[Quantity]:
    """Read an order's cells. The first step is 0 beside an empty row."""
    is_empty = 'TRIM([@Action]&[@Mage]&[@Magic]&[@Unit]&[@Name]&[@Amount])=""'
    action = f"INDEX([verb.value:],{position('verb', '[@Action]')})"
    yield Step("action", f"IF({is_empty},0,{action})")
    yield Step("mage", position("mage", "[@Mage]"))
    yield Step("unit", position("unit", "[@Unit]"))
    yield Shorthand("has_unit", "[unit]>1")
    yield from _magic()
    yield Step("aoe", look_up("area", "[@AoE]"))
    yield from _quantity()
    yield Step("options", swap(folded("[@Options]"), dict.fromkeys(",;+ ", "")))
    for option in OPTIONS:
        yield Shorthand(f"option.{option}", f'ISNUMBER(FIND("{option}",[options]))')
    yield Shorthand("ml", word_position("ml", 'IF([@ML]="",[highest],[@ML])&""'))
    yield Shorthand("capabilities", 'IF(TRIM([@Capabilities])="",1,0+TRIM([@Capabilities]))')
    yield from _amount()
    yield Step("month", f"IF([is_as_sent],[sent.month],{look_up('month', '[@Month]')})")
    yield Shorthand("delivery", look_up("month", "[@Delivery]"))
    yield Shorthand("repeat", f"IF([is_as_sent],[sent.runs],{look_up('repeat', '[@Repeat]')})")
    yield from _named()


def _part(text: str, number: int, parts: range) -> str:
    """Cut one part from a text that `_spread` gave. The last takes all the rest, and so fails on more."""
    length = _GAP * 10 if number == parts[-1] else _GAP
    return f"TRIM(MID({text},{(number - 1) * _GAP + 1},{length}))"


def _spread(text: str) -> str:
    """Put a gap of spaces for each |, so that each part is at a known position."""
    return f'SUBSTITUTE({text},"|",REPT(" ",{_GAP}))'


def _magic() -> Iterator[Quantity]:
    """Read the Magic. `Destruction 4 + Move 3` is cut after each digit, and `destruction4` and `move3` looked up."""
    name = swap("TRIM([@Magic])", {wildcard: f"~{wildcard}" for wildcard in "~*?"})
    spell = f"INDEX({SPELLBOOK.name}!B$2:B${limits.ROWS},MATCH({name},{SPELLBOOK.name}!A$2:A${limits.ROWS},0))"
    words = folded(f'IFERROR({spell}&"",[@Magic]&"")')
    padding = dict.fromkeys((" level", " and ", " ", "+", ","), "") | dict.fromkeys("*?", "_")
    cuts = {str(level): f"{level}|" for level in range(1, HIGHEST_LEVEL + 1)}
    yield Step("magic", _spread(swap(words, padding | cuts)))
    for n in CATEGORIES:
        yield Step(f"term{n}", f'MATCH(":"&{_part("[magic]", n, CATEGORIES)},[term.key:],0)')

    def each(column: str) -> list[str]:
        return [f"INDEX([term.{column}:],[term{n}])" for n in CATEGORIES]

    yield Step("level", f'IF(AND([term1]=1,[@Magic]<>""),NA(),{"+".join(each("level"))})')
    yield Shorthand("highest", f"MAX({','.join(each('level'))})")
    yield Shorthand("free_classes", f"MAX({','.join(each('free_classes'))})+[mage.free_aoe]")
    held = "+".join(f"FIND({code},[mage.holds])" for code in each("code"))
    yield Shorthand("lacks_magic", f"ISERROR({held})")


def _number(text: str) -> str:
    return f'0+SUBSTITUTE({text},".",{_DECIMAL_MARK})'


def _has_three_places(text: str) -> str:
    """Tell a figure such as 1,500, which could be read two ways."""
    return f'MID({text}&" ",FIND(".",{text}&".")+4,1)=" "'


def _quantity() -> Iterator[Quantity]:
    """Read the Quantity, in which a spreadsheet would take 1/2 for a date. `count` is that, made whole."""
    typed = "[quantity_text]"
    is_blank = 'TRIM([@Quantity])=""'
    yield Shorthand("quantity_text", swap("TRIM([@Quantity])", {",": ".", " ": "_", "-": "_"}))
    slash = f'FIND("/",{typed})'
    quantity = first(
        (is_blank, "1"),
        (f"ISNUMBER({slash})", f'LEFT({typed},{slash}-1)/SUBSTITUTE(MID({typed},{slash}+1,9),"/","_")'),
        (f'AND({_has_three_places(typed)},LEFT({typed},1)<>"0")', "NA()"),
        otherwise=_number(typed),
    )
    yield Step("quantity", quantity)
    yield Step("count", f'IF(AND({is_blank},[action.takes_batches]>0,[@Target]<>""),[batches],ROUNDUP([quantity],0))')
    run = swap("[@Target]", {"#": ""})
    dash = f'FIND("-",{run})'
    in_a_run = f'SUBSTITUTE(MID({run},{dash}+1,99),",","_")-SUBSTITUTE(LEFT({run},{dash}-1),",","_")+1'
    in_a_list = 'LEN([@Target])-LEN(SUBSTITUTE([@Target],",",""))+1'
    yield Shorthand("batches", f'IF(ISNUMBER(FIND("-",[@Target])),{in_a_run},{in_a_list})')


def _amount() -> Iterator[Quantity]:
    """Read the Amount. Each term has a figure, and the number of its resource."""
    between = dict.fromkeys((", ", ";", "+", " and "), "|")
    no_dates = {",": ".", "/": "_", "-": "_"}
    yield Step("amounts", _spread(swap(folded("[@Amount]"), between | no_dates)))
    for n in RESOURCES:
        term = _part("[amounts]", n, RESOURCES)
        figure = _number(f'LEFT({term},FIND(" ",{term})-1)')
        yield Step(f"figure{n}", first((f'{term}=""', "0"), (_has_three_places(term), "NA()"), otherwise=figure))
        name = f'MID({term},FIND(" ",{term})+1,999)'
        yield Step(f"resource{n}", f'IF({term}="",0,INDEX([resource.value:],MATCH(":"&{name},[resource.key:],0)))')
    yield Shorthand("amount", "+".join(f"[figure{n}]+0*[resource{n}]" for n in RESOURCES))
    for number, resource in enumerate(ALWAYS, 1):
        yield Shorthand(f"amount.{resource}", "+".join(f"[figure{n}]*([resource{n}]={number})" for n in RESOURCES))


def _named() -> Iterator[Quantity]:
    """Find the item or stored spell that a row names, in what the power has and in the rows above."""
    yield Step("name", key_formula('IF([@Name]="",[@Magic],[@Name])&""'))
    yield Shorthand("item", "MATCH([name],[item.key:],0)")
    yield Shorthand("stored", "IFERROR(MATCH([name],[stored.key:],0),1)")
    yield Shorthand("named.copies", "[stored.copies]+SUMIF([name:],[name],[stores:])")
    yield Shorthand("named.covered", "[stored.covered]+SUMIF([name:],[name],[covers:])")
    yield Shorthand("named.sources", '([stored]>1)+COUNTIFS([name:],[name],[stores:],">0")')
    yield Shorthand("named.charges", 'COUNTIFS([name:],[name],[stores:],0,[covers:],">0")')
    yield Shorthand("named.rate", "[stored.rate]+SUMIF([name:],[name],[rate:])")
