"""What stands under a heading such as `Dead mages` or `Wishlist`, and so is not simply part of the power."""

from collections.abc import Iterable

from msgspec.structs import replace

from loe.rules import limits
from loe.rules.text import listing
from loe.workbooks.layout import MAGES, UNITS
from loe.workbooks.reading.homegrown.findings import Headed, PowerFindings, fact
from loe.workbooks.reading.homegrown.outline import Part
from loe.workbooks.reading.homegrown.senses import Sense
from loe.workbooks.reading.homegrown.vocabulary import HeaderVocabulary


def set_apart(parts: Iterable[Part], findings: PowerFindings, vocabulary: HeaderVocabulary) -> None:
    """Gives each thing its status, leaves it out, or refuses its heading. The findings keep the other headings."""
    settled: set[int] = set()
    left_out: set[int] = set()
    others = []
    for part in parts:
        if not part.says:
            others.append(Headed(part.heading, part.things))
            continue
        sense, sheet = part.says
        others.append(Headed(part.heading, part.things, sheet))
        things = [thing for thing in part.things if sheet in ("", thing.sheet)]
        if not things:
            continue
        settled.update(map(id, things))
        findings.sets_apart = True
        findings.forget(part.heading)
        if findings.title and findings.title.spot == part.heading.spot:
            findings.title = None
        if doubt := _doubt(replace(part, things=things), sense, vocabulary):
            findings.problems.append(part.heading.problem(doubt))
        elif sense is Sense.LEFT_OUT:
            left_out.update(map(id, things))
            _point_out(replace(part, things=things), findings, vocabulary)
        else:
            for thing in things:
                thing.facts.append(fact("Status", sense.value, thing.pieces[0]))
            findings.notes.append(f"The mages under '{part.heading.text}' are taken to be {sense}.")
    findings.things = [thing for thing in findings.things if id(thing) not in left_out]
    for headed in others:
        if live := [thing for thing in headed.things if id(thing) not in settled]:
            findings.headed.append(replace(headed, things=live))


def _doubt(part: Part, sense: Sense, vocabulary: HeaderVocabulary) -> str:
    """Why the heading cannot be acted on, with the way out; or nothing."""
    text = part.heading.text
    sheets = {thing.sheet for thing in part.things}
    live = f'--map "{text}={part.things[0].sheet}" if the power has them now'
    end = part.unclear_end
    if end and end.spot == part.heading.spot:
        return f"'{text}' could be a name or a heading; put it on a line of its own, or give another name"
    if end and vocabulary.section(end.text):
        return f"it is not clear where '{text}' ends; delete it and what it covers, or add {live}"
    if end:
        ends = f'--map "{end.text}={part.things[-1].sheet}"'
        return f"'{end.text}' in {end.address} may end '{text}'; add {ends} if it does, or else delete it"
    if sense is Sense.LEFT_OUT and (len(sheets) == 1 or vocabulary.mapped(text) == ""):
        return ""
    if sense in (Sense.DEAD, Sense.CAPTIVE) and sheets == {MAGES.name}:
        return ""
    ways = [live, *ways_apart(text, sheets)]
    if len(sheets) > 1:
        ways.append(f"a heading such as {UNITS.name} where '{text}' ends")
    return f"what is under '{text}' may not be in play; add {listing(ways, 'or')}"


def ways_apart(heading: str, sheets: set[str]) -> list[str]:
    """The maps that set things of those sheets apart."""
    ways = [f'--map "{heading}=" to leave them out']
    if sheets == {MAGES.name}:
        ways.insert(0, f'--map "{heading}=captive" or "{heading}=dead" for its own mages who are so')
    return ways


def _point_out(part: Part, findings: PowerFindings, vocabulary: HeaderVocabulary) -> None:
    text = part.heading.text
    if vocabulary.mapped(text) == "":
        findings.notes.append(f"What is under '{text}' is left out.")
        return
    for thing in part.things:
        first = thing.pieces[0]
        message = (
            f"'{first.text[: limits.NAME_LENGTH]}' is under '{text}', so it is not read; "
            f'if it should count, move it or add --map "{text}={thing.sheet}"'
        )
        findings.warnings.append(first.problem(message, "skipped-row"))
