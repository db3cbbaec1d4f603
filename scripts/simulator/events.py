"""The events that a moderator enters at random.

To add one, write a function from a `Target` to its Subject and Detail, and list it in `EVENTS`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from loe.engine.model.holdings import Unit
from loe.engine.model.power import Power
from loe.engine.model.records import Release
from loe.modules.attached import outcomes
from scripts.simulator.catalogue import Listings
from scripts.simulator.chance import Chance
from scripts.simulator.powers import PLACES, RANKS, Cells
from scripts.simulator.tally import Tally

_NOTHING = "Nothing"
"""The Subject of an event that has nothing to happen to."""


class Target(NamedTuple):
    """The power that an event befalls."""

    chance: Chance
    power: Power
    last_releases: Sequence[Release]
    unused_name: str
    rival: str

    def one_of(self, names: Sequence[str]) -> str:
        return self.chance.choice(names or [_NOTHING])

    def mage(self, *statuses: str) -> str:
        return self.one_of([mage.name for mage in self.power.mages.values() if mage.status in statuses])

    def unit(self) -> Unit:
        return self.chance.choice(list(self.power.units.values()))


def random_event(target: Target, tally: Tally) -> Cells:
    """Mostly one that fits the power, and first of all one not yet seen."""
    events = {name: write(target) for name, write in EVENTS.items()}
    unseen = [name for name, (subject, _) in events.items() if subject != _NOTHING and not tally["event", name]]
    is_depleted = sum(mage.status != "active" for mage in target.power.mages.values()) > 2
    name = "free" if is_depleted else target.one_of(unseen or list(events))
    subject, detail = events[name]
    to = {"To": target.rival} if name == "transfer" else {}
    return {"Power": target.power.name, "Event": name, "Subject": subject, "Detail": detail} | to


def asset_event(target: Target, catalogue: Listings) -> Cells:
    """A grant, or the loss of one asset, of all of one item or of all at a place."""
    chance = target.chance
    power = target.power
    name = chance.choice(("grant", "destroy", "transfer", "transfer")) if power.assets else "grant"
    event = {"Power": power.name, "Event": name} | ({"To": target.rival} if name == "transfer" else {})
    if name == "grant":
        item = chance.choice([item for item, listing in catalogue.items() if listing.is_held])
        return event | {
            "Subject": item,
            "Detail": chance.choice(("1", f"{chance.randint(1, 2)} at {chance.choice(PLACES)}")),
        }
    asset = chance.choice(power.assets)
    choices = [{"Subject": asset.name, "Detail": ""}]
    if asset.place:
        choices.append({"Subject": asset.name, "Detail": f"1 at {asset.place}"})
        choices.append({"Subject": f"all at {asset.place}", "Detail": ""})
    return event | chance.choice(choices)


def _promote(target: Target) -> tuple[str, str]:
    return target.one_of((target.mage("active"), "Choir")), target.one_of(RANKS[1:])


def _move(target: Target) -> tuple[str, str]:
    place = target.one_of(PLACES)
    if target.chance.happens(0.5):
        return target.one_of((target.mage("active"), "Choir", "2 Choir", target.unit().name)), place
    unit = target.unit()
    return unit.name, f"{_which(target, unit)} to {place}"


def _lose(target: Target) -> tuple[str, str]:
    unit = target.unit()
    return unit.name, _which(target, unit)


def _which(target: Target, unit: Unit) -> str:
    number = target.one_of([str(number) for number in unit.batches])
    place = target.one_of([unit.place_of(batch) for batch in unit.batches.values()])
    return target.one_of((f"#{number}", f"#{number} (1/2)", "2 batches", "1/2 batch", f"1 batch at {place}"))


def _transfer(target: Target) -> tuple[str, str]:
    vessel, _ = _destroy(target)
    return (vessel, "") if vessel != _NOTHING and target.chance.happens(0.3) else _lose(target)


def _grant(target: Target) -> tuple[str, str]:
    return "Relic", target.one_of(("Destruction 2 class I in Urn", "Movement 3 for Guard", "Creation 2 for Sylphs"))


def _destroy(target: Target) -> tuple[str, str]:
    return target.one_of([casting.vessel for casting in target.power.castings.values() if casting.vessel]), ""


def _end(target: Target) -> tuple[str, str]:
    castings = target.power.castings.values()
    return target.one_of([casting.name for casting in castings if casting.state in ("active", "dormant")]), ""


def _overrule(target: Target) -> tuple[str, str]:
    """Where it can, it turns a lasting casting's success into a failure, or back."""
    rolled = [release for release in (*target.last_releases, *target.power.log.releases) if release.outcome]
    if not rolled:
        return _NOTHING, "none"
    release = target.chance.choice([release for release in rolled if release.casting.form != "spell"] or rolled)
    fails = outcomes(release.module)
    opposites = [outcome for outcome in fails if fails[outcome] != release.fails]
    return str(release.casting.number), target.one_of(opposites or list(fails))


def _cleanse(target: Target) -> tuple[str, str]:
    mages = target.power.mages.values()
    return target.one_of([mage.name for mage in mages if mage.module and mage.module.module == "residue"]), "5"


def _adjust(target: Target) -> tuple[str, str]:
    resource = target.one_of([resource.name for resource in target.power.resources.values()])
    return "", f"{target.chance.randint(1, 40)} {resource}"


EVENTS: dict[str, Callable[[Target], tuple[str, str]]] = {
    "kill": lambda target: (target.mage("active", "captive"), ""),
    "capture": lambda target: (target.mage("active"), ""),
    "free": lambda target: (target.mage("captive", "dead"), ""),
    "promote": _promote,
    "move": _move,
    "lose": _lose,
    "gain": lambda target: (target.unit().name, target.one_of(("1", "2 batches at Brine", "1/2"))),
    "transfer": _transfer,
    "grant": _grant,
    "tell": lambda target: ("", "The omens are poor."),
    "destroy": _destroy,
    "end": _end,
    "overrule": _overrule,
    "cleanse": _cleanse,
    "add": _adjust,
    "remove": _adjust,
    "rename": lambda target: ("", target.unused_name),
}
