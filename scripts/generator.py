"""Seeded campaigns of any size, for the benchmarks. Every power is as busy in year 10 as in year 1."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

from loe.campaign import Campaign, Upload
from loe.rules.calendar import month_of, show_turn
from loe.rules.house import HouseRules
from scripts.forms import filled, workbook

CATEGORIES = tuple(HouseRules().categories)
MODULES = ("aethyr", "wild", "residue", "isil")
ORDERS_PER_SQUAD = 50
Order = dict[str, object]


class Size(NamedTuple):
    """Each 50 orders come with a squad to carry them out: 6 mages, a circle of 12 and 8 units."""

    powers: int = 20
    orders: int = 50
    modules: bool = False
    seed: int = 1
    assets: int = 0
    """How many each power holds, at a place of its own for each."""

    @property
    def names(self) -> list[str]:
        return [f"Realm {number:03}" for number in range(1, self.powers + 1)]

    @property
    def squads(self) -> range:
        return range(1, max(1, self.orders // ORDERS_PER_SQUAD) + 1)


def catalogue() -> list[Order]:
    """Made up. None makes enchantments last, which would be another game: one with four times the castings."""
    items: list[Order] = [
        {"Name": "Ley Well", "Monthly income": "1 Ether"},
        {"Name": "Geode Mine", "Yearly income": "2 Geodes", "Monthly upkeep": "1 Wealth"},
        {"Name": "Foundry", "Monthly income": "2 PP", "Monthly upkeep": "1 Wealth"},
        {"Name": "Market", "Monthly income": "3 Wealth"},
        {"Name": "Farmland", "Monthly income": "1 Wealth, 1 PP"},
        {"Name": "Library", "Yearly income": "1 Research", "Yearly upkeep": "2 Wealth"},
        {"Name": "Laborium", "Effect": "preparation speed 2", "Yearly upkeep": "4 Ether"},
        {"Name": "Casting Chamber", "Effect": "free AoE 1", "Monthly upkeep": "1 Ether"},
        {"Name": "Guild", "Effect": "spells cost 95%, summonings cost 90%"},
        {"Name": "Port", "Monthly income": "2 Wealth", "Yearly upkeep": "3 PP"},
    ]
    return [item | {"Price": "10 PP"} for item in items]


def _assets(size: Size) -> list[Order]:
    return [
        {"Name": item["Name"], "Place": f"Region {number}"}
        for number, item in zip(range(1, size.assets + 1), cycle(catalogue()))
    ]


def power_file(name: str, size: Size) -> Upload:
    scale, magic = len(size.squads), ", ".join(f"{category} 5" for category in CATEGORIES)
    incomes = {"Ether": 160, "Geodes": 4, "PP": 60, "Research": 2, "Wealth": 90}
    budget: list[Order] = [
        {"Resource": r, "Balance": 4 * n * scale, "Monthly income": n * scale} for r, n in incomes.items()
    ]
    mages: list[Order] = []
    units: list[Order] = []
    for squad in size.squads:
        mages += [{"Name": f"Mage {squad}{x}", "Rank": "Oracle", "Magic": magic, "Upkeep": 2} for x in "abcdef"]
        mages.append({"Name": f"Circle {squad}", "Rank": "Master", "Magic": magic, "Count": 12})
        design: Order = {"Base cost": 1, "Advancement": 2}
        units += [
            {"Name": f"Guard {squad}{x}", "Kind": "technological", "Batches": 8, "WU": 1} | design for x in "abcdef"
        ]
        units.append({"Name": f"Golems {squad}", "Kind": "artificed", "Type": "infantry"} | design)
        units.append({"Name": f"Sylphs {squad}", "Kind": "summoned"} | design)
    if size.modules:
        mages = [mage | {"Module": MODULES[number % len(MODULES)]} for number, mage in enumerate(mages)]
    sheets = {"Budget": budget, "Mages": mages, "Units": units}
    if size.assets:
        sheets["Assets"] = _assets(size)
    return Upload(f"{name}.xlsx", workbook(name, turn="", power=None, **sheets))


def orders_for(name: str, turn: int, size: Size) -> list[Order]:
    random = Random(f"{size.seed} {name} {turn}")
    others = [other for other in size.names if other != name]
    return [order for squad in size.squads for order in _squad_orders(random, squad, turn, others)][: size.orders]


def _squad_orders(random: Random, squad: int, turn: int, others: list[str]) -> Iterator[Order]:
    def mage() -> str:
        return f"Mage {squad}{random.choice('abcde')}"

    def magic(most: int = 3) -> str:
        return f"{random.choice(CATEGORIES)} {random.randint(2, most)}"

    circle = f"Circle {squad}"
    if month_of(turn) == 1:
        yield {"Action": "allot", "Amount": "4 Research"}
    else:
        yield {"Action": "artifice", "Unit": f"Golems {squad}"}
    yield {"Action": "disband", "Unit": f"Golems {squad}"}
    yield {"Action": "summon", "Mage": circle, "Magic": "Creation 2", "Unit": f"Sylphs {squad}"}
    yield {"Action": "cast", "Mage": f"Mage {squad}f", "Magic": "Destruction 3", "AoE": "II", "Options": "doomsday"}
    for number in range(3):
        spell: Order = {"Mage": mage(), "Name": f"Ward {squad}-{number}"}
        yield spell | {"Action": "prepare", "Magic": magic(), "AoE": "II"}
        yield spell | {"Action": "charge", "AoE": "III"}
        yield spell | {"Action": "use"}
    for x in "abcdef":
        yield {"Action": "enchant", "Mage": mage(), "Magic": magic(), "Unit": f"Guard {squad}{x}", "Quantity": 2}
    for _ in range(6):
        yield {"Action": "cast", "Mage": circle, "Magic": f"{random.choice(CATEGORIES)} 4", "AoE": random.randint(0, 3)}
    for _ in range(16):
        yield {
            "Action": "cast",
            "Mage": mage(),
            "Magic": magic(),
            "AoE": random.randint(2, 4),
            "Note": "the border war",
        }
    for _ in range(6):
        yield {"Action": "spend", "Amount": f"{random.randint(1, 12)} Wealth", "Note": "roads and granaries"}
    for _ in range(2):
        gift: Order = {"Action": "give", "Target": random.choice(others)} if others else {"Action": "spend"}
        yield gift | {"Amount": f"{random.randint(1, 5)} Ether"}
    yield {"Action": "cast", "Mage": "Nobody", "Magic": magic()}


def grow(folder: Path, size: Size, months: int) -> Campaign:
    """Plays that many months, writing no workbooks."""
    Campaign.create(folder, seed=f"benchmark {size.seed}")
    game = Campaign(folder, publish=False)
    if size.assets:
        game.import_catalogue(Upload("catalogue.xlsx", workbook(Catalogue=catalogue())))
    game.import_powers(power_file(name, size) for name in size.names)
    for turn in range(months):
        game.turn([Upload(f"{name}.xlsx", _plain(name, turn, size)) for name in size.names])
    return game


def _plain(name: str, turn: int, size: Size) -> bytes:
    return workbook(name, show_turn(turn), Orders=orders_for(name, turn, size))


def send_orders(game: Campaign, size: Size, folder: Path) -> list[Path]:
    """Each power's own workbook for the open turn, with its orders typed in."""
    turn, paths = game.status().value.turn, game.export(folder).files.workbooks
    for name, path in paths.items():
        path.write_bytes(filled(path.read_bytes(), Orders=orders_for(name, turn, size)))
    return list(paths.values())
