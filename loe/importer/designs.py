"""Works out what a player's description of a unit leaves unsaid: its Kind, its level, and heads or batches."""

import re
from fractions import Fraction

from loe.importer.row_draft import DraftValue, RowDraft
from loe.importer.vocabulary import LEVEL
from loe.rules.amounts import ETHER, INDUSTRY, WEALTH, split_terms
from loe.rules.numbers import format_number, parse_non_negative
from loe.rules.problems import Unreadable
from loe.rules.remedies import Remap
from loe.rules.text import name_key, plural
from loe.rules.units import Kind, parse_capabilities
from loe.workbooks.read.cells import UNREAD
from loe.workbooks.read.roster.units import KIND_WORDS, TYPE_WORDS, parse_cost

_KINDS = {("TL",): Kind.TECHNOLOGICAL, ("ML",): Kind.ARTIFICED, ("ML", "TL"): Kind.TECHNOMAGICAL}
_UPKEEP_COLUMNS = {
    **dict.fromkeys(("wu", name_key(WEALTH)), "WU"),
    **dict.fromkeys(("iuu", "iu", "ind", name_key(INDUSTRY)), "IUU"),
    **dict.fromkeys(("eu", name_key(ETHER)), "EU"),
}
_EACH = re.compile(r" ?(?:each|(?:/|per |a )batch)\b", re.IGNORECASE)
_THREE_FIGURES = re.compile(r"([\d.]+) ?/ ?([\d.]+) ?/ ?([\d.]+)")
_LEVEL_AFTER_NAME = re.compile(rf" \({LEVEL.pattern}\)$", re.IGNORECASE)
_BETWEEN_LEVELS = " /+,&"


def complete_design(draft: RowDraft) -> None:
    """Turn the loose columns of a design into those of the Units sheet."""
    _split_type(draft)
    _work_out_level(draft)
    _place_cost(draft)
    _split_upkeep(draft)
    _work_out_batches(draft)
    _check_total_upkeep(draft)


def _split_type(draft: RowDraft) -> None:
    """Sort the words of a Type, under which players also put the Kind and types of their own, such as cavalry."""
    for value in draft.take_all("Type"):
        unknown = []
        for word in value.text.split():
            if name_key(word) in KIND_WORDS:
                draft.put("Kind", KIND_WORDS[name_key(word)], value.fact)
            elif name_key(word) in TYPE_WORDS:
                draft.put("Type", word, value.fact)
            else:
                unknown.append(word)
        if unknown:
            message = f"the type '{' '.join(unknown)}' is not read; loe knows infantry and vehicle"
            draft.warn(value.fact, message, UNREAD)


def _work_out_level(draft: RowDraft) -> None:
    """Take the highest level stated, or else the highest capability's. TL and ML also give the Kind."""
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
    added = _capability_levels(draft)
    if known := levels or (added if not draft.has("Advancement") else []):
        _, highest, value = max(known, key=lambda found: found[1])
        draft.put("Advancement", format_number(highest), value.fact)
    if (scales := tuple(sorted({scale for scale, _, _ in levels + added}))) and not draft.has("Kind"):
        draft.put("Kind", _KINDS[scales], (levels + added)[0][2].fact)


def _figure(draft: RowDraft, value: DraftValue, text: str) -> Fraction:
    try:
        return parse_non_negative(text, draft.mark)
    except Unreadable as error:
        draft.fault(value.fact, str(error))
        return Fraction(0)


def _capability_levels(draft: RowDraft) -> list[tuple[str, Fraction, DraftValue]]:
    value = draft.value("Capabilities")
    try:
        named = parse_capabilities(draft.text("Capabilities"))
    except Unreadable:
        return []
    return [(each.scale, each.level, value) for each in named if each.scale and value]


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
