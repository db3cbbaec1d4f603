"""A player who gives mostly sound orders from what the power has, and now and then makes a mistake."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from loe.engine.model.holdings import Casting, Mage
from loe.engine.model.power import Power
from loe.engine.model.world import World
from loe.rules.calendar import show_turn
from scripts.simulator.powers import CATEGORIES, PLACES, SPELLBOOK, Cells

T = TypeVar("T")

PHASES = ("Dawn", "Noon", "Dusk")
_MISTAKES = {
    "Action": ("smite", ""),
    "Mage": ("Nobody", "Ansa", ""),
    "Magic": ("Destruction 9", "Mental 5 + Creation 5", "Fire 2"),
    "AoE": ("5", "vast"),
    "Quantity": ("0", "9", "1/2"),
    "Amount": ("9999 Ether", "3 Pearls", "lots"),
    "Unit": ("Dragons", "Sylphs", "Guard"),
    "Options": ("doomsday", "store, dormant", "swift"),
    "Target": ("Atlantis", "#9"),
    "Name": ("Nothing",),
}


class Player:
    def __init__(self, random: Random, world: World, power: Power) -> None:
        self.random, self.turn, self.power = random, world.turn, power
        self.others = [other for other in world.playing if other is not power]

    def orders(self, count: int) -> list[Cells]:
        new_year = [self._allot()] if self.turn % 12 == 0 else []
        return new_year + [self._order() for _ in range(count)]

    def battle(self, phase: str) -> list[Cells]:
        moves: tuple[Callable[[], Cells], ...] = (
            self._cast,
            self._cast,
            self._use,
            self._counter,
            self._counter,
            self._enchant,
        )
        moves += (self._activate,) if self._castings("dormant") else ()
        return [self._pick(moves)() | {"Phase": phase} for _ in range(self.random.randint(1, 4))]

    def offer(self) -> tuple[Cells, str]:
        """The cells of one side of a trade, and what the other side must put in For."""
        stored, amount = self._castings("stored"), self._amount()
        if stored and self._chance(0.3):
            name = self._pick(stored).name
            if not any(character.isdigit() for character in name):
                return {"Name": name}, f"1 {name}"
        if self._chance(0.4):
            unit, count = self._unit("technological", "artificed"), self._pick(("1", "1/2", "2"))
            return {"Unit": unit, "Quantity": count, "Amount": amount}, f"{count} {unit}, {amount}"
        return {"Amount": amount}, amount

    def _order(self) -> Cells:
        stored = len(self._castings("stored"))
        weights: dict[Callable[[], Cells], float] = {
            self._cast: 6,
            self._prepare: 4,
            self._enchant: 5,
            self._summon: 2,
            self._use: min(4, stored + 0.3),
            self._charge: min(1, stored + 0.3),
            self._activate: 2 if self._castings("dormant") else 0.2,
            self._dispel: 1.5,
            self._counter: 1,
            self._allot: 0.3,
            self._artifice: 1,
            self._give: 2,
            self._trade: 1,
            self._spend: 1,
            self._build: 1.2,
            self._disband: 0.7,
        }
        order = self.random.choices(list(weights), list(weights.values()))[0]()
        order |= self._maybe(0.03, Month=show_turn(self.turn + self.random.randint(0, 3)))
        order |= self._maybe(0.04, Repeat=self._pick(("monthly", "2", "3")))
        if self._chance(0.08):
            column = self._pick(list(_MISTAKES))
            order[column] = self._pick(_MISTAKES[column])
        return {column: text for column, text in order.items() if text}

    # One for each action

    def _cast(self) -> Cells:
        return (
            self._spell() | {"Action": "cast"} | self._options(doomsday=0.08, store=0.05, detection=0.1) | self._aim()
        )

    def _prepare(self) -> Cells:
        return (
            self._spell() | {"Action": "prepare"} | self._options(doomsday=0.08) | self._stock("Bolt", "Hush", "Ward")
        )

    def _enchant(self) -> Cells:
        order = {"Action": "enchant"} | self._work(least=2) | self._stock("Edge", "Veil", "Ward")
        kept = self._pick(("", "", "store", "dormant"))
        if self._chance(0.15):
            order |= {"Place": self._pick(PLACES)} | self._options(kept, jamming=0.6, year=0.2)
            return order | self._maybe(0.4, Target=self._pick(CATEGORIES))
        order |= {"Unit": self._unit()} | self._options(kept, year=0.15) | self._maybe(0.1, Phase=self._pick(PHASES))
        order |= self._maybe(0.15, Capabilities="2") | self._maybe(0.1, ML=self._pick(("2", "2.5", "3")))
        return order | (self._maybe(0.1, Target=f"#{self.random.randint(1, 4)}") or self._quantity())

    def _summon(self) -> Cells:
        caster = self._mage()
        can_bargain = 5 in (caster[1].magic.get("Movement"), caster[1].magic.get("Mental"))
        order = (
            {"Action": "summon", "Unit": self._unit("summoned")} | self._work(2, caster) | self._stock("Host", "Ward")
        )
        return (
            order
            | self._options(year=0.3, store=0.3, bargain=0.7 if can_bargain else 0.1)
            | self._maybe(0.3, Quantity="1/2")
        )

    def _use(self) -> Cells:
        order = {"Action": "use"} | self._holding("stored") | self._quantity() | self._aim()
        casting = next((casting for casting in self._castings("stored") if casting.name == order["Name"]), None)
        if casting and casting.form == "enchantment":
            order.pop("Target", None)
            return order | self._options(dormant=0.3) | self._maybe(0.1 if casting.unit else 1, Unit=self._unit())
        return order | self._maybe(0.2, AoE=self._pick("012"))

    def _charge(self) -> Cells:
        oldest = {casting.name: casting for casting in reversed(self._castings("stored"))}.values()
        holders = {mage.name: mage.rank for mage in self.power.mages.values()}
        if spells := [c for c in oldest if c.form == "spell" and c.aoe < holders.get(c.mage, 0)]:
            spell = self._pick(spells)
            return {"Action": "charge", "AoE": str(spell.aoe + 1), "Name": spell.name, "Mage": spell.mage}
        return {"Action": "charge", "AoE": self._pick("1234")} | self._holding("stored") | self._quantity()

    def _activate(self) -> Cells:
        return {"Action": "activate"} | self._holding("dormant") | self._maybe(0.5, Mage="")

    def _dispel(self) -> Cells:
        state = self._pick([casting.state for casting in self.power.castings.values()] or ["stored"])
        return {"Action": "dispel"} | self._holding(state) | self._quantity()

    def _counter(self) -> Cells:
        watched = self._pick(({"Phase": self._pick(PHASES)}, {"Place": self._pick(PLACES)}, {"Target": self._other()}))
        means = self._pick(({}, self._holding("stored"), self._holding("active"), {"Unit": self._unit()}))
        trigger = self._options(trigger=0.4) if means else {}
        return {"Action": "counter", "Mage": self._mage()[0]} | watched | means | trigger

    def _allot(self) -> Cells:
        return {"Action": "allot", "Amount": f"{self.random.randint(1, 6)} Research"}

    def _artifice(self) -> Cells:
        return {"Action": "artifice", "Unit": self._unit("artificed")} | self._options(geodes=0.5) | self._batches()

    def _give(self) -> Cells:
        if self._chance(0.5):
            return {"Action": "give", "Target": self._other(), "Amount": self._amount()}
        target = self._other() if self._chance(0.6) else self._mage()[0]
        return {"Action": "give", "Target": target, "Name": self._holding("stored")["Name"]} | self._quantity()

    def _trade(self) -> Cells:
        """One that nobody mirrors."""
        return {"Action": "trade", "Target": self._other(), "For": "7 Geodes"} | self.offer()[0]

    def _spend(self) -> Cells:
        return {"Action": "spend", "Amount": self._amount(), "Note": "roads"}

    def _build(self) -> Cells:
        order = {"Action": "build", "Unit": self._unit("technological", "technomagical"), "Amount": self._amount()}
        return order | {"Delivery": show_turn(self.turn + self._pick((0, 0, 1, 3)))} | self._batches()

    def _disband(self) -> Cells:
        which = self._maybe(0.3, Target=f"#{self.random.randint(1, 4)}") or self._batches()
        return {"Action": "disband", "Unit": self._unit("technological", "technomagical", "artificed")} | which

    # Their parts

    def _mage(self) -> tuple[str, Mage]:
        """The name to type, which may be a circle's, and a mage whom it stands for."""
        everyone = list(self.power.mages.values())
        mage = self._pick([mage for mage in everyone if mage.status == "active"] or everyone)
        return mage.circle if mage.circle and self._chance(0.7) else mage.name, mage

    def _work(self, least: int = 1, caster: tuple[str, Mage] | None = None) -> Cells:
        name, mage = caster or self._mage()
        categories = self.random.sample(sorted(mage.magic), self._pick((1, 1, 1, 1, 2)))
        levels = {c: min(int(mage.magic[c]), self._pick((least, 2, 3, 3, 3, 4, 5))) for c in categories}
        return {"Mage": name, "Magic": " + ".join(f"{category} {level}" for category, level in levels.items())}

    def _spell(self) -> Cells:
        caster = self._mage()
        spell = self._work(caster=caster) | {"AoE": str(self.random.randint(0, caster[1].rank))} | self._quantity()
        return spell | self._maybe(0.05, Magic=self._pick(SPELLBOOK)["Name"])

    def _stock(self, *names: str) -> Cells:
        return self._maybe(0.9, Name=self._pick(names)) | self._maybe(0.25, Vessel=self._pick(("Urn", "Staff")))

    def _aim(self) -> Cells:
        aim = self._maybe(0.2, Phase=self._pick(PHASES)) | self._maybe(0.2, Place=self._pick(PLACES))
        return aim | self._maybe(0.08, Range=self._pick(("Close", "Very Far"))) | self._maybe(0.2, Target=self._unit())

    def _castings(self, state: str) -> list[Casting]:
        return [casting for casting in self.power.castings.values() if casting.state == state]

    def _holding(self, state: str) -> Cells:
        """A casting in that state and, most often, its own mage."""
        if not (castings := self._castings(state)):
            return {"Name": "Bolt", "Mage": self._mage()[0]}
        casting = self._pick(castings)
        return {"Name": casting.name, "Mage": casting.mage if casting.mage and self._chance(0.8) else self._mage()[0]}

    def _unit(self, *kinds: str) -> str:
        return self._pick([unit.name for unit in self.power.units.values() if not kinds or unit.design.kind in kinds])

    def _other(self) -> str:
        other = self._pick(self.others or [self.power])
        return self._pick((other.name, *other.former_names))

    def _amount(self) -> str:
        names = self.random.sample([resource.name for resource in self.power.resources.values()], self._pick((1, 1, 2)))
        return ", ".join(f"{self._pick(('1', '2', '3', '0.5', '1.0625'))} {name}" for name in names)

    def _quantity(self) -> Cells:
        return self._maybe(0.2, Quantity=self._pick("223"))

    def _batches(self) -> Cells:
        return self._maybe(0.5, Quantity=self._pick(("1/2", "1/3", "2")))

    def _options(self, *given: str, **chances: float) -> Cells:
        options = [*filter(None, given), *(option for option, chance in chances.items() if self._chance(chance))]
        return {"Options": ", ".join(options)} if options else {}

    def _maybe(self, chance: float, **cells: str) -> Cells:
        return cells if self._chance(chance) else {}

    def _chance(self, chance: float) -> bool:
        return self.random.random() < chance

    def _pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)


def month_of_orders(random: Random, world: World, most: int) -> dict[int, list[Cells]]:
    """Up to `most` orders for each power in play, and a few trades that both sides order."""
    players = [Player(random, world, power) for power in world.playing]
    orders = {player.power.id: player.orders(random.randint(0, most)) for player in players}
    for _ in range(random.randint(0, 2) if players[1:] else 0):
        sides = [(player.power, *player.offer()) for player in random.sample(players, 2)]
        for (power, offer, _), (other, _, wanted) in (sides, sides[::-1]):
            rows = orders[power.id]
            rows.insert(random.randint(0, len(rows)), {"Action": "trade", "Target": other.name, "For": wanted} | offer)
    return orders
