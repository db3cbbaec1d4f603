"""Converts what formats 1 and 2 stored, as it is read. No other module knows of them.

The stored bytes never change. A document is decoded to plain JSON and walked beside today's type, and each object that
stands for a type in `_CONVERSIONS` is reshaped by that type's function, wherever it is nested. To change a stored type,
write such a function and list it there. Format 2 only added fields to format 1, so one conversion serves both.

Those formats kept many facts only as words. The patterns here are the words of that time, and never follow a rewording.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from io import BytesIO
from typing import Any, TypeAlias, TypeVar
from zipfile import BadZipFile, ZipFile

from msgspec import inspect, json
from msgspec.structs import replace

from loe.engine.model.battles import Battle, BattlePhase, battle_of
from loe.engine.model.codec import FORMAT, decode, encode, fingerprint
from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Power
from loe.engine.model.records import Entry, EntryKind, Notice, NoticeKind, Release, Result, Source, SourceKind
from loe.engine.model.situation import Answer, Question, Ruling
from loe.engine.model.submission import Channel, ListedOrder, OrderFile, Submission, numbered
from loe.engine.model.world import World
from loe.engine.orders.action import Aftermath
from loe.engine.phases.contest import meetings
from loe.engine.phases.month import Month
from loe.engine.phases.plan import plan
from loe.rules.amounts import Account, PriceInputs
from loe.rules.calendar import parse_turn
from loe.rules.house import HouseRules
from loe.rules.ranks import CLASSES
from loe.rules.rows import Row
from loe.rules.sheet_names import LEFT_OUT
from loe.rules.text import name_key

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
    """An object is converted before what it holds, so its function sees that in the old shape, and may move it.

    It may also put a value of today's type in a field, which is then left as it is.
    """
    if not isinstance(value, dict | list):
        return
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
        case inspect.UnionType(), _:
            for member in shape.types:
                _walk(value, member)
        case inspect.DictType(), dict():
            for item in value.values():
                _walk(item, shape.value_type)
        case inspect.CollectionType(), list():
            for item in value:
                _walk(item, shape.item_type)


# Entries

_KINDS = {
    Account.OPENING: EntryKind.OPENING,
    Account.INCOME: EntryKind.INCOME,
    Account.UPKEEP: EntryKind.UPKEEP,
    Account.CORRECTIONS: EntryKind.CORRECTION,
}
_FIGURE = r"(\d{1,12}(?:\.\d{1,12}|/[1-9]\d{0,11})?)"
_BATCHES = re.compile(rf"(?:^|× |^instalment on ){_FIGURE} batch")
_ENCHANTMENT = re.compile(rf"\(ML {_FIGURE} − TL {_FIGURE}\)")
_CAPABILITIES = re.compile(r"(\d{1,12}) capabilities ×")
_DOOMSDAY = re.compile(r"doomsday level (\d+):.*? × class (\S+) = ")
_DOOMSDAY_CHARGE = re.compile(r"level (\d+) × \((\d) − (\d)\)")


def with_facts(entry: Entry) -> Entry:
    """Gives an entry that was stored without them its kind, its source and its price's inputs."""
    kind = _kind(entry)
    if kind is EntryKind.INSTALMENT:
        return replace(entry, kind=kind, inputs=price_inputs(entry.memo))
    is_itemised = kind in (EntryKind.INCOME, EntryKind.UPKEEP, EntryKind.ARRIVAL_UPKEEP)
    return replace(entry, kind=kind, source=_source(entry) if is_itemised else None, inputs=price_inputs(entry.working))


def _kind(entry: Entry) -> EntryKind:
    last = entry.postings[-1]
    if entry.reverses:
        return EntryKind.REVERSAL
    if last.account is Account.UPKEEP and entry.memo.startswith("first year's upkeep of "):
        return EntryKind.ARRIVAL_UPKEEP
    if last.account is Account.EXPIRED:
        return EntryKind.EXPIRY if entry.memo == "unspent and expired" else EntryKind.CORRECTION
    if last.account in (Account.GIFTS, Account.TRADES) and last.amount < 0:
        return EntryKind.DELIVERY if ", an order of " in entry.cause else EntryKind.RETURN
    if entry.memo.startswith("instalment on "):
        return EntryKind.INSTALMENT
    return _KINDS.get(last.account, EntryKind.PAYMENT)


def _source(entry: Entry) -> Source:
    match entry.cause.rpartition(", ")[2]:
        case "Assets sheet":
            return Source(SourceKind.ASSET, entry.memo.partition(": ")[2])
        case "Mages sheet":
            return Source(SourceKind.MAGES)
        case "Units sheet":
            return Source(SourceKind.UNIT, entry.memo.partition("upkeep of ")[2])
        case _:
            return Source(SourceKind.BUDGET)


@lru_cache(maxsize=1024)
def price_inputs(working: str) -> PriceInputs:
    """Reads a price's inputs out of its working."""
    if cast := _DOOMSDAY.search(working):
        return PriceInputs(doomsday_level=int(cast[1]), classes=(0, CLASSES.index(cast[2])))
    if charge := _DOOMSDAY_CHARGE.search(working):
        return PriceInputs(doomsday_level=int(charge[1]), classes=(int(charge[3]), int(charge[2])))
    count = None if working.startswith("spell: ") else _BATCHES.search(working)
    batches = Fraction(count[1] if count else 1)
    if not (levels := _ENCHANTMENT.search(working)):
        return PriceInputs(batches)
    capabilities = _CAPABILITIES.search(working)
    return PriceInputs(
        batches,
        level_gap=Fraction(levels[1]) - Fraction(levels[2]),
        capabilities=int(capabilities[1]) if capabilities else 1,
        doubled="× 2 to the year's end" in working,
    )


def _convert_entry(stored: Json) -> None:
    entry = with_facts(decode(encode(stored), Entry))
    stored.update(json.decode(encode(entry)))


# Results and notices

_FATE = r"(?:(\d+) )?(ready in|active until the end of|released|stored|dormant)(?: (Y\d+ M\d+))?"
_STAGES = {"ready in": "preparing", "active until the end of": "active"}
_TALLY = rf"(?P<name>.+?)(?: × (?P<count>\d+))?: (?P<fates>(?:{_FATE}(?:, | and )?)+)\."
_OUTCOME = re.compile(rf"(?P<rulings>(?:The moderator allowed the .*?\)\. )*){_TALLY}(?P<repeat> It repeats .*)?")
_PREPARED = re.compile(rf"Preparation finished\. {_TALLY}")
_BATTLE = re.compile(r"Battle (?:(?:declared|changed): (.+?), at .+: .+|withdrawn: (.+))\.")


def _tally(found: re.Match[str]) -> Json:
    total = int(found["count"] or 1)
    fates = [
        [[_STAGES.get(words, words), parse_turn(month) if month else 0], int(count or total)]
        for count, words, month in re.findall(_FATE, found["fates"])
    ]
    return {"names": {found["name"]: total}, "fates": fates}


def _convert_result(result: Json) -> None:
    result["remarks"] = result.pop("outcome", "")
    result["inputs"] = price_inputs("; ".join(result.get("working", ())))
    if found := _OUTCOME.fullmatch(result["remarks"]):
        result["tally"] = _tally(found)
        result["remarks"] = f"{found['rulings'].strip()}{found['repeat'] or ''}".strip()


def _convert_notice(notice: Json) -> None:
    if found := _PREPARED.fullmatch(notice["text"]):
        notice.update(kind=NoticeKind.PREPARED, subject=found["name"], tally=_tally(found))
    elif found := _BATTLE.fullmatch(notice["text"]):
        notice.update(kind=NoticeKind.BATTLE, subject=found[1] or found[2])
    elif notice["text"].startswith("Taken back: "):
        notice.update(kind=NoticeKind.TAKEN_BACK)


def _convert_release(release: Json) -> None:
    if "text" in release:
        release["text"] = release["text"].replace("spell is cast.", "spell survives it.")


def _convert_aftermath(aftermath: Json) -> None:
    aftermath.pop("upkeep", None)
    aftermath.pop("expired", None)


_RELEASE_NEWS = re.compile(r"(?:Word spreads of an? \w+ chaos surge|.+ released a doomsday spell)(?: at .+)?\.")


def _convert_month(month: Json) -> None:
    """Take the news of releases out, since it is now worded from the reports."""
    month["news"] = [line for line in month.get("news", ()) if not _RELEASE_NEWS.fullmatch(line)]
    month["newsmakers"] = None


# Orders


def _convert_submission(stored: Json) -> None:
    """The orders were layers over the standing ones, which only `with_lists` has."""
    layers = {name: stored.pop(name) for name in ("orders", "post", "battles") if stored.get(name)}
    main = [layers[name] for name in ("orders", "post") if name in layers]
    files = [*main, *(file | {"is_added": True} for file in layers.get("battles", ()))]
    files = [{name: file[name] for name in OrderFile.__struct_fields__ if name in file} for file in files]
    digests = [file["digest"] for file in files]
    found = {"files": files, "digests": digests, "is_sent": bool(main), "unconverted": layers}
    stored.update((name, value) for name, value in found.items() if value)


def with_lists(world: World) -> World:
    """Gives each submission that is still stored as layers the list that would have run."""
    for turn, inbox in world.inboxes.items():
        for submissions in (inbox.submissions, inbox.set_aside):
            for id, sent in submissions.items():
                if sent.unconverted:
                    standing = world.powers[id].standing if turn == world.turn else []
                    submissions[id] = replace(sent, orders=_flattened(sent.unconverted, standing))
    return world


def _flattened(layers: Json, standing: Sequence[Row]) -> tuple[ListedOrder, ...]:
    """The file or the standing orders, then the post, then what was added. Only a post undid a cancel."""
    orders = [(_wording(order.row), order) for order in numbered(standing, Channel.STANDING)]
    if "orders" in layers:
        orders = _worded(layers["orders"])
    cancelled: list[str] = []
    for file in filter(None, (layers.get("post"), *layers.get("battles", ()))):
        cancels = [wording for cancel in file.get("cancels", ()) for wording in cancel["wordings"]]
        cancelled += cancels
        orders = _without(orders, cancels)
        given = [wording for wording, _ in orders]
        orders += _without(_worded(file), given if file.get("is_post") else given + cancelled)
    return tuple(replace(order, number=number) for number, (_, order) in enumerate(orders, 1))


def _worded(file: Json) -> list[tuple[str, ListedOrder]]:
    """Each order, after a digest of the words in which it was first given."""
    orders = numbered(decode(encode(file["rows"]), list[Row]), Channel.POST if file.get("is_post") else Channel.FILE)
    return [(file.get("repeats", {}).get(str(at)) or _wording(order.row), order) for at, order in enumerate(orders)]


def _wording(row: Row) -> str:
    return fingerprint(sorted((column, name_key(text)) for column, text in row.cells.items() if column != "Note"))


def _without(orders: Iterable[tuple[str, ListedOrder]], wordings: Iterable[str]) -> list[tuple[str, ListedOrder]]:
    unwanted = Counter(wordings)
    kept = []
    for wording, order in orders:
        unwanted[wording] -= 1
        if unwanted[wording] < 0:
            kept.append((wording, order))
    return kept


_CONVERSIONS: dict[type, Callable[[Json], None]] = {
    Aftermath: _convert_aftermath,
    Entry: _convert_entry,
    Month: _convert_month,
    Notice: _convert_notice,
    Release: _convert_release,
    Result: _convert_result,
    Submission: _convert_submission,
}
"""By today's type, what reshapes an old object of it in place. A field that had its default value is absent."""


# What a document alone cannot tell


def with_batches_taken(result: Result, before: World, power: int, rules: HouseRules) -> Result:
    """Fills in which batches an order took, which format 1 did not record, by planning its month again.

    `before` is the world as it stood before the order was played.
    """
    if result.took_batches or not result.unit:
        return result
    owner = before.powers[power].copy()
    plan(owner, before.submission(owner), before.situation(rules), result.id)
    again = next((played for played in owner.log.results if played.id == result.id), result)
    return replace(result, took_batches=again.took_batches)


_ONCE_UNASKED = ("price", "distance", "late charge", "third casting", "design", "recruit", "site", "transfer")


def approve_what_was_not_asked(world: World, rules: HouseRules, version: str) -> None:
    """For a replay, approves the open month's questions on topics that the version which ran it never raised."""
    while version.startswith(("0.1.", "0.2.", "0.3.")):
        _, questions = _planned(world, rules)
        unasked = [question.id for question in questions if question.is_open and question.topic in _ONCE_UNASKED]
        if not unasked:
            break
        world.inbox.rulings |= dict.fromkeys(unasked, Ruling(Answer.APPROVE, "it needed no ruling then"))


def rename_rulings(world: World, rules: HouseRules, version: str) -> None:
    """Copies the open month's rulings to today's ids, if version 0.1 stored them.

    It had one id for any refusal of an order, and one for each casting that a counter met. A row whose castings had
    different verdicts is asked about again.
    """
    while version.startswith("0.1.") and (rulings := world.inbox.rulings):
        powers, _ = _planned(world, rules)
        old_keys = {
            question.id: [fingerprint(power.id, result.id.split("-")[2], "refusal")]
            for power in powers
            for result in power.log.results
            for question in result.questions
            if question.topic == "refusal"
        }
        situation = world.situation(rules)
        for met in meetings(powers, situation):
            labels = ((target.caster.id, target.release.casting.label) for target in met.targets.members)
            old_keys[met.question.id] = [fingerprint(met.watch.order, *label) for label in labels]
        given = {id: list(map(situation.ruling, keys)) for id, keys in old_keys.items() if id not in rulings}
        agreed = {
            id: old[0]
            for id, old in given.items()
            if old[0] and all(each and each.answer is old[0].answer for each in old)
        }
        if not agreed:
            break
        rulings |= agreed


def _planned(world: World, rules: HouseRules) -> tuple[list[Power], list[Question]]:
    powers = [power.copy() for power in world.playing]
    situation = world.situation(rules)
    return powers, [question for power in powers for question in plan(power, world.submission(power), situation)]


def with_battle(loss: EventRecord, turn: int, battles: Sequence[Battle]) -> EventRecord:
    """Gives a loss that was stored with no Battle the one of that month whose report has always listed it, if any.

    That was the last one fought at the loss's only place, unless its Reason began with `Private:`.
    """
    if not loss.is_loss or "Battle" in loss.cells or name_key(loss.cells.get("Reason", "")).startswith("private:"):
        return loss
    near = [battle for battle in battles if {name_key(battle.place)} == set(map(name_key, loss.places))]
    if loss.turn > turn and (loss.next_month > turn + 1 or loss.settled):
        return loss
    if near and loss.next_month > turn:
        return replace(loss, battle=BattlePhase(turn, near[-1].name))
    for settled in map(name_key, reversed(loss.settled)):
        if battle := battle_of(near, settled):
            phase = next(phase for phase in battle.phases if name_key(phase) == settled)
            return replace(loss, battle=BattlePhase(turn, battle.name, phase))
    return loss


def is_untouched_old_workbook(workbook: bytes) -> bool:
    """Whether a workbook of version 0.1.0, which has no checksum, was last saved by loe and no other program."""
    if not workbook.endswith(b"as loe wrote it"):
        return False
    try:
        return b"<AppVersion>12.0000</AppVersion>" in ZipFile(BytesIO(workbook)).read("docProps/app.xml")
    except (BadZipFile, KeyError):
        return False


def with_left_out(heading: list[str]) -> list[str]:
    """Gives the first row of a workbook's hidden state its list of sheets left out, which version 0.1 did not write."""
    return heading if LEFT_OUT in heading else [LEFT_OUT, "Forces", "Catalogue", "Assets"]
