"""Text to post on the forum: its markup, and the month's public news."""

import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec import Struct

from loe.engine.model.world import World
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and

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


class OrdersPost(Struct, frozen=True):
    """All of a month's orders. A post keeps the standing ones unless it cancels them, and a workbook does not."""

    power: str
    turn: int
    sentences: tuple[str, ...]
    replaces_standing: bool

    def render(self, markup: Markup = "markdown") -> str:
        """The orders are in a code block, where no forum changes them."""
        opening, closing = ("[code]", "[/code]") if markup == "bbcode" else ("```", "```")
        cancels = ["cancel standing orders"] if self.replaces_standing else []
        heading = f"{self.power}, {show_turn(self.turn)}"
        return "\n".join([heading, opening, *cancels, *self.sentences, closing, ""])


def news_post(campaign: str, turn: int, news: Iterable[str], after: World) -> Post:
    """Only what every power may know: who plays, who came or went, what was noticed or announced."""
    items = list(dict.fromkeys(news)) or ["Nothing of public note happened."]
    items.append(f"In play: {join_with_and(power.name for power in after.playing) or 'nobody'}.")
    items.append(f"Orders are open for {show_turn(after.turn)}.")
    return Post(f"{campaign}: the news of {show_turn(turn)}", tuple(items))
