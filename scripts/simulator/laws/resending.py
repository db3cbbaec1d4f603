"""Sending orders again in other words, or making edits and taking them back, does not change the month."""

from collections.abc import Callable

from loe.campaign import Campaign, Refused, Upload
from loe.engine.model.power import Power
from loe.engine.orders.order_list import Edit, Verb
from scripts.simulator.files import as_csv, as_post, as_workbook
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.powers import Cells
from scripts.simulator.spelling import respelled
from scripts.simulator.twins import copy_of, difference

_MOST_POSTED = 15


class Resending(Law):
    """In a twin, each power sends again what it has sent, in other words and after any battles have been settled."""

    name = "resending"
    share = 0.1

    def check(self, case: Case) -> None:
        story = []
        with copy_of(case.unplayed) as twin:
            for power in case.chance.shuffled(case.before.playing):
                if power.unasked and not case.before.submission(power).is_sent:
                    continue  # To send anything would be to accept the batches that it was given.
                sender = _Sender(case, twin, power)
                way = case.chance.choice(sender.ways())
                way()
                story.append(f"In the twin, {power.name} {way.__doc__}")
                case.tally[self.name, way.__name__.replace("_", " ")] += 1
                case.tally[self.name, "orders played already"] += len(power.log.results)
            try:
                month = twin.turn(allow_missing=True).value
            except Refused as refusal:
                raise Broken("sending again stopped the turn", *story, str(refusal.problems[0])) from None
        if found := difference(case.month, month):
            raise Broken("sending again changed the month", *story, *found)


class _Sender:
    """The docstring of each way tells it in a finding's story."""

    def __init__(self, case: Case, twin: Campaign, power: Power) -> None:
        self._case = case
        self._chance = case.chance
        self._twin = twin
        self._power = power
        self._submission = case.before.submission(power)
        self._orders = [row.cells for row in self._submission.rows(power)]
        results = case.month.reports[power.id].results
        self._faulty = [result.row.cells for result in results if result.problems]
        self._played = [result.row.cells for result in power.log.results if not result.problems]
        """Not those refused: with other magic, one of them is another order, which has yet to run."""

    def ways(self) -> list[Callable[[], None]]:
        """A whole file would withdraw what the first proposed, and a line that was not understood has no cells."""
        ways: list[Callable[[], None]] = [self.add_again, self.post_again, self.replace_and_take_back]
        is_readable = not any(row.problems for row in self._submission.rows(self._power))
        if is_readable and not self._submission.proposals and not self._submission.confirms:
            ways += [self.replace_whole, self.replace_additions]
            if self._played:
                ways += [self.change_played_spells] * 2
        return ways

    def add_again(self) -> None:
        """added some of its orders again, respelled and shuffled."""
        self._submit(as_csv("orders", [respelled(self._chance, order) for order in self._some_orders()]), add=True)

    def post_again(self) -> None:
        """added a post with some of its orders as sentences."""
        if orders := self._some_orders()[:_MOST_POSTED]:
            situation = self._case.before.situation(self._case.rules)
            self._submit(as_post("again", orders, self._power, situation), add=True)

    def replace_and_take_back(self) -> None:
        """replaced its list with an order to spend 20 Ether, removed that, and took both edits back."""
        name = self._power.name
        self._submit(as_csv("orders", [{"Action": "spend", "Amount": "20 Ether", "Note": "a slip"}]))
        [listed] = self._twin.orders(name)
        removals = [Edit(Verb.REMOVE, number) for number in list(listed.editable)[-1:]]
        for edit in (*removals, *[Edit(Verb.BACK)] * (len(removals) + 1)):
            self._twin.edit_orders(name, edit)

    def replace_whole(self) -> None:
        """sent all of its orders in one file, respelled."""
        self._submit(as_csv("orders", self._all_orders()))

    def replace_additions(self) -> None:
        """added an order to spend 20 Ether, and then sent a whole file without it."""
        self._submit(as_csv("orders", [{"Action": "spend", "Amount": "20 Ether"}]), add=True)
        self.replace_whole()

    def change_played_spells(self) -> None:
        """sent all of its orders again, with new magic in the Spellbook for spells that only played orders name."""
        rows = (*self._orders, *(row.cells for row in self._power.deferred))
        to_come = {order.get("Magic") for order in rows if order not in self._played or rows.count(order) > 1}
        spells = self._submission.with_spellbook(self._power).spellbook.values()
        book = [
            {"Name": each.name, "Magic": each.magic if each.name in to_come else "Destruction 2"} for each in spells
        ]
        self._submit(as_workbook("orders", {"Orders": self._all_orders(), "Spellbook": book}, self._power.name))

    def _all_orders(self) -> list[Cells]:
        """An order with a fault is known only by its words."""
        return [order if order in self._faulty else respelled(self._chance, order) for order in self._orders]

    def _some_orders(self) -> list[Cells]:
        """With no phase among them, since a file for the same phases replaces a battle file."""
        orders = [order for order in self._orders if order not in self._faulty and "Phase" not in order]
        return self._chance.shuffled(self._chance.some(orders, 0.5))

    def _submit(self, file: Upload, *, add: bool = False) -> None:
        self._twin.submit([file], power=self._power.name, add=add, again=True)
