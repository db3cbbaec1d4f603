"""Text to post on the forum: the month's public news, and the report of a battle phase."""

import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec import Struct

from loe.rules.area import CLASSES
from loe.rules.calendar import show_turn
from loe.rules.magic import show_magic
from loe.rules.text import fold, listing
from loe.turn.records import Release
from loe.turn.world import World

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


def phase_post(world: World, phase: str) -> Post:
    """What those on the field saw. It leaves out costs, balances, notes and the names of stored castings."""
    releases = [(p, r) for p in world.playing for r in p.log.releases if fold(r.phase) == fold(phase)]
    items = tuple(f"{power.name}: {_seen(release)}" for power, release in releases)
    return Post(f"{show_turn(world.turn)}, {phase}", items or ("No casting was released.",))


def _seen(release: Release) -> str:
    casting = release.casting
    what = f"{'doomsday ' if casting.doomsday else ''}{casting.form}, {show_magic(casting.magic)}"
    area = f", class {CLASSES[casting.aoe]}" if casting.aoe else ""
    aim = f" on {casting.target or casting.unit}" if casting.target or casting.batch else ""
    dice = f" Dice: {', '.join(f'd{roll.sides} {roll.face}' for roll in release.rolls)}." if release.rolls else ""
    return f"{casting.mage} releases {'an' if what[0] == 'e' else 'a'} {what}{area}{aim}. {release}{dice}"
