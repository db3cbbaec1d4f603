"""Text to post on the forum: a month's orders, and its public news."""

from collections.abc import Iterable

from msgspec import Struct

from loe.engine.model.world import World
from loe.reports.data import Stamp
from loe.reports.document import Bullets, Document, Paragraph, Tone
from loe.reports.markup import Markup
from loe.rules.calendar import show_turn
from loe.rules.text import join_with_and, plural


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
