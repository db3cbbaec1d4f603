"""A moderator who decides at random: events, places and answers."""

from collections.abc import Sequence
from random import Random

from loe.engine.model.power import Power
from loe.engine.model.questions import Question
from loe.engine.model.records import Release
from loe.modules.attached import WEAVES, outcomes
from scripts.simulator.powers import CATEGORIES, PLACES, RANKS, Cells
from scripts.simulator.tally import Tally

_LIKELIER = {"approve": 3, "price": 3, "waive": 3}


def event(random: Random, power: Power, rolled: Sequence[Release], new_name: str, tally: Tally) -> Cells:
    """Mostly one that fits the power, and first of all one not yet seen. `rolled` are its releases of last month."""

    def pick(choices: Sequence[str]) -> str:
        return random.choice(choices or ["Nothing"])

    def mage(*statuses: str) -> str:
        return pick([mage.name for mage in power.mages.values() if mage.status in statuses])

    castings, unit = power.castings.values(), random.choice(list(power.units.values()))
    batch = f"#{pick([*map(str, unit.batches)])}{pick(('', '', ' (1/2)'))}"
    amount = f"{random.randint(1, 40)} {pick([resource.name for resource in power.resources.values()])}"
    weavers = [mage.name for mage in power.mages.values() if mage.module and mage.module.module == "residue"]
    events = {
        "kill": (mage("active", "captive"), ""),
        "capture": (mage("active"), ""),
        "free": (mage("captive", "dead"), ""),
        "promote": (pick((mage("active"), "Choir")), pick(RANKS[1:])),
        "move": (pick((mage("active"), "Choir", unit.name)), pick(PLACES)),
        "lose": (unit.name, batch),
        "gain": (unit.name, pick(("1", "2", "1/2"))),
        "destroy": (pick([casting.vessel for casting in castings if casting.vessel]), ""),
        "end": (pick([casting.name for casting in castings if casting.state in ("active", "dormant")]), ""),
        "overrule": _overruling(random, [release for release in (*rolled, *power.log.releases) if release.outcome]),
        "cleanse": (pick(weavers), "5"),
        "add": ("", amount),
        "remove": ("", amount),
        "rename": ("", new_name),
    }
    depleted = sum(mage.status != "active" for mage in power.mages.values()) > 2
    unseen = [name for name, (subject, _) in events.items() if subject != "Nothing" and not tally["event", name]]
    name = "free" if depleted else pick(unseen or list(events))
    return {"Power": power.name, "Event": name, "Subject": events[name][0], "Detail": events[name][1]}


def _overruling(random: Random, rolled: Sequence[Release]) -> tuple[str, str]:
    if not rolled:
        return "Nothing", "none"
    release = random.choice([release for release in rolled if release.casting.form != "spell"] or rolled)
    fails = outcomes(release.module)
    return str(release.casting.number), random.choice([o for o in fails if fails[o] != release.fails] or list(fails))


def place(random: Random) -> Cells:
    jamming = random.choice(("none", "none", "all", random.choice(CATEGORIES)))
    return {"name": random.choice(PLACES), "weave": random.choice(list(WEAVES)), "jamming": jamming}


def ruling(random: Random, question: Question, tally: Tally, *, may_defer: bool) -> Cells:
    answers = [str(answer) for answer in question.answers if may_defer or answer != "defer"]
    answers = [answer for answer in answers if not tally["answer", answer]] or answers
    [answer] = random.choices(answers, [_LIKELIER.get(answer, 1) for answer in answers])
    price = f"{random.randint(1, 9)} Ether" if answer == "price" else ""
    return {"Question": question.id, "Answer": answer, "Price": price, "Reason": "so ruled"}
