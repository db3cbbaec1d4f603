"""Works out what a player's description of a unit leaves unsaid: its Kind, its level, and heads or batches."""

import re
from collections.abc import Set
from contextlib import suppress
from fractions import Fraction

from loe.importer.row_draft import DraftValue, RowDraft
from loe.importer.vocabulary import LEVEL, design_column
from loe.rules.amounts import ETHER, INDUSTRY, WEALTH, split_terms
from loe.rules.numbers import format_number, parse_non_negative
from loe.rules.problems import Unreadable
from loe.rules.remedies import Remap
from loe.rules.text import name_key, plural
from loe.rules.units import Capability, Kind, parse_capabilities
from loe.workbooks.read.cells import UNREAD
from loe.workbooks.read.roster.units import KIND_WORDS, parse_cost

_KINDS = {
    (): tuple(Kind),
    ("TL",): (Kind.TECHNOLOGICAL, Kind.TECHNOMAGICAL),
    ("ML",): (Kind.ARTIFICED, Kind.SUMMONED),
    ("ML", "TL"): (Kind.TECHNOMAGICAL,),
}
"""By the scales of a design's levels, the kinds that it may be. It is the first unless a heading says otherwise."""
_UPKEEP_COLUMNS = {
    **dict.fromkeys(("wu", name_key(WEALTH)), "WU"),
    **dict.fromkeys(("iuu", "iu", "ind", name_key(INDUSTRY)), "IUU"),
    **dict.fromkeys(("eu", name_key(ETHER)), "EU"),
}
_EACH = re.compile(r" ?(?:each|(?:/|per |a )batch)\b", re.IGNORECASE)
_THREE_FIGURES = re.compile(r"([\d.]+) ?/ ?([\d.]+) ?/ ?([\d.]+)")
_LEVEL_AFTER_NAME = re.compile(rf" \({LEVEL.pattern}\)$", re.IGNORECASE)
_BETWEEN_LEVELS = " /+,&"


def complete_design(draft: RowDraft, known: Set[str]) -> None:
    """Turn a design's loose columns into those of the Units sheet. Nothing is assumed of one that is `known`."""
    _split_type(draft)
    scales = _work_out_level(draft)
    is_new = name_key(draft.text("Name")) not in known
    _work_out_kind(draft, scales, is_new=is_new)
    _place_cost(draft)
    if is_new:
        _work_out_base_cost(draft)
    _split_upkeep(draft)
    _work_out_batches(draft)
    _check_total_upkeep(draft)


def _split_type(draft: RowDraft) -> None:
    """Sort the words of a Type, under which players also put the Kind and types of their own, such as cavalry."""
    for value in draft.take_all("Type"):
        words = name_key(value.text).split()
        for word in filter(design_column, words):
            draft.put(design_column(word), KIND_WORDS.get(word) or word.removesuffix("s"), value.fact)
        if unknown := " ".join(word for word in words if not design_column(word)):
            draft.warn(value.fact, f"the type '{unknown}' is not read; loe knows infantry and vehicle", UNREAD)


def _work_out_level(draft: RowDraft) -> tuple[str, ...]:
    """Take the highest level stated, or else the highest capability's. Return the scales that were used, TL or ML."""
    stated = draft.take_all("Advancement")
    for name in draft.take_all("Name"):
        level = _LEVEL_AFTER_NAME.search(name.text)
        draft.put("Name", name.text[: level.start()] if level else name.text, name.fact)
        if level:
            stated.append(DraftValue(level[0].strip(" ()"), name.fact))
    for scale in ("TL", "ML"):
        for value in draft.take_all(scale):
            stated.append(value if LEVEL.match(value.text) else DraftValue(f"{scale}{value.text}", value.fact))
    levels: list[tuple[str, Fraction, DraftValue]] = []
    for value in stated:
        if LEVEL.sub("", value.text).strip(_BETWEEN_LEVELS):
            draft.put("Advancement", value.text, value.fact)
        else:
            levels += [(s.upper(), _figure(draft, value, n), value) for s, n in LEVEL.findall(value.text)]
    levels = [(scale, level, value) for scale, level, value in levels if level or len(levels) == 1]
    if len({(scale, level) for scale, level, _ in levels}) > len({scale for scale, _, _ in levels}):
        draft.fault(levels[-1][2].fact, "this design has two levels; keep only one", "Advancement")
    listed = draft.value("Capabilities")
    added = [(each.scale, each.level, listed) for each in _capabilities(draft) if each.scale and listed]
    if found := levels or (added if not draft.has("Advancement") else []):
        _, highest, value = max(found, key=lambda each: each[1])
        draft.put("Advancement", format_number(highest), value.fact)
    return tuple(sorted({scale for scale, _, _ in levels + added}))


def _work_out_kind(draft: RowDraft, scales: tuple[str, ...], *, is_new: bool) -> None:
    """Take the Kind from the heading or the scales. With neither it is technological, unless its cell is left blank."""
    record, level = draft.record, draft.value("Advancement")
    if not level or draft.has("Kind"):
        return
    if record.kind in _KINDS[scales][1:] or (record.kind and not scales):
        draft.put("Kind", str(record.kind), level.fact)
        draft.note(f"it is taken to be {record.kind}, as its heading says")
    elif scales or (is_new and "Kind" not in record.columns):
        draft.put("Kind", _KINDS[scales][0], level.fact)
        if not scales:
            message = (
                f"with no Kind it is taken to be technological; if it is artificed, give its level as ML{level.text}"
            )
            draft.warn(level.fact, message, "kind-assumed")


def _work_out_base_cost(draft: RowDraft) -> None:
    """With only a batch's cost, work the formula backwards."""
    each, level = draft.value("Batch cost"), _stated(draft, "Advancement")
    if each and level and not draft.has("Base cost"):
        named = sum(capability.count for capability in _capabilities(draft))
        added = _stated(draft, "Capabilities") or named
        if (base := _stated(draft, "Batch cost") / level - added) > 0:
            draft.put("Base cost", format_number(base), each.fact)
            draft.note(f"its base cost is taken to be {format_number(base)}, from the cost of a batch")


def _figure(draft: RowDraft, value: DraftValue, text: str) -> Fraction:
    try:
        return parse_non_negative(text, draft.mark)
    except Unreadable as error:
        draft.fault(value.fact, str(error))
        return Fraction(0)


def _capabilities(draft: RowDraft) -> tuple[Capability, ...]:
    with suppress(Unreadable):
        return parse_capabilities(draft.text("Capabilities"))
    return ()


def _place_cost(draft: RowDraft) -> None:
    """Take a plain `Cost` for the batch cost, or for the total if that is given. It needs a base cost beside it."""
    if not (cost := draft.take("Cost")):
        return
    if not draft.has("Base cost"):
        label = cost.fact.label
        message = f"'{label}' could be Base cost or Batch cost; give the base cost"
        draft.fault(cost.fact, message, "Base cost", Remap(label, ("Base cost",)))
    else:
        draft.put("Total cost" if draft.has("Batch cost") else "Batch cost", cost.text, cost.fact)


def _split_upkeep(draft: RowDraft) -> None:
    for value in draft.take_all("Upkeep"):
        for column, figure in _upkeep_figures(draft, value).items():
            draft.put(column, figure, value.fact)


def _upkeep_figures(draft: RowDraft, value: DraftValue) -> dict[str, str]:
    """Read `0 Ind, 1 WU, 2 Ether`, or the rules' own `1/0/2`, as figures by column."""
    text = _EACH.sub("", value.text)
    if figures := _THREE_FIGURES.fullmatch(text):
        return dict(zip(("WU", "IUU", "EU"), figures.groups(), strict=True))
    if name_key(text) in ("0", "none"):
        return {"WU": "0"}
    try:
        terms = split_terms(text.replace(" / ", ", "))
    except Unreadable:
        terms = []
    upkeep = {_UPKEEP_COLUMNS.get(name_key(name), ""): figure for figure, name in terms}
    if not terms or "" in upkeep or len(upkeep) < len(terms):
        draft.fault(value.fact, f"'{value.text}' is not an upkeep; type it as in 1 WU, 0 IUU, 2 EU")
        return {}
    return upkeep


def _work_out_batches(draft: RowDraft) -> None:
    """Take a count for heads if there is a batch size, or a batch cost and a total; and else for batches."""
    heads = draft.take("Heads")
    count = draft.take("Count")
    if count and heads:
        draft.put("Batches", count.text, count.fact)
    if not (given := heads or count):
        return
    number = _figure(draft, given, given.text)
    size = _stated(draft, "Batch size")
    each = _stated(draft, "Batch cost")
    total = _stated(draft, "Total cost")
    if size:
        batches = number / size
        reason = f"a batch is {format_number(size)}"
    elif draft.has("Batches"):
        batches = _stated(draft, "Batches")
        reason = "the batches are given too"
    elif each and total and number and total / each != number:
        batches = total / each
        reason = f"{format_number(total)} PP in all is {format_number(batches)} times the batch cost"
    elif heads:
        draft.fault(given.fact, "heads cannot be counted in batches without a Batch size; give it", "Batches")
        return
    else:
        draft.put("Batches", given.text, given.fact)
        if number:
            draft.note(f"{given.text} is taken for batches, not heads")
        return
    _put_heads(draft, given, number, batches, reason)


def _stated(draft: RowDraft, column: str) -> Fraction:
    """Return a column's figure, or 0 if it is blank or unreadable, which the Units sheet's own reader reports."""
    value = draft.value(column)
    try:
        return parse_cost(value.text, draft.mark) if value else Fraction(0)
    except Unreadable:
        return Fraction(0)


def _put_heads(draft: RowDraft, given: DraftValue, heads: Fraction, batches: Fraction, reason: str) -> None:
    if not draft.has("Batches") or _stated(draft, "Batches") != batches:
        draft.put("Batches", format_number(batches), given.fact)
    if not batches or not heads:
        return
    size = heads / batches
    if size.denominator != 1:
        message = (
            f"{format_number(heads)} could be heads or batches: {reason}, which does not divide it; "
            "correct the figures, or give the Batch size"
        )
        draft.fault(given.fact, message, "Batches")
        return
    if not draft.has("Batch size"):
        draft.put("Batch size", format_number(size), given.fact)
    draft.note(
        f"{given.text} is taken for heads, "
        f"in {plural(format_number(batches), 'batch')} of {format_number(size)}, as {reason}"
    )


def _check_total_upkeep(draft: RowDraft) -> None:
    """Compare a total upkeep with the batches' own or, if they have none, share it out among them."""
    total = draft.take("Total upkeep")
    if not total:
        return
    batches = _stated(draft, "Batches")
    figures = _upkeep_figures(draft, total)
    if batches and not any(map(draft.has, ("WU", "IUU", "EU"))):
        for column, figure in figures.items():
            draft.put(column, format_number(_figure(draft, total, figure) / batches), total.fact)
    for column, figure in figures.items():
        expected = _stated(draft, column) * batches
        if _figure(draft, total, figure) != expected:
            message = (
                f"{figure} {column} is stated for {plural(format_number(batches), 'batch')}, "
                f"which need {format_number(expected)}"
            )
            draft.warn(total.fact, message, "cost-differs")
