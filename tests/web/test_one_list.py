"""Random edits by every way in, beside a plain list. What is shown, what is downloaded and what runs all equal it."""

import random
from itertools import count

import pytest

from loe.campaign import Upload
from scripts.forms import workbook
from tests.support.check_page import CheckTab
from tests.support.edits import load
from tests.support.play import codes, run_loe
from tests.support.visits import Site, Tab

PHASES = ["Dawn", "Midday", "Twilight"]
MODERATORS_LIST = "/list?power=Vael"


def cells(order):
    action, *words = order.split()
    if action == "spend":
        return {"Action": action, "Amount": " ".join(words)}
    return {"Action": action, "Mage": "Ysolde", "Phase": words[-1]}


class Player:
    """`plain` is the list, of which the first `played` stand. `posted` are those that came by post."""

    def __init__(self, site, dice):
        self.site, self.dice = site, dice
        self.amounts, self.phases = count(1001, 2), iter(PHASES)
        self.plain, self.posted, self.played, self.history = [], set(), 0, []
        self.numbers = {}

    def new(self):
        return f"spend 0.{next(self.amounts)} Ether"

    def loe(self, *arguments, exits=0):
        return run_loe("-C", self.site.folder, *arguments, exits=exits)

    def file(self, name, data):
        (path := self.site.folder.parent / name).write_bytes(data)
        return path

    def edited(self, plain, posted=None):
        self.history.append((self.plain, self.posted))
        self.plain = plain
        self.posted = (self.posted if posted is None else posted) & set(plain)

    @property
    def free(self):
        return self.plain[self.played :]

    def without(self, orders):
        return [order for order in self.plain if order not in orders]

    def answered(self, page, merge):
        return Tab(self.site.client, page).choose(merge) if 'name="merge-' in page.text else page

    # Files and posts

    def send_workbook(self):
        orders = [*self.dice.sample(self.free, self.dice.randint(0, len(self.free))), self.new()]
        rows = [cells(order) for order in orders]
        if self.dice.random() < 0.5:
            self.site.send("Vael", *rows)
        else:
            self.loe("submit", self.file("Vael.xlsx", workbook("Vael", Orders=rows)))
        self.edited([*self.plain[: self.played], *orders], set())

    def add_file(self):
        new = self.new()
        rows = [cells(order) for order in (*self.free[:1], new)]
        self.loe("submit", "--add", self.file("more.xlsx", workbook("Vael", Orders=rows)))
        self.edited([*self.plain, new])

    def post(self, lines, merge=""):
        """With a `merge`, it must be asked for."""
        text, way = "\n".join(lines), self.dice.choice(["command", "player", "moderator"])
        if way == "command":
            command = ("submit", self.file("post.txt", text.encode()), "--power", "Vael")
            if merge:
                assert codes(self.loe(*command, exits=1)["problems"]) == ["add-or-replace"]
            self.loe(*command, *([f"--{merge}"] if merge else []))
            return
        if way == "player":
            page = self.site.open("Vael").post("post", text=text)
        else:
            page = self.site.open("moderator", "/orders").post("orders", text=text, power="Vael")
        assert ('name="merge-' in page.text) == bool(merge)
        self.answered(page, merge)

    def post_more(self):
        new, earlier = self.new(), [order for order in self.free if order in self.posted]
        way = self.dice.choice(["copy", "cancel", "add", "replace"]) if earlier else "copy"
        gone = {"cancel": earlier[:1], "replace": earlier}.get(way, [])
        lines = {"copy": earlier, "cancel": [f"cancel {order}" for order in gone]}.get(way, [])
        self.post([*lines, new], way if way in ("add", "replace") else "")
        plain = self.without(gone)
        plain.insert(self.plain.index(gone[0]) if way == "replace" else len(plain), new)
        self.edited(plain, self.posted | {new})

    def post_story(self):
        self.post(["[quote]spend 9 Ether[/quote]"])

    def post_and_mend(self):
        new = self.new()
        self.loe("submit", self.file("post.txt", f"{new} zzyzx".encode()), "--power", "Vael", "--add")
        assert "unread-lines" in codes(self.loe("turn", "--allow-missing", exits=1)["problems"])
        [unread] = self.loe("orders")["orders"]
        self.loe("orders", "Vael", "--set", unread["number"], new)
        self.edited([*self.plain, new], self.posted | {new})
        self.history.clear()

    # Single edits

    def add_by_form(self):
        new = self.new()
        self.site.open("Vael", "/order").post("order", **cells(new))
        self.edited([*self.plain, new])

    def change(self):
        if self.free:
            old, new = self.dice.choice(self.free), self.new()
            if self.dice.random() < 0.5:
                self.site.open("Vael", f"/order?row={self.numbers[old]}").post("order", **cells(new))
            else:
                self.loe("orders", "Vael", "--set", self.numbers[old], new)
            self.numbers[new] = self.numbers[old]
            posted = self.posted | {new} if old in self.posted else self.posted
            self.edited([new if order == old else order for order in self.plain], posted)

    def page(self):
        return self.site.open(*self.dice.choice([("Vael", ""), ("moderator", MODERATORS_LIST)]))

    def remove(self):
        if self.free:
            old = self.dice.choice(self.free)
            self.page().post("remove", f'Remove order {self.numbers[old]}"')
            self.edited(self.without([old]))

    def move(self):
        if len(self.free) > 1:
            moved, to = self.dice.sample(self.free, 2)
            self.page().press("move", f'Remove order {self.numbers[moved]}"', to=self.numbers[to])
            plain = self.without([moved])
            plain.insert(self.plain.index(to), moved)
            self.edited(plain)

    def back(self):
        if self.history:
            self.page().post("back") if self.dice.random() < 0.5 else self.loe("orders", "Vael", "--back")
            self.plain, self.posted = self.history.pop()

    def use_check_page(self):
        tab, new = CheckTab(), self.new()
        tab.drop(self.downloaded())
        tab.send("/post", text=new)
        assert [order.rpartition(": ")[0] for order in tab.orders] == [*self.plain, new]
        self.site.game.submit([Upload("Vael.xlsx", tab.download())], again=True)
        self.edited([*self.plain, new], set())

    # What happens around the list

    def settle(self):
        if phase := next(self.phases, ""):
            counter = f"counter by Ysolde in {phase}"
            self.site.open("Vael", "/order").post("order", **cells(counter))
            self.site.game.settle(phase)
            self.plain = [*self.plain, counter]
            self.played, self.history = len(self.plain), []
            assert codes(self.loe("orders", "Vael", "--back", exits=1)["problems"]) == ["already-played"]

    def run_and_undo(self):
        month = self.site.game.turn(allow_missing=True).value
        [report] = (report for report in month.reports.values() if report.name == "Vael")
        assert [result.row.cells for result in report.results] == [cells(order) for order in self.plain]
        self.site.game.undo()

    def restart(self):
        self.site = Site(self.site.folder)

    def downloaded(self):
        return self.site.client.get(self.site.links["Vael"] + "/workbook").content

    def check(self):
        shown = self.loe("orders", "Vael")["orders"]
        assert [order["sentence"] for order in shown] == self.page().listed == self.plain
        for order in shown:
            assert self.numbers.setdefault(order["sentence"], order["number"]) == order["number"]

    def check_workbook(self):
        header, *rows = load(self.downloaded())["Orders"].values
        written = [dict(zip(header, row, strict=True)) for row in rows]
        found = [row["Amount"] or row["Phase"] for row in written if row["Action"]]
        assert found == [cells(order).get("Amount") or cells(order)["Phase"] for order in self.plain]


@pytest.mark.parametrize("seed", range(3))
def test_every_way_in_edits_the_one_list(site, seed):
    dice = random.Random(seed)
    player = Player(site, dice)
    steps = [
        *[player.post_more, player.back] * 4,
        *[player.send_workbook, player.add_by_form, player.change, player.remove, player.move] * 2,
        *[player.add_file, player.post_story, player.post_and_mend, player.use_check_page],
        *[player.settle, player.run_and_undo, player.restart, player.check_workbook],
    ]
    for step in [*dice.sample(steps, len(steps)), player.check_workbook, player.run_and_undo]:
        step()
        player.check()
    assert player.loe("audit", "--replay")["problems"] == []
