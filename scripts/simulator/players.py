"""How the players hand in their orders."""

from functools import partial

from loe import player
from loe.campaign import Upload
from loe.engine.model.power import Power
from loe.rules.calendar import show_turn
from scripts.forms import filled
from scripts.simulator.catalogue import catalogue_of, starting_assets
from scripts.simulator.files import as_csv, as_post, as_workbook
from scripts.simulator.orders import battle_orders, battle_position, may_need_a_ruling, month_of_orders
from scripts.simulator.orders.player import Player
from scripts.simulator.powers import Cells, edits, power_sheets
from scripts.simulator.session import REASON, Session
from scripts.simulator.umpire import verdicts

_LONGEST_POST = 12


class Players:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._campaign = session.campaign
        self._chance = session.chance
        self._umpire = session.umpire

    def join(self, size: int) -> None:
        sheets = power_sheets(self._chance, size)
        if assets := starting_assets(self._chance, catalogue_of(self._session.world)):
            sheets["Assets"] = assets
        file = as_workbook(self._session.unused_name("power"), sheets, power=self._session.unused_name("Realm"))
        self._umpire.require("import", partial(self._campaign.import_powers, [file]))

    def send_plain_orders(self, most: int) -> None:
        """As CSV, and none that the moderator is likely to be asked about."""
        for id, new in month_of_orders(self._chance, self._session.world, most).items():
            power = self._session.world.powers[id]
            orders = [row.cells for row in self._chance.some(power.standing, 0.7)] + new
            self._submit(power, as_csv("orders", [order for order in orders if not may_need_a_ruling(order)]))

    def send_orders(self, most: int) -> None:
        """In most months, everyone lists the battle orders last and phase by phase."""
        in_battle_order = self._chance.happens(0.8)
        for id, new in month_of_orders(self._chance, self._session.world, most).items():
            power = self._session.world.powers[id]
            orders = [row.cells for row in self._chance.some(power.standing, 0.7)] + new
            if in_battle_order:
                orders.sort(key=battle_position)
            if self._chance.happens(0.05):
                self._umpire.require("pass", partial(self._campaign.pass_power, power.name, REASON))
            elif self._uses_own_workbook(power):
                self._send_own_workbook(power, new)
            elif not self._chance.happens(0.05):
                self._submit(power, self._month_file(power, orders))

    def send_battle_orders(self, phase: str) -> None:
        """Files are often given the name of an earlier one."""
        world = self._session.world
        for power in self._chance.sample(world.playing, 2):
            orders = battle_orders(Player(self._chance, world, power), phase)
            if self._chance.happens(0.2):
                file = as_post("battle", orders, power, self._session.situation)
            else:
                file = as_csv("orders", orders)
            self._submit(power, file, add=True)

    def _month_file(self, power: Power, orders: list[Cells]) -> Upload:
        if 0 < len(orders) <= _LONGEST_POST and self._chance.happens(0.3):
            return as_post("orders", orders, power, self._session.situation)
        if self._chance.happens(0.15):
            sheets = {"Orders": orders} | edits(self._chance, power)
            return as_workbook("orders", sheets, power.name, show_turn(self._session.world.turn))
        return as_csv("orders", orders)

    def _submit(self, power: Power, file: Upload, *, add: bool = False) -> None:
        submit = partial(self._campaign.submit, [file], power=power.name, add=add, replace=not add, again=True)
        self._umpire.require("submit battle orders" if add else "submit", submit)
        self._session.tally["sent as", file.name.rpartition(".")[2]] += 1
        if self._chance.happens(0.03):
            before = self._session.world
            self._umpire.require("submit again", submit)
            assert self._session.world.inboxes == before.inboxes, "the same file twice changed the orders"

    def _uses_own_workbook(self, power: Power) -> bool:
        """It is slow, so it is done about once in a campaign.

        A workbook knows nothing of the rulings and battle orders that an undo has kept.
        """
        inbox = self._session.world.inbox
        is_fresh = not inbox.rulings and power.id not in inbox.submissions
        return self._chance.happens(0.2) and is_fresh and not self._session.tally["command", "check"]

    def _send_own_workbook(self, power: Power, orders: list[Cells]) -> None:
        """As a real player does: fills in the workbook that loe wrote, checks it with no campaign, and sends it."""
        out = self._campaign.folder / self._session.unused_name("export")
        written = self._umpire.require("export", partial(self._campaign.books.workbook, power.name, out))
        path = out / "filled.xlsx"
        path.write_bytes(filled(written.read_bytes(), Orders=[order for order in orders if "Action" in order]))
        check = self._umpire.require("check", partial(player.check, path)).prospect
        [receipt] = self._umpire.require("submit", partial(self._campaign.submit, [path]))
        assert verdicts(check.report) == verdicts(receipt.prospect.report), "the check differs from the receipt"
        assert check.report.balances == receipt.prospect.report.balances, "the check's balances differ"
        assert not self._session.world.submission(power).proposals, "an unedited workbook proposes changes"
