"""What stands around each line of a post: its headings, its spoilers' titles and the lines that introduce it.

Only the harmless forms are listed here. Whatever else such a line says is read with each order under it.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.orders.sentences.objections import NEGATIONS, RETRACTIONS
from loe.engine.orders.sentences.words import IFS, WHENS, word_set
from loe.formats.markup import TextLine
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.problems import Unreadable
from loe.rules.text import name_key

_HARMLESS = word_set(
    "order orders action actions my our the a of for from and this month month's monthly turn here here's are is as "
    "follows following below new revised updated corrected amended fixed final official actual current additional "
    "extra more other misc miscellaneous general main all ooc spoiler code summary list post part i we do will "
    "magic magical mage mages spell spells casting castings preparation preparations enchantment enchantments "
    "enchanting summon summons summoning summonings artifice artificing countermagic military army armies navy "
    "fleet troops forces units movement movements move moves build builds building construction production "
    "recruitment economy economic budget spending finance finances purchases research ether wealth diplomacy "
    "diplomatic trade trades gifts transfers domestic foreign affairs logistics "
    "hi hello hey everyone folks gm ok okay so right please thanks thank you thx cheers regards best re"
)
_WORD = re.compile(r"[^\W\d]+(?:'\w+)?|\d+")
_NAMES_ORDERS = re.compile(r"\borders\b", re.IGNORECASE)
_ORDERS_OF = re.compile(r"(?:\b(?:my|our) |['’]s )?\borders\b(?: for\b)?", re.IGNORECASE)
_OF_ORDERS = word_set("order orders following below above these those")
_TURN_COUNT = re.compile(r"\b(?:turn|part) #?\d+\b", re.IGNORECASE)
_CONDITION = re.compile(rf"\W*(?:but |and )?(?:{'|'.join((*IFS, *WHENS))})\b", re.IGNORECASE)
_QUOTE_START = re.compile(r".*\b(?:said|wrote):|\W*(?:original|forwarded) message\W*|quote:|originally posted by .*")
_QUOTE_END = re.compile(r"click to (?:expand|shrink)\W*")
_SPEAKER = re.compile(
    r"(?:\[[\d:apm ]{4,9}\] ?)?(.{1,40}?)(?: -)? (?:today at|yesterday at|[\d/.-]{8,10},?) \d+:\d\d.{0,6}"
)
_FURNITURE = re.compile(
    r"(?:from|to|cc): .*@.*|(?:sent|date|subject|joined|messages|location|last edited(?: by \w+)?): .*"
    r"|#\d+|(?:(?:like|quote|reply|report|share|edit) ?)+|sent from my .*|(?:today|yesterday) at \d+:\d\d.{0,6}"
)
"""What a forum page or a mail program puts around a post."""
_MOST_TITLE_WORDS = 8
_MOST_PLAIN_WORDS = 4
_MOST_FRAMES = 20
_QUOTATION, _BOLD, _COLON, _PLAIN = 0, 7, 8, 9
"""The levels of frames that are no headings. A heading's is from 1 to 6."""


class Frame(Struct):
    """A line that stands over others. It ends at the next frame of its level or a lower one."""

    text: str
    level: float
    spoilers: tuple[str, ...] = ()
    depth: int = -1
    """For an item of a list, which stands over the deeper items only."""
    first_line: TextLine | None = None
    is_distant: bool = False
    """Whether a blank line has come since its first lines, so that it may have ended."""


class Setting(NamedTuple):
    """Where one line of a post stands."""

    line: TextLine
    is_frame: bool
    """Whether it is there only to head other lines, or is a part of the page around the post."""
    over: tuple[str, ...] = ()
    """What stands over it, outermost first."""
    in_doubt: tuple[str, ...] = ()
    """What may or may not stand over it."""
    is_under_orders: bool = False


def words_of(text: str) -> list[str]:
    """Return the text's words and figures, folded."""
    return _WORD.findall(name_key(text))


def speaks_of_orders(text: str) -> bool:
    """Say whether a line points at other lines, as `the following` does."""
    return not _OF_ORDERS.isdisjoint(words_of(text))


def is_part_of_the_page(text: str) -> bool:
    """Say whether a forum, a chat or a mail program wrote the line."""
    return any(form.fullmatch(name_key(text)) for form in (_SPEAKER, _FURNITURE, _QUOTE_START))


def is_wary(text: str) -> bool:
    """Say whether a line that is no order may put a condition on its neighbours, or take them back."""
    words = words_of(text)
    is_pointed = len(words) <= _MOST_TITLE_WORDS or speaks_of_orders(text)
    is_unfinished = len(words) <= _MOST_PLAIN_WORDS or not text.endswith((".", "!"))
    has_condition = bool(_CONDITION.match(text)) and (is_pointed or is_unfinished)
    has_denial = not NEGATIONS.isdisjoint(words) and (is_unfinished or speaks_of_orders(text))
    return has_condition or (is_pointed and (has_denial or not RETRACTIONS.isdisjoint(words)))


def said_by(frame: str, power: str, now: int) -> str:
    """Return what a frame adds to the orders under it: nothing for `My orders`, `Ysolde` for `Ysolde's orders`."""
    harmless = _HARMLESS.union(words_of(power), words_of(f"{power}'s"))
    text = _TURN_COUNT.sub("", frame)
    telling = [word for word in words_of(text) if word not in harmless or word == "month"]
    if harmless.issuperset(telling):
        return ""
    with suppress(Unreadable):
        if not "".join(telling).isdigit():
            month = parse_turn(" ".join(telling), now)
            return "" if month == now else f"Month: {show_turn(month)}"
    return _ORDERS_OF.sub(" ", text).strip(" :,") or text


def with_quotations_marked(lines: Sequence[TextLine]) -> list[TextLine]:
    """Mark as quoted what a forum page shows between `Ilse said:` and `Click to expand`."""
    marked = list(lines)
    starts = []
    for at, line in enumerate(lines):
        if _QUOTE_START.fullmatch(name_key(line.text)):
            starts.append(at)
        elif _QUOTE_END.fullmatch(name_key(line.text)):
            first = starts.pop() if starts else at
            marked[first : at + 1] = [
                each if each.quoted else replace(each, quoted=True) for each in marked[first : at + 1]
            ]
    return marked


def settings(
    lines: Sequence[TextLine], titles: Container[TextLine], is_order: Callable[[TextLine], bool]
) -> Iterator[Setting]:
    """Yield where each line stands. `titles` are the lines that name the power or the month."""
    speakers = {said[1] for line in lines if (said := _SPEAKER.fullmatch(name_key(line.text)))}
    frames: list[Frame] = []
    for at, line in enumerate(lines):
        key = name_key(line.text)
        frames = [frame for frame in frames[-_MOST_FRAMES:] if _goes_on(frame, line)]
        if _SPEAKER.fullmatch(key):
            frames = [Frame(line.text, _QUOTATION)] if len(speakers) > 1 else []
        elif line in titles or _FURNITURE.fullmatch(key):
            frames = [frame for frame in frames if frame.level < _PLAIN - 1 / 2 or is_wary(frame.text)]
            if _is_orders_title(line, titles):
                frames.append(Frame("Orders", line.heading or _level(line) - 1 / 2, line.spoilers))
        elif (level := _frame_level(line, lines[at + 1 : at + 2], is_order)) is not None:
            frames = [frame for frame in frames if _stands_over(frame, level, line)]
            frames.append(Frame(line.text, level, line.spoilers, line.depth if line.item else -1))
        else:
            yield _setting(line, frames)
            for frame in frames:
                frame.first_line = frame.first_line or line
            continue
        yield Setting(line, is_frame=True)


def _goes_on(frame: Frame, line: TextLine) -> bool:
    frame.is_distant |= bool(frame.first_line) and line.after_gap and frame.level > _BOLD
    if frame.is_distant and frame.first_line and frame.first_line.item and not line.item:
        return False
    is_over = frame.level == _PLAIN and (frame.is_distant or line.code) and not is_wary(frame.text)
    return line.spoilers[: len(frame.spoilers)] == frame.spoilers and line.depth > frame.depth and not is_over


def _stands_over(frame: Frame, level: float, line: TextLine) -> bool:
    """A frame outlasts one in a spoiler, a list or a code block under it, and a warning waits for its first line."""
    is_inner = len(line.spoilers) > len(frame.spoilers) or line.item or line.code
    is_waiting = not frame.first_line and is_wary(frame.text)
    return frame.level < level or frame.level == _QUOTATION or is_inner or is_waiting


def _level(line: TextLine) -> int:
    is_bold = line.bold and not line.item
    return line.heading or (_BOLD if is_bold else _COLON if line.text.endswith(":") else _PLAIN)


def _is_orders_title(line: TextLine, titles: Container[TextLine] = ()) -> bool:
    words = words_of(line.text)
    is_short = line in titles or len(words) <= _MOST_TITLE_WORDS
    is_set_off = _level(line) < _PLAIN or (_HARMLESS.issuperset(words) and line not in titles)
    return "orders" in words and is_short and is_set_off


def _frame_level(line: TextLine, following: Sequence[TextLine], is_order: Callable[[TextLine], bool]) -> float | None:
    """None if the line is no frame. One that names orders outranks others of its look."""
    if _QUOTE_START.fullmatch(name_key(line.text)):
        return _QUOTATION
    if line.table or line.struck or is_order(line):
        return None
    words = words_of(line.text)
    level = _level(line)
    if level < _PLAIN or _is_orders_title(line):
        return level - 1 / 2 if "orders" in words and not line.heading else level
    if not following:
        return None
    is_parent = line.item and following[0].depth > line.depth
    is_label = len(words) <= _MOST_PLAIN_WORDS and line.text[0].isupper() and line.text[-1] not in ".!?"
    is_lead = not following[0].after_gap and (is_label or line.text.endswith(",") or is_wary(line.text))
    is_pointer = "orders" in words or (is_wary(line.text) and speaks_of_orders(line.text))
    return level if is_parent or is_pointer or (is_lead and not line.item) else None


def _setting(line: TextLine, frames: Sequence[Frame]) -> Setting:
    """A title that names the orders shields them from the story's headings above it, but not from a warning."""
    around: list[Frame] = []
    for inside in range(len(line.spoilers) + 1):
        around += [Frame(line.spoilers[inside - 1], 1)] if inside else []
        around += [frame for frame in frames if len(frame.spoilers) == inside]
    named = [at for at, frame in enumerate(around) if _NAMES_ORDERS.search(frame.text) and frame.level < _PLAIN]
    first = named[0] if named else 0
    doubted = [f for f in around[:first] if f.level == _QUOTATION or is_wary(f.text) or "orders" in words_of(f.text)]
    doubted += [frame for frame in around[first:] if frame.is_distant or frame.level == _QUOTATION]
    return Setting(
        line,
        is_frame=False,
        over=tuple(frame.text for frame in around[first:] if frame not in doubted),
        in_doubt=tuple(frame.text for frame in doubted),
        is_under_orders=bool(named),
    )


def lines_under_orders(lines: Iterable[TextLine], is_order: Callable[[TextLine], bool]) -> Iterator[TextLine]:
    """Yield those in a spoiler or under a heading that names orders."""
    return (setting.line for setting in settings(list(lines), (), is_order) if setting.is_under_orders)
