"""What stands around each line of a post: its headings, its spoilers' titles and the lines that introduce it.

Only the harmless forms are known. Whatever else such a line says is read with each order under it.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from loe.engine.orders.sentences.vocabulary import HARMLESS, IFS, NEGATIONS, POINTERS, RETRACTIONS, TIMES, WHENS
from loe.formats.markup import TextLine
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.problems import Unreadable
from loe.rules.text import name_key

SENTENCE_END = re.compile(r"(?<=[\w)][.!?]) (?=[A-Z])(?<!\b(?:Dr|Mr|St)\. )")
_TURN_COUNT = re.compile(r"\b(?:turn|part) #?\d+\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]+(?:'\w+)?|\d+")
_ORDERS_OF = re.compile(r"(?:\b(?:my|our) |['’]s )?\borders\b(?: for\b)?", re.IGNORECASE)
_CONDITION = re.compile(rf"\W*(?:but |and )?(?:{'|'.join((*IFS, *WHENS))})\b")
_OTHER_TIME = re.compile(rf"\b(?:last|next) (?:{'|'.join(TIMES)})\b")
_QUOTE_START = re.compile(r".*\b(?:said|wrote):|\W*(?:original|forwarded) message\W*|quote:|originally posted by .*")
_QUOTE_END = re.compile(r"click to (?:expand|shrink)\W*")
_STAMP = re.compile(r"\[[\d:apm ]{4,11}\] ?<?([^:>]{1,40})[:>] ?|(?:#|order #?)\d+[:.)]? (?=[a-z])", re.IGNORECASE)
"""What a chat, or a player who numbers orders, puts before a line."""
_SPEAKER = re.compile(
    r"(?:\[[\d:apm ]{4,9}\] ?)?(.{1,40}?)(?: -)? (?:today at|yesterday at|[\d/.-]{8,10},?) \d+:\d\d.{0,6}"
)
_FURNITURE = re.compile(
    r"(?:from|to|cc): .*@.*|(?:sent|date|subject|re|joined|messages|posts|location|reactions): .*|last edited\b.*"
    r"|#\d+|(?:(?:like|quote|reply|report|share|edit|top) ?)+|sent from my .*|(?:today|yesterday) at \d+:\d\d.{0,6}"
    r"|(?:.*» )?(?:\w{3} )?\w{3,9} \d\d?, \d{4}(?: (?:at )?\d+:\d\d.{0,6})?|\W+\d*"
)
"""What a forum page or a mail program puts around a post."""
_SHORT_LINE = 8
_MOST_FRAMES = 20
_VOICE, _BOLD, _COLON, _PLAIN = 0, 7, 8, 9
"""The levels of frames that are no headings. A heading's is from 1 to 6."""


class _Frame(NamedTuple):
    """A line that stands over others. It ends at the next frame of its level or a lower one."""

    text: str
    level: float
    spoilers: tuple[str, ...] = ()
    depth: int = -1
    """For an item of a list, which stands over the deeper items only."""


class Setting(NamedTuple):
    """Where one line of a post stands. `over` it are its frames, outermost first, or None if it is one."""

    line: TextLine
    over: tuple[str, ...] | None = None
    is_under_orders: bool = False
    is_inside: bool = True
    """Whether it is in the part of the post that holds the orders."""


def words_of(text: str) -> list[str]:
    """Return the text's words and figures, folded."""
    return _WORD.findall(name_key(text))


def is_of_the_page(text: str) -> bool:
    """Say whether a forum, a chat or a mail program wrote the line."""
    return any(form.fullmatch(name_key(text)) for form in (_SPEAKER, _FURNITURE, _QUOTE_START))


def is_wary(text: str) -> bool:
    """Say whether a line that is no order may put a condition on its neighbours, or take them back."""
    words, key = words_of(text), name_key(text)
    points, is_unfinished = not POINTERS.isdisjoint(words), not text.endswith((".", "!"))
    takes_back = not RETRACTIONS.isdisjoint(words) or _OTHER_TIME.search(key)
    if (takes_back or _CONDITION.match(key)) and (points or len(words) <= _SHORT_LINE):
        return True
    denies = not NEGATIONS.isdisjoint(words) or _CONDITION.match(key)
    return bool(denies) and (points or is_unfinished or len(words) <= _SHORT_LINE // 2)


def said_by(frame: str, power: str, now: int) -> str:
    """Return what a frame adds to the orders under it: nothing for `My orders`, `Ysolde` for `Ysolde's orders`."""
    harmless = HARMLESS.union(words_of(f"{power} {power}'s"))
    text = _TURN_COUNT.sub("", frame if is_wary(frame) else SENTENCE_END.split(frame)[-1])
    telling = [word for word in words_of(text) if word not in harmless or word == "month"]
    if harmless.issuperset(telling):
        return ""
    with suppress(Unreadable):
        if not "".join(telling).isdigit():
            month = parse_turn(" ".join(telling), now)
            return "" if month == now else f"Month: {show_turn(month)}"
    return _ORDERS_OF.sub(" ", text).strip(" :,") or text


def as_posted(lines: Iterable[TextLine]) -> list[TextLine]:
    """Give a chat's stamps lines of their own, and mark as quoted what is between `X said:` and `Click to expand`."""
    posted: list[TextLine] = []
    starts = []
    for line in lines:
        stamp = None if line.table else _STAMP.match(line.text)
        if stamp and stamp[1]:
            posted.append(TextLine(line.number, f"{stamp[1]} today at 0:00", quoted=line.quoted))
        posted += [replace(line, text=text)] if (text := line.text[stamp.end() if stamp else 0 :]) else []
        if _QUOTE_START.fullmatch(name_key(text)):
            starts.append(len(posted) - 1)
        elif _QUOTE_END.fullmatch(name_key(text)):
            first = starts.pop() if starts else -1
            posted[first:] = [each if each.quoted else replace(each, quoted=True) for each in posted[first:]]
    return posted


def settings(
    lines: Sequence[TextLine], titles: Container[TextLine], is_order: Callable[[TextLine], bool]
) -> Iterator[Setting]:
    """Yield where each line stands. `titles` are the lines that name the power or the month."""
    speakers = {said[1] for line in lines if (said := _SPEAKER.fullmatch(name_key(line.text)))}
    frames: list[_Frame] = []
    waiting: list[_Frame] = []  # Warnings that have had no line under them yet, which no other frame ends.
    for before, line, following in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        frames = [frame for frame in frames[-_MOST_FRAMES:] if _goes_on(frame, before, line)]
        if speaker := _SPEAKER.fullmatch(name_key(line.text)):
            frames = [_Frame(speaker[1], _VOICE)] if len(speakers) > 1 else [*filter(lambda f: is_wary(f.text), frames)]
        elif line in titles or _FURNITURE.fullmatch(name_key(line.text)):
            frames = [frame for frame in frames if frame.level < _PLAIN or is_wary(frame.text)]
            if "orders" in words_of(line.text) and _look(line) < _PLAIN:
                frames.append(_Frame("Orders", _look(line) - 1 / 2, line.spoilers))
        elif (level := _level(line, following, is_order)) is not None:
            lasting = frames if line.item or line.code else waiting
            kept = (f for f in frames if f.level < (level or 1) or f.spoilers != line.spoilers or f in lasting)
            frames = [*kept, _Frame(line.text, level, line.spoilers, line.depth if line.item else -1)]
            waiting = [*waiting[-_MOST_FRAMES:], frames[-1]] if is_wary(line.text) else waiting
        else:
            waiting = []
            yield _setting(line, frames)
            continue
        yield Setting(line)


def _goes_on(frame: _Frame, before: TextLine | None, line: TextLine) -> bool:
    """A plain line's reach ends with its paragraph, and a colon's with its list; but not a warning's."""
    ends_a_list = before and before.item and not line.item and line.after_gap and frame.level > _BOLD
    is_over = (ends_a_list or (frame.level == _PLAIN and (line.after_gap or line.code))) and not is_wary(frame.text)
    return line.spoilers[: len(frame.spoilers)] == frame.spoilers and line.depth > frame.depth and not is_over


def _look(line: TextLine) -> int:
    is_colon = line.text.endswith(":") or line.text.startswith("Spoiler: ")
    return line.heading or (_BOLD if line.bold and not line.item else _COLON if is_colon else _PLAIN)


def _level(line: TextLine, following: TextLine | None, is_order: Callable[[TextLine], bool]) -> float | None:
    """None if the line is no frame. One that names orders outranks others of its look."""
    words, look = words_of(line.text), _look(line)
    if _QUOTE_START.fullmatch(name_key(line.text)):
        return _VOICE
    if line.table or line.struck or is_order(line):
        return None
    if look < _PLAIN or ("orders" in words and HARMLESS.issuperset(words)):
        return look - 1 / 2 if "orders" in words and not line.heading else look
    if not following:
        return None
    is_label = len(words) <= _SHORT_LINE and line.text[0].isupper() and line.text[-1] not in ".!?"
    is_lead = not following.after_gap and (is_label or line.text.endswith(",") or is_wary(line.text))
    is_pointer = "orders" in words or (is_wary(line.text) and not POINTERS.isdisjoint(words))
    return look if is_pointer or (following.depth > line.depth if line.item else is_lead) else None


def _setting(line: TextLine, frames: Sequence[_Frame]) -> Setting:
    """A title that names the orders shields them from the story's headings above it, but not from a warning."""
    spoilers = (_Frame(title, 1, line.spoilers[:inside]) for inside, title in enumerate(line.spoilers, 1))
    around = sorted((*spoilers, *frames), key=lambda frame: len(frame.spoilers))
    named = [at for at, frame in enumerate(around) if "orders" in words_of(frame.text) and frame.level < _PLAIN]
    above = around[: named[0] if named else 0]
    story = [f for f in above if not (f.level == _VOICE or is_wary(f.text) or "orders" in words_of(f.text))]
    return Setting(line, tuple(frame.text for frame in around if frame not in story), is_under_orders=bool(named))
