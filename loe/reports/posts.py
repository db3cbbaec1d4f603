"""Text to post on the forum: the month's public news, and the report of a battle phase."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form
from loe.engine.model.records import Release
from loe.engine.model.world import World
from loe.modules.attached import meaning
from loe.rules.area import CLASSES
from loe.rules.calendar import show_turn
from loe.rules.magic import show_magic
from loe.rules.text import fold, listing

Markup: TypeAlias = Literal["bbcode", "markdown"]


class Post(Struct, frozen=True):
    title: str
    items: tuple[str, ...]

    def render(self, markup: Markup = "markdown") -> str:
        """Players' names stay text: none can open a tag, a link or a heading."""
        if markup == "bbcode":
            title, *items = (text.replace("[", "\uff3b").replace("]", "\uff3d") for text in (self.title, *self.items))
            return "\n".join([f"[b]{title}[/b]", "[list]", *(f"[*]{item}" for item in items), "[/list]", ""])
        title, *items = (re.sub(r"([\\`*_\[\]<>&|~#])", r"\\\1", text) for text in (self.title, *self.items))
        return "\n".join([f"## {title}", "", *(f"- {item}" for item in items), ""])


def news_post(campaign: str, turn: int, news: Iterable[str], after: World) -> Post:
    """Only what every power may know: who plays, who came or went, what was noticed or announced."""
    items = list(dict.fromkeys(news)) or ["Nothing of public note happened."]
    items.append(f"In play: {listing(power.name for power in after.playing) or 'nobody'}.")
    items.append(f"Orders are open for {show_turn(after.turn)}.")
    return Post(f"{campaign}: the news of {show_turn(turn)}", tuple(items))


def phase_post(world: World, phase: str, *, rehearsal: bool = False) -> Post:
    """What those on the field saw: attacks, then the effects fired against them.

    It leaves out costs, balances, notes and the names of stored castings. A rehearsal tells no outcomes.
    """
    releases = [(p, r) for p in world.playing for r in p.log.releases if fold(r.phase) == fold(phase)]
    counters = {watch.order for power in world.playing for watch in power.log.watches}
    items = []
    for power, release in sorted(releases, key=lambda pair: pair[1].order in counters):
        verb = "answers with" if release.order in counters else "releases"
        seen = f"{power.name}: {release.casting.mage} {verb} {_seen(release.casting)}."
        items.append(seen if rehearsal else f"{seen} {_fate(release)}{_dice(release)}")
    title = f"{show_turn(world.turn)}, {releases[0][1].phase if releases else phase}"
    return Post(title, tuple(items) or ("No casting was released.",))


def _seen(casting: Casting) -> str:
    magic = show_magic(casting.magic)
    if casting.form is Form.ENCHANTMENT:
        return f"an enchantment ({magic}) on {casting.unit or casting.place}"
    aim = f" on {casting.target}" if casting.target else ""
    if casting.form is Form.SUMMONING:
        return f"a summoning of {casting.unit} ({magic}){aim}"
    area = f", class {CLASSES[casting.aoe]}" if casting.aoe else ""
    return f"a {'doomsday ' if casting.doomsday else ''}spell ({magic}{area}){aim}"


def _fate(release: Release) -> str:
    """The module's own account is for the player alone: it tells what the mage has left."""
    is_told = release.rolls or release.fails
    text = f"The {release.module} roll: {meaning(release.module, release.outcome)}." if is_told else ""
    return str(replace(release, text=text))


def _dice(release: Release) -> str:
    runs = groupby(release.rolls, key=lambda roll: roll.sides)
    shown = "; ".join(f"d{sides}: {', '.join(str(roll.face) for roll in rolls)}" for sides, rolls in runs)
    return f" ({shown})" if shown else ""
