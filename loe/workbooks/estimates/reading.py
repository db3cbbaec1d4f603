"""The steps that read an order's cells. Each takes the usual spellings, and gives "?" for any other."""

from collections.abc import Iterator
from string import ascii_lowercase

from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.area import CLASSES
from loe.rules.house import HouseRules
from loe.rules.magic import HIGHEST_LEVEL
from loe.workbooks.estimates.played import recognising
from loe.workbooks.estimates.steps import (
    UNKNOWN,
    Step,
    does,
    exact,
    first,
    folded,
    listed,
    look_up,
    number,
    of_source,
    swap,
    whole,
)
from loe.workbooks.layout import ORDERS, SPELLBOOK

TERMS = range(3)
"""The resources that the estimate reads in one Amount."""
TEXTS = ("Action", "Mage", "Magic", "AoE", "Unit", "Name", "Amount", "Target", "Phase", "Place", "For", "Delivery")
"""The columns that have a step named like `mage_text`."""

_PAST_ANY_ROW = 10**7
_GAP = 2 * limits.NAME_LENGTH


def reading(power: Power, rules: HouseRules, spellbook_rows: int) -> Iterator[Step]:
    cells = "&".join(f"[@{column.name}]" for column in ORDERS.columns if not column.shown)
    yield Step("typed", f"LEN({folded(cells)})")
    for column in TEXTS:
        yield Step(f"{column.lower()}_text", folded(f"[@{column}]"))
    yield Step("action", look_up("action", "[action_text]"))
    yield Step("mage", look_up("mage", "[mage_text]"))
    yield Step("unit", look_up("unit", "[unit_text]"))
    yield from _spell(spellbook_rows)
    yield from recognising(power)
    yield from _charged()
    yield Step("distance", look_up("range", folded("[@Range]"), "distance"))
    yield Step("months_ahead", look_up("month", folded("[@Month]"), "ahead"))
    yield Step("delivery", look_up("month", "[delivery_text]", "ahead"))
    yield from _repeat()
    yield Step("capabilities_text", folded("[@Capabilities]"))
    yield Step("capabilities", f'IF([capabilities_text]="",1,{whole("[capabilities_text]", limits.QUANTITY)})')
    yield from number("quantity", folded("[@Quantity]"), limits.QUANTITY, blank=1)
    yield from _options()
    yield from _area()
    yield from _magic(len(rules.categories))
    yield from _amount()
    yield from _batches()
    yield from _wanted()


def _repeat() -> Iterator[Step]:
    """It is read only to see that it can be."""
    yield Step("repeat_text", folded("[@Repeat]"))
    yield Step("months_text", swap('[repeat_text]&"E"', (" monthsE", "E"), (" monthE", "E"), ("E", "")))
    in_words = ",".join(f'[repeat_text]="{words}"' for words in ("", "monthly", "every month"))
    yield Step("repeat", f"IF(OR({in_words}),1,{whole('[months_text]')})")


def _options() -> Iterator[Step]:
    words = swap(folded("[@Options]"), (",", " "), (";", " "), ("+", " "))
    yield Step("options_text", f'","&SUBSTITUTE(TRIM({words})," ",",")&","')
    known = "SUMPRODUCT(--ISNUMBER(FIND([option.key:],[options_text])))"
    typed = 'LEN([options_text])-LEN(SUBSTITUTE([options_text],",",""))-1'
    yield Step("options", f'IF(OR([options_text]=",,",{known}={typed}),0,{UNKNOWN})')


def _area() -> Iterator[Step]:
    people = " people"
    heads = swap("[aoe_text]", (",000 ", "000 "))
    yield Step(
        "heads_text", f'IF(RIGHT([aoe_text],{len(people)})="{people}",LEFT({heads},LEN({heads})-{len(people)}),"")'
    )
    yield Step("crowd_class", "SUMPRODUCT(--([crowd.people:]<0+[heads]))")
    yield Step("heads", whole("[heads_text]"))
    by_heads = f"IF([crowd_class]<{len(CLASSES)},[crowd_class],{UNKNOWN})"
    yield Step("aoe", f'IF([heads_text]="",{look_up("area", "[aoe_text]", "class")},{by_heads})')


def _spell(spellbook_rows: int) -> Iterator[Step]:
    """`spell_text` is the Magic cell, or the Spellbook's words for the name in it."""
    names = f"{SPELLBOOK.name}!$A$1:$A${spellbook_rows}"
    cited = f"SUMPRODUCT(EXACT({folded(names)},[magic_text])*(ROW({names})+{_PAST_ANY_ROW}))"
    yield Step("spell", f'IF([magic_text]="",0,{cited})')
    in_the_book = folded(f"INDEX({SPELLBOOK.name}!$B:$B,[spell]-{_PAST_ANY_ROW})")
    yield Step("spell_text", f"IF([spell]=0,[magic_text],{in_the_book})")


def _charged() -> Iterator[Step]:
    """A charge is for a spell that was `stored` before, or for the one that the row `source` prepares."""
    yield Step("label", 'IF([played]<>"","",IF(AND([name_text]="",[spell]>0),[magic_text],[name_text]))')
    named = "--EXACT([label:],[name_text])"
    yield Step("namesakes", f"IF({does('charge', 'dispel')},SUMPRODUCT({named}),0)")
    yield Step("stored", f"IF({does('charge')},IFERROR({look_up('stored', '[name_text]')},1),1)")
    is_new = f"IF({does('charge')},AND([namesakes]=1,NOT({listed('casting', '[name_text]')})),FALSE)"
    yield Step("source", f"IF({is_new},SUMPRODUCT({named},[chargeable:]),0)")


def _magic(categories: int) -> Iterator[Step]:
    """`Destruction 4 + Move 3` is marked as `TdestructionL4TmoveL3T`, where each word that is known can be found."""
    magic = first(
        (f'OR(NOT({does("charge")}),[magic_text]<>"")', "[spell_text]"),
        ("[source]>0", of_source("spell_text")),
        otherwise="LOWER([stored.magic])",
    )
    levels = ((str(level), f"L{level}T") for level in range(1, HIGHEST_LEVEL + 1))
    tidying = (" L", "L"), (" levelL", "L"), ("T ", "T"), ("T+", "T"), ("T,", "T"), ("Tand ", "T"), ("T ", "T")
    yield Step("terms", '"T"&' + swap(magic, *levels, *tidying))

    words, used = "[word.key:]", f"[used0]:[used{categories - 1}]"
    after_each = f'MID([terms]&{words}&"0",FIND({words},[terms]&{words})+LEN({words}),1)'
    for n in range(categories):
        yield Step(f"used{n}", f'IF([terms]="T",0,SUMPRODUCT(([word.category:]={n})*{after_each}))')
    found = f"ISNUMBER(FIND({words},[terms]))"
    nothing_else = f"SUMPRODUCT({found}*(LEN({words})+1))+1=LEN([terms])"
    once_each = f'SUMPRODUCT(--{found})=COUNTIF({used},">0")'
    level = first(
        ('[terms]="T"', f'IF([magic_text]="",0,{UNKNOWN})'),
        (f"AND({nothing_else},{once_each})", f"SUM({used})"),
        otherwise=UNKNOWN,
    )
    yield Step("level", level)
    yield Step("highest", f"MAX({used})")
    yield Step("ml_text", swap(folded("[@ML]"), (",", ".")))
    yield Step("ml", look_up("ml", 'IF([ml_text]="",[highest]&"",[ml_text])'))


def _amount() -> Iterator[Step]:
    yield Step("amount_terms", swap("[amount_text]", *((between, "T") for between in (", ", "; ", " + ", " and "))))
    for n in TERMS:
        term = f"[term{n}]"
        yield Step(f"term{n}", f'TRIM(MID(SUBSTITUTE([amount_terms],"T",REPT(" ",{_GAP})),{n * _GAP + 1},{_GAP}))')
        yield from number(f"figure{n}", f'LEFT({term},FIND(" ",{term}&" ")-1)', limits.NUMBER, blank=0)
        resource = look_up("resource", f'MID({term},FIND(" ",{term})+1,{_GAP})', "number")
        yield Step(f"resource{n}", f'IF({term}="",0,{resource})')
    typed = 'LEN([amount_terms])-LEN(SUBSTITUTE([amount_terms],"T",""))+1'
    read = "+".join(f"SIGN([figure{n}]+0*[resource{n}])" for n in TERMS)
    places = ",".join(f"ABS({exact(f'[figure{n}]')}-[figure{n}])<10^-12" for n in TERMS)
    total = "+".join(f"[figure{n}]" for n in TERMS)
    sound = f"AND({read}={typed},{places},LEN([amount_text])<={limits.NAME_LENGTH})"
    yield Step("amount", first(('[amount_text]=""', "0"), (sound, total), otherwise=UNKNOWN))


def _wanted() -> Iterator[Step]:
    """What a trade asks For, if it is one whole number of one thing."""
    yield Step("wanted_figure", 'LEFT([for_text],FIND(" ",[for_text])-1)')
    yield Step("wanted_name", f'MID([for_text],FIND(" ",[for_text])+1,{limits.TEXT_LENGTH})')
    starts = f'ISNUMBER(FIND(LEFT([wanted_name],1),"{ascii_lowercase}"))'
    alone = "SUMPRODUCT(--ISNUMBER(FIND([separator.key:],[wanted_name])))=0"
    plain = f"AND({starts},{alone},LEN([wanted_name])<={limits.NAME_LENGTH})"
    yield Step("wanted", f"IF({plain},{whole('[wanted_figure]')},{UNKNOWN})")


def _batches() -> Iterator[Step]:
    """An enchantment's Target, if it is one batch or one run of them."""
    run = swap("[target_text]", ("batches ", " "), ("batch ", " "), ("#", " "))
    yield Step("first_text", f'TRIM(LEFT({run},FIND("-",{run}&"-")-1))')
    yield Step("last_text", f'IFERROR(TRIM(MID({run},FIND("-",{run})+1,{limits.TEXT_LENGTH})),[first_text])')
    yield Step("last_batch", whole("[last_text]", limits.BATCHES))
    named = f"[last_batch]-{whole('[first_text]', limits.BATCHES)}+1"
    yield Step("run", f'IF(AND({does("enchant")},[unit_text]<>"",[target_text]<>""),{named},"")')
    agrees = 'AND(0+[run]>0,OR([quantity_text]="",[quantity]=[run]))'
    yield Step("named", first(('[run]=""', "0"), (agrees, "[run]"), otherwise=UNKNOWN))
