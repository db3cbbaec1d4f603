"""Text to post on the forum: a month's orders, its public news, and the report of a battle.

It is public, so it leaves out costs, balances, notes, reasons and the names of castings.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.battles import Battle, battle_of
from loe.engine.model.event_records import EventRecord
from loe.engine.model.holdings import Casting, Form
from loe.engine.model.records import Release, Report, Status
from loe.engine.model.world import World
from loe.engine.orders.action import Trait
from loe.engine.orders.actions import ACTIONS
from loe.modules.attached import meaning
from loe.reports.data import Stamp
from loe.reports.document import Bullets, Document, Paragraph
from loe.reports.markup import Markup, Tone
from loe.rules.calendar import show_turn, turn_of
from loe.rules.magic import show_magic
from loe.rules.ranks import CLASSES
from loe.rules.text import join_with_and, name_key, plural, some_names


class OrdersPost(Struct, frozen=True):
    """A month's orders as a post.

    A post keeps the standing orders unless it cancels them, so one that stands in for a workbook must cancel them.
    """

    power: str
    turn: int
    sentences: tuple[str, ...]
    replaces_standing: bool

    @property
    def title(self) -> str:
        """Whose orders they are, and for when."""
        return f"{self.power}, {show_turn(self.turn)}"

    def messages(self, markup: str) -> list[str]:
        """The one text to post, since orders that are cut into parts are read as several posts."""
        return [self.render(markup)]

    def render(self, markup: str = Markup.MARKDOWN) -> str:
        """The text to post, with the orders in a kind of code block that none of them would close."""
        fences = [("[code]", "[/code]"), ("```", "```")]
        if markup != Markup.BBCODE:
            fences.reverse()
        text = "\n".join(self.sentences)
        opening, closing = next((fence for fence in fences if fence[1] not in text.lower()), fences[0])
        cancels = ["cancel standing orders"] if self.replaces_standing else []
        lines = [*cancels, *self.sentences] or ["No orders this month"]
        return "\n".join([self.title, opening, *lines, closing, ""])


def news_post(campaign: str, turn: int, news: Iterable[str], after: World, stamp: Stamp, corrections: int) -> Document:
    """A month's news, which has only what every power may know.

    That is who plays, who came or went, what was noticed or announced, and the ledger's `stamp` for all to compare.
    """
    items = list(dict.fromkeys(news)) or ["Nothing of public note happened."]
    items.append(f"In play: {join_with_and(power.name for power in after.playing) or 'nobody'}.")
    items.append(f"Orders are open for {show_turn(after.turn)}.")
    made = f"{plural(corrections or 'No', 'correction')} this month."
    proof = Paragraph("Ledger", f"{stamp}. Your workbook's Summary must give the same. {made}", Tone.QUIET)
    return Document(f"{campaign}: the news of {show_turn(turn)}", [Bullets.of(items), proof])


_MOST_WITH_DICE = 4
"""A line that stands for more castings than this leaves out their dice."""
_NO_CASTING = "No casting was released."
_VOID = "The moderator has since declared this void."


class Fighting(Struct, frozen=True, kw_only=True):
    """A month's battles, as far as they have been fought."""

    turn: int
    battles: Sequence[Battle]
    reports: Sequence[Report]
    losses: Sequence[EventRecord]
    """Those that belong to the battles, entered in that month or the next."""
    settled: Collection[str]
    """The phases that are over."""

    def phase_post(self, phase: str, *, rehearsal: bool = False) -> Document:
        """The public report of one phase. A declared one ends with its own losses.

        A rehearsal tells no outcomes.
        """
        items = list(_castings(self, phase, rehearsal=rehearsal)) or [_NO_CASTING]
        battle = battle_of(self.battles, phase)
        spellings = battle.phases if battle else (each.phase for report in self.reports for each in report.releases)
        label = next((each for each in spellings if name_key(each) == name_key(phase)), phase)
        title = f"{show_turn(self.turn)}, {label}"
        if not battle:
            return Document(title, [Bullets.of(items)])
        return Document(f"{title}, at {battle.place}", [Bullets.of([*items, *_losses(self, battle, label)])])

    def battle_post(self, battle: Battle) -> Document:
        """The public report of a whole battle, phase by phase and then its losses."""
        items = []
        for phase in battle.phases:
            is_over = name_key(phase) in map(name_key, self.settled)
            lines = (list(_castings(self, phase)) or [_NO_CASTING]) if is_over else ["It has yet to be fought."]
            items += [f"{phase}. {line}" for line in lines]
        items += list(_losses(self, battle)) or ["No losses."]
        return Document(f"{show_turn(self.turn)}, {battle.name}, at {battle.place}", [Bullets.of(items)])


def _losses(fighting: Fighting, battle: Battle, phase: str = "") -> Iterator[str]:
    """A line for each power's losses in the battle, or in that phase. Those entered after its month are told apart."""
    losses = defaultdict[tuple[str, int], list[str]](list)
    for loss in fighting.losses:
        if loss.battle and loss.battle.battle == battle.name and phase in ("", loss.battle.phase):
            losses["Later losses" if loss.turn > fighting.turn else "Losses", loss.power].append(loss.public)
    for heading in ("Losses", "Later losses"):
        for report in fighting.reports:
            if told := losses.get((heading, report.power)):
                yield f"{heading} for {report.name}: {'; '.join(told)}."


def _castings(fighting: Fighting, phase: str, *, rehearsal: bool = False) -> Iterator[str]:
    """One line for the castings of a power that looked alike."""
    watching = {name for name, action in ACTIONS.items() if Trait.WATCHES in action.traits}
    alike = defaultdict[tuple[bool, bool, str, str], list[Release]](list)
    for report in fighting.reports:
        counters = {result.id for result in report.results if result.action in watching}
        voided = {result.id for result in report.results if result.status is Status.VOIDED}
        for release in report.releases:
            if name_key(release.phase) == name_key(phase) and turn_of(release.week) >= fighting.turn:
                order = release.order
                alike[order in counters, order in voided, report.name, _seen(release.casting)].append(release)
    for (is_answer, is_void, power, seen), releases in sorted(alike.items(), key=lambda item: item[0][0]):
        times = f", {len(releases)} times" if len(releases) > 1 else ""
        line = f"{power}: {_who(releases, is_answer=is_answer)} {seen}{times}."
        yield line if rehearsal else f"{line} {_VOID if is_void else _fates(releases)}"


def _who(releases: Iterable[Release], *, is_answer: bool) -> str:
    mages = list(dict.fromkeys(release.casting.mage for release in releases))
    if len(mages) == 1:
        return f"{mages[0]} {'answers with' if is_answer else 'releases'}"
    return f"{some_names(mages)} {'answer with' if is_answer else 'release'}"


def _seen(casting: Casting) -> str:
    magic = show_magic(casting.magic)
    if casting.form is Form.ENCHANTMENT:
        return f"an enchantment ({magic}) on {casting.unit or casting.place}"
    aim = f" on {casting.target}" if casting.target else ""
    if casting.form is Form.SUMMONING:
        return f"a summoning of {casting.unit} ({magic}){aim}"
    area = f", class {CLASSES[casting.aoe]}" if casting.aoe else ""
    return f"a {'doomsday ' if casting.doomsday else ''}spell ({magic}{area}){aim}"


def _fates(releases: Sequence[Release]) -> str:
    by_fate = defaultdict[str, list[Release]](list)
    for release in releases:
        by_fate[_fate(release)].append(release)
    told = []
    for fate, some in by_fate.items():
        share = f"{len(some)} of them: " if len(by_fate) > 1 else ""
        dice = "".join(map(_dice, some)) if len(releases) <= _MOST_WITH_DICE else ""
        told.append(f"{share}{fate}{dice}")
    return " ".join(told)


def _fate(release: Release) -> str:
    """What came of a release. A module's own account is left out, since it tells what the mage has left."""
    is_told = release.rolls or release.fails
    text = f"The {release.module} roll: {meaning(release.module, release.outcome)}." if is_told else ""
    return str(replace(release, text=text))


def _dice(release: Release) -> str:
    runs = groupby(release.rolls, key=lambda roll: roll.sides)
    shown = "; ".join(f"d{sides}: {', '.join(str(roll.face) for roll in rolls)}" for sides, rolls in runs)
    return f" ({shown})" if shown else ""
