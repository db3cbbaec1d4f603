"""An order, and the table of its columns.

A column is one field of `Order`, in the sheet's order. The Orders sheet, the web form, sentences, summaries and the
reference all follow from it.
"""

# ruff: noqa: RUF009

from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import partial
from typing import Any

from loe.engine.model.power import Spell
from loe.engine.model.situation import Situation
from loe.engine.orders import columns
from loe.engine.orders.columns import OPTIONS, OrderColumn, OwnPhrases, ParseContext, numeric, plain
from loe.engine.orders.speech import Sense, Speech
from loe.rules import limits
from loe.rules.amounts import Amounts, parse_amounts, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.magic import Magic
from loe.rules.numbers import format_number, parse_whole
from loe.rules.ranks import CLASSES, RANGES, Range, parse_aoe, parse_range
from loe.rules.rows import UNREAD_LINE, Cells
from loe.rules.text import name_key
from loe.rules.units import parse_advancement


@dataclass(frozen=True)
class Order:
    """One order, with a field for each column. A blank or unreadable cell leaves its field at the default."""

    action: str = OrderColumn(
        "Action",
        "What to do.",
        aliases=("Order", "Order type"),
        required=True,
        width=10,
        parse=None,
        any_action=True,
        summarised=False,
    ).as_field()
    mage: str = OrderColumn(
        "Mage",
        "A mage, a circle, or one member of a circle.",
        phrase="by {}",
        speech=Speech(Sense.MAGE | Sense.NEW, "cast by", hints="{}, with, using, via, ({}), for, from", looked_up=True),
        aliases=("Caster", "Mages", "Casters", "Cast by", "Who"),
    ).as_field()
    magic: Magic = OrderColumn(
        "Magic",
        "The categories and levels used, as in Destruction 4 + Movement 3; or a name from the Spellbook.",
        phrase="{}",
        speech=Speech(
            Sense.MAGIC | Sense.SPELL | Sense.NEW,
            hints="with, using, of, spell, at, via, by, ({}), with help of, with the help of, by means of, through",
            guesses="in",
            looked_up=True,
        ),
        aliases=("Spell", "Magic used", "Categories", "Schools"),
        width=24,
        parse=columns.read_magic,
        show=columns.show_sorted_magic,
        kept_as_typed=True,
    ).as_field({})
    aoe: int | None = OrderColumn(
        "AoE",
        "A spell's area: III, 3, 500 people or cruiser. Blank is class 0.",
        phrase="class {}",
        speech=Speech(
            Sense.AREA | Sense.SIZE, "{}, with, at, to, up to, ->", hints="({}), over, covering, on, in, until, of"
        ),
        aliases=("Area of Effect", "Area", "AoE class", "Class"),
        width=6,
        choices=CLASSES,
        parse=plain(parse_aoe),
        show=CLASSES.__getitem__,
        misplaced="only spells take an area; clear the AoE of this {}",
        harmless=(None, 0),
    ).as_field(None)
    unit: str = OrderColumn(
        "Unit",
        "The unit to enchant, summon, artifice, build, move, disband, give or trade.",
        phrase="{}",
        speech=Speech(Sense.UNIT | Sense.NEW, hints="on, onto, upon, of, with, ->", guesses="for, to", looked_up=True),
        aliases=("Units", "Design"),
    ).as_field()
    quantity: Fraction | None = OrderColumn(
        "Quantity",
        "How many castings or batches; for a summoning, the share of a batch. Blank is 1.",
        phrase="× {}",
        speech=Speech(
            Sense.NUMBER | Sense.COUNT,
            "{}, all {}, all {} batches, {} x, {} times, {} batches, {} batch, x {} batches, x {} batch, "
            "{} castings, {} copies",
            words={
                "1": "once, a batch",
                "2": "twice",
                "3": "thrice",
                "1/2": "half a batch, a half batch, half batch",
            },
        ),
        aliases=("Qty", "Count", "How many", "Times", "Batches"),
        width=9,
        parse=numeric(columns.parse_quantity),
        show=format_number,
        misplaced="{} takes no Quantity; clear it",
        harmless=(1,),
    ).as_field(None)
    options: tuple[str, ...] = OrderColumn(
        "Options",
        f"With commas between them: {', '.join(OPTIONS)}.",
        phrase="({})",
        speech=Speech(Sense.NOTHING, words=columns.SPOKEN_OPTIONS),
        aliases=("Option", "Flags"),
        width=11,
        choices=OPTIONS,
        parse=plain(columns.parse_options),
        show=", ".join,
        any_action=True,
    ).as_field(())
    name: str = OrderColumn(
        "Name",
        "A name for a new casting, the name of one that exists, or an item of the catalogue.",
        phrase="'{}'",
        speech=Speech(
            Sense.CASTING | Sense.SPELL | Sense.NEW, "named, called", hints="{}, as, with, using", looked_up=True
        ),
        aliases=("Spell name", "Casting name", "Casting"),
        mechanical=False,
    ).as_field()
    amount: Amounts = OrderColumn(
        "Amount",
        "Resources, as in 5 Ether, 2 Geodes.",
        phrase="{}",
        speech=Speech(Sense.AMOUNT, hints="with, paying, of", guesses="for, in exchange for, in return for"),
        aliases=("Resources",),
        parse=numeric(parse_amounts),
        show=show_amounts,
    ).as_field({})
    target: str = OrderColumn(
        "Target",
        "A power or mage to give to, batch numbers to enchant, or what a spell is aimed at.",
        phrase="to {}",
        speech=Speech(
            Sense.POWER | Sense.MAGE | Sense.BATCHES | Sense.NEW,
            "on, against, targeting, aimed at, vs, vs., versus",
            hints="{}, with, at, upon, ->, @, to @",
        ),
        aliases=("To", "Recipient", "Targets"),
        width=12,
        parse=plain(str),
    ).as_field()
    capabilities: int = OrderColumn(
        "Capabilities",
        "How many an enchantment adds. Blank is 1.",
        phrase="adding {} capabilities",
        speech=Speech(
            Sense.NUMBER, "adding {} capability, with {} capabilities, {} capabilities, {} capability, +, with +"
        ),
        aliases=("Caps", "Capability"),
        width=12,
        parse=numeric(partial(parse_whole, least=1, most=limits.QUANTITY)),
        summarised=False,
    ).as_field(1)
    magic_level: Fraction | None = OrderColumn(
        "ML",
        "An enchantment's magic level. Blank is the highest level in its Magic.",
        phrase="ML {}",
        speech=Speech(Sense.NUMBER, "at ML"),
        aliases=("Magic level",),
        width=5,
        parse=numeric(parse_advancement),
        show=format_number,
        summarised=False,
    ).as_field(None)
    phase: str = OrderColumn(
        "Phase",
        "A battle phase. Orders with the same label happen at the same moment. If battles are declared, "
        "it is one of their phases.",
        phrase="in {}",
        speech=Speech(
            Sense.PHASE | Sense.NEW, "during, in phase, {} phase, in {} phase, during {} phase", hints="{}, at, for"
        ),
        aliases=("Battle phase",),
        width=10,
        any_action=True,
    ).as_field()
    range: Range | None = OrderColumn(
        "Range",
        "How far a casting is sent. Beyond the mage's range it needs a ruling.",
        phrase="range {}",
        speech=Speech(Sense.RANGE, "at range, at {} range, {} range"),
        aliases=("Distance",),
        width=10,
        choices=tuple(RANGES),
        parse=plain(parse_range),
        summarised=False,
    ).as_field(None)
    source: str = OrderColumn(
        "From",
        "The place that a move starts from, if the unit or circle is in several.",
        phrase="from {}",
        speech=Speech(Sense.PLACE | Sense.NEW, "out of"),
        aliases=("From place", "Origin"),
        width=12,
    ).as_field()
    place: str = OrderColumn(
        "Place",
        "Where it happens, if not where the mage is; where a move goes or new batches arrive. "
        "Put a new place in quotation marks if it is like one that you know.",
        phrase="at {}",
        speech=Speech(
            Sense.PLACE | Sense.NEW,
            "@, over, upon, ->",
            hints="{}, in, on, to, ({})",
            guesses="at, against, targeting, aimed at, near, around, across, into, above",
        ),
        aliases=("Location", "Where", "Destination"),
        parse=plain(columns.parse_place),
        kept_as_typed=True,
        width=12,
    ).as_field()
    vessel: str = OrderColumn(
        "Vessel",
        "What a stored casting is kept in. Blank is the mage herself.",
        phrase="kept in {}",
        speech=Speech(Sense.VESSEL | Sense.NEW, "stored in, held in, sealed in, it in", hints="in, into, inside"),
        aliases=("Stored in", "Container"),
        width=12,
        mechanical=False,
        summarised=False,
    ).as_field()
    wanted: dict[str, Fraction] = OrderColumn(
        "For",
        "What a trade asks in return, as in 3 Geodes, 1 Sunfall.",
        phrase="for {}",
        speech=Speech(Sense.GOODS, "in exchange for, in return for, against, <->, <=>, {} in return", guesses="{}"),
        aliases=("In return", "In exchange for"),
        parse=numeric(columns.parse_wanted),
        show=columns.show_wanted,
    ).as_field({})
    delivery: int | None = OrderColumn(
        "Delivery",
        "The month in which a build's batches or a move's travellers arrive, as in Y1 M6.",
        phrase="due {}",
        speech=Speech(
            Sense.MONTH,
            "due in, due by, arriving, arriving in, arriving by, arrives in, arrive in, ready, ready by, ready in",
            hints="by, in, for",
        ),
        aliases=("Due", "Delivery month"),
        width=9,
        parse=columns.read_month,
        show=show_turn,
        summarised=False,
    ).as_field(None)
    month: int | None = OrderColumn(
        "Month",
        "Holds the order until that month, as in Y1 M6.",
        phrase="held until {}",
        speech=Speech(Sense.MONTH, "hold until", hints="in, from, starting, starting in, on", guesses="{}, for"),
        aliases=("Hold until",),
        width=8,
        parse=columns.read_month,
        show=None,
        any_action=True,
        summarised=False,
    ).as_field(None)
    repeat: int = OrderColumn(
        "Repeat",
        "monthly, or for how many months it runs in all.",
        phrase="repeat {}",
        speech=Speech(
            Sense.NUMBER,
            "repeat for, repeating, repeat {} months, repeat for {} months, every month for {} months, "
            "monthly for {} months",
            words={"monthly": columns.EVERY_MONTH},
        ),
        aliases=("Repeats", "Recurring"),
        width=9,
        parse=plain(columns.parse_repeat),
        show=None,
        any_action=True,
        summarised=False,
    ).as_field(1)
    """For how many months it runs, this one included; or MONTHLY."""
    condition: str = OrderColumn(
        "If",
        "What must be so for the order to run, as in: they sign. The moderator judges it.",
        speech=Speech(Sense.CONDITION, "{}", prose=True),
        aliases=("Condition", "Only if"),
        parse=plain(str),
        any_action=True,
        mechanical=False,
        summarised=False,
    ).as_field()
    claimed_cost: str = OrderColumn(
        "Claimed cost",
        "What you make the cost, as in 3 Ether. A check or an audit compares it.",
        phrase="costing {}",
        speech=Speech(
            Sense.AMOUNT,
            "cost, costs, =, total, at a cost of, for a total of, total cost, subtotal, debit, "
            "{} in all, {} total, {} in total",
            hints="{}, (-{}), [-{}], for",
        ),
        aliases=("Expected cost", "My cost"),
        width=10,
        parse=None,
        show=None,
        any_action=True,
        summarised=False,
    ).as_field()
    note: str = OrderColumn(
        "Note",
        "For you and the moderator. It changes nothing.",
        speech=Speech(Sense.NOTHING, guesses="{}, ({}), to", prose=True),
        aliases=("Notes", "Comment", "Comments", "Remarks"),
        width=30,
        parse=None,
        show=None,
        any_action=True,
        kept_as_typed=True,
        summarised=False,
    ).as_field()

    spell: str = ""
    """The Spellbook's name for the magic, if the order cites one."""

    def value(self, column: str) -> Any:
        """Return the field that holds the column of that name."""
        return getattr(self, _FIELDS[column])

    def held_until(self, turn: int) -> int | None:
        """Return the month for which it waits, if that is later than `turn`."""
        return self.month if self.month is not None and self.month > turn else None

    def cells(self, **instead: object) -> dict[str, str]:
        """Return what it orders, in one spelling, without when it runs or its notes. `instead` replaces some fields."""
        values = vars(self) | instead
        return {header: show(values[name]) for header, name, show, blank in _STORED if values[name] != blank}


_DECLARED = [each for each in fields(Order) if each.metadata]
COLUMNS: dict[str, OrderColumn] = {each.metadata["column"].name: each.metadata["column"] for each in _DECLARED}
"""By header, in the sheet's order."""
_FIELDS = {each.metadata["column"].name: each.name for each in _DECLARED}


def _starting_with(*names: str) -> tuple[OrderColumn, ...]:
    """Those columns, and then the others in the sheet's order."""
    return tuple(COLUMNS[name] for name in dict.fromkeys((*names, *COLUMNS)))


# Order ids, dice labels and the ledger's memos are made in these two orders, so they must never change.
_IN_STORED_ORDER = _starting_with("Action", "Mage", "Magic", "AoE", "Unit", "Quantity", "Capabilities", "ML")
_STORED = [
    (each.name, _FIELDS[each.name], each.show, Order().value(each.name)) for each in _IN_STORED_ORDER if each.show
]
IN_SPOKEN_ORDER = _starting_with(
    "Name", "Magic", "AoE", "Unit", "Quantity", "Amount", "Options", "Mage", "Target", "For", "From", "Place", "Phase"
)


def describe(cells: Mapping[str, str], own_phrases: OwnPhrases) -> str:
    """Return an order's summary, as in `cast Destruction 4 class III by Ysolde`. It leaves some columns out."""
    if UNREAD_LINE in cells:
        return cells[UNREAD_LINE]
    phrases = [cells.get("Action", "(no action)")]
    for column in IN_SPOKEN_ORDER:
        if column.summarised and column.name in cells:
            text = cells[column.name]
            phrase = "({})" if column.name == "AoE" and len(text) > len("III") else column.phrase_among(own_phrases)
            phrases.append(phrase.format(text) if phrase else f"{column.name}: {text}")
    return " ".join(phrases)


def read_order(cells: Cells, action: str, spellbook: Mapping[str, Spell], situation: Situation) -> Order:
    """Parse the row's cells. Each one that cannot be read adds a fault to `cells`."""
    reading = ParseContext(spellbook, situation, cells.row.mark)
    typed = cells.row.cells
    read = ((column, _read_cell(cells, column, reading)) for column in _IN_STORED_ORDER if column.name in typed)
    values = {_FIELDS[column.name]: value for column, value in read if value is not None}
    spell = spellbook.get(name_key(typed.get("Magic", "")))
    values |= {"action": action, "spell": spell.name if spell else ""}
    return Order(**values)


def _read_cell(cells: Cells, column: OrderColumn, reading: ParseContext) -> Any:
    parse = column.parse
    if parse is None:
        return cells.row.cells[column.name]
    return cells.get(column.name, lambda text: parse(text, reading), None)
