"""The steps that read an order's cells, then price and judge it by the formulas that its own action declares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter

from loe.engine.orders.action import Action, Estimate, FormCheck
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.columns import OPTIONS
from loe.rules import limits
from loe.rules.amounts import ALWAYS
from loe.rules.calendar import MONTHS_PER_YEAR
from loe.rules.magic import HIGHEST_LEVEL
from loe.workbooks.layout import SPELLBOOK
from loe.workbooks.order_form.workings import WILDCARDS, Quantity, Shorthand, Step, first, quoted, rounded_up, swap

FINE = "OK as far as checked"
REFUSED = "Refused: "
CANNOT_PRICE = "? The sheet cannot price this"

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

_PRICES = ("ether", "geodes", "pp", "instalments")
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
    yield Step("aoe", _look_up("area", "[@AoE]"))
    yield from _quantity()
    yield Step("options", swap(_folded("[@Options]"), dict.fromkeys(",;+ ", "")))
    for option in OPTIONS:
        yield Shorthand(f"option.{option}", f'ISNUMBER(FIND("{option}",[options]))')
    yield Shorthand("ml", _word_position("ml", 'IF([@ML]="",[highest],[@ML])&""'))
    yield Shorthand("capabilities", 'IF(TRIM([@Capabilities])="",1,0+TRIM([@Capabilities]))')
    yield from _amount()
    yield Shorthand("typed_month", _look_up("month", "[@Month]"))
    yield Step("month", "IF([is_as_sent],[sent.month],[typed_month])")
    yield Shorthand("delivery", _look_up("month", "[@Delivery]"))
    yield Shorthand("repeat", f"IF([is_as_sent],[sent.runs],{_look_up('repeat', '[@Repeat]')})")
    yield from _named()


def _trimmed(text: str) -> str:
    """Take the spare spaces out of a text, no-break spaces included."""
    spaced = swap(text, {"\N{NO-BREAK SPACE}": " "})
    return f"TRIM({spaced})"


def _folded(text: str) -> str:
    """Trim a text and put it in lower case."""
    return f"LOWER({_trimmed(text)})"


def _key_formula(text: str) -> str:
    """Do in a formula what `workings.key_of` does. A spreadsheet's lookups take no notice of capitals."""
    return f'":"&{swap(_trimmed(text), WILDCARDS)}'


def position(table: str, text: str, column: str = "key") -> str:
    """Find the table's row for a text. It fails if there is none."""
    return f"MATCH({_key_formula(text)},[{table}.{column}:],0)"


def _word_position(table: str, text: str) -> str:
    """Find a row of a table of loe's own words. No key has a wildcard, so this is shorter than `position`."""
    tame = swap(text, {"*": "×", "?": "¿"})
    return f'MATCH(":"&TRIM({tame}),[{table}.key:],0)'


def _look_up(table: str, text: str) -> str:
    """Give the `value` of a word, in a table of loe's own words."""
    return f"INDEX([{table}.value:],{_word_position(table, text)})"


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
    words = _folded(f'IFERROR({spell}&"",[@Magic]&"")')
    padding = dict.fromkeys((" level", " and ", " ", "+", ","), "") | dict.fromkeys("*?", "_")
    cuts = {str(level): f"{level}|" for level in range(1, HIGHEST_LEVEL + 1)}
    yield Step("magic", _spread(swap(words, padding | cuts)))
    for n in CATEGORIES:
        yield Step(f"term{n}", f'MATCH(":"&{_part("[magic]", n, CATEGORIES)},[term.key:],0)')

    def each(column: str) -> list[str]:
        return [f"INDEX([term.{column}:],[term{n}])" for n in CATEGORIES]

    yield Step("level", f'IF(AND([term1]=1,[@Magic]<>""),NA(),{"+".join(each("level"))})')
    yield Shorthand("weight", "+".join(each("weight")))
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
    yield Step("amounts", _spread(swap(_folded("[@Amount]"), between | no_dates)))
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
    yield Step("name", _key_formula('IF([@Name]="",[@Magic],[@Name])&""'))
    yield Shorthand("item", "MATCH([name],[item.key:],0)")
    yield Shorthand("stored", "IFERROR(MATCH([name],[stored.key:],0),1)")
    yield Shorthand("named.copies", "[stored.copies]+SUMIF([name:],[name],[stores:])")
    yield Shorthand("named.covered", "[stored.covered]+SUMIF([name:],[name],[covers:])")
    yield Shorthand("named.sources", '([stored]>1)+COUNTIFS([name:],[name],[stores:],">0")')
    yield Shorthand("named.charges", 'COUNTIFS([name:],[name],[stores:],0,[covers:],">0")')
    yield Shorthand("named.rate", "[stored.rate]+SUMIF([name:],[name],[rate:])")


def price_steps() -> Iterator[Quantity]:
    """Price a row. `unread` says why it has no price, and `fault` why it is left out of the balances.

    A row that is as it was sent takes loe's price, and is not judged again.
    """
    yield Shorthand("rounds", "IF(OR([count]=1,[power.one_at_a_time]=0),1,ROUNDUP([count]/[mage.size],0))")
    yield Step("unread", f'IF([is_as_sent],"",{_unread()})')
    weeks = declared(attrgetter("weeks"), "0")
    yield Shorthand("weeks", f"ROUNDUP(ROUND({weeks}/[mage.speed],9),0)")
    for name in _PRICES:
        price = rounded_up(declared(partial(_price, name), "0"))
        yield Step(name, first(("[is_as_sent]", f"[sent.{name}]"), ('[unread]=""', price), otherwise="NA()"))
    fault = first(
        ("[is_as_sent]", quoted("")),
        ('[unread]<>""', "[unread]"),
        (f"ISERROR({'+'.join(f'[{name}]' for name in _PRICES)})", quoted(CANNOT_PRICE)),
        otherwise=declared(lambda estimate: _first_check(estimate.faults, lead=REFUSED, otherwise=""), quoted("")),
    )
    yield Step("fault", fault, failed=quoted(""))
    yield Shorthand("runs", '[fault]=""')
    doubts = declared(lambda estimate: _first_check(estimate.doubts, lead="", otherwise=FINE), quoted(FINE))
    yield Shorthand("doubt", f"IFERROR({doubts},{quoted(FINE)})")
    months = declared(lambda estimate: estimate.ready or "NA()", "NA()")
    yield Step("ready", f"MAX([month]+{months},[paid_off])")
    yield Shorthand("its_m12", f"[ready]-MOD([ready],{MONTHS_PER_YEAR})+{MONTHS_PER_YEAR - 1}")
    yield Step("ends", declared(attrgetter("ends"), "NA()"))
    for name in ("stores", "covers", "rate", "allowance"):
        effect = declared(attrgetter(name), "0")
        yield Step(name, f"IF(AND([runs],[played]=0),{effect},0)")


def _price(name: str, estimate: Estimate) -> str:
    price: str = getattr(estimate, name)
    return f"({price})*[power.{estimate.factor}]" if estimate.factor and price != "0" else price


def _first_check(checks: Sequence[FormCheck], *, lead: str, otherwise: str) -> str:
    """Give the words of the first check that holds."""
    return first(*((check.when, quoted(f"{lead}{check.words}")) for check in checks), otherwise=quoted(otherwise))


def declared(part: Callable[[Estimate], str], otherwise: str) -> str:
    """Give that part of the Estimate of the row's action."""
    formulas = {name: part(action.estimate) for name, action in ACTIONS.items() if action.estimate}
    return _by_action(formulas, otherwise)


def _by_action(formulas: Mapping[str, str], otherwise: str) -> str:
    """Choose the formula of the row's action. One that several share is written once."""
    listed = [formulas.get(name, otherwise) for name in ("", *ACTIONS)]
    distinct = list(dict.fromkeys(listed))
    numbers = ",".join(str(distinct.index(formula) + 1) for formula in listed)
    return f"CHOOSE(CHOOSE([action],{numbers}),{','.join(distinct)})"


def _lacks_a_cell(action: Action) -> str:
    cells = ("&".join(f"[@{column}]" for column in choice) for choice in action.choices)
    blanks = ",".join(f'{cell}=""' for cell in cells)
    return f"OR({blanks})" if action.choices else "FALSE"


def _unread() -> str:
    incomplete = _by_action({name: _lacks_a_cell(action) for name, action in ACTIONS.items()}, "TRUE")
    return first(
        ("ISTEXT([action])", quoted("? Cannot read the Action")),
        (incomplete, "[action.needs]"),
        ("[action.is_priced]=0", quoted(CANNOT_PRICE)),
        ("ISTEXT([mage])", quoted("? Cannot find the Mage")),
        ("ISTEXT([unit])", quoted("? Cannot find the Unit")),
        ('ISERROR(FIND("|"&[options]&"|",[action.options]))', quoted("? Cannot use these Options")),
        *((f"ISERROR(0+[{name}])", quoted(f"? Cannot read the {column}")) for column, name in READ_BY.items()),
        (f"OR([count]<1,[count]>{limits.QUANTITY})", quoted("? Cannot read the Quantity")),
    )
