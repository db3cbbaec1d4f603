"""Random house rules, powers, and edits to powers."""

from itertools import cycle
from random import Random
from typing import TypeAlias

from loe.engine.model.power import Power

Cells: TypeAlias = dict[str, str]
Sheets: TypeAlias = dict[str, list[Cells]]

CATEGORIES = ("Destruction", "Movement", "Mental", "Creation", "Transmogrification")
RANKS = ("Postulant", "Disciple", "Adept", "Master", "Archmage", "Oracle")
PLACES = ("Ashford", "Brine", "Cinder")
PHASES = ("Dawn", "Noon", "Sunset")
"""In alphabetical order too, which is how a turn takes phases that no power's rows put in order."""
MODULES = {
    "": ("",),
    "aethyr": ("", "steer=embrace", "steer=steady, ability=3", "ground=3/5"),
    "wild": ("", "max_strain=6", "stupefied=2", "bonus=-8"),
    "residue": ("", "er=3", "rate=2, er=4", "rate=3, meditation=12"),
    "isil": ("", "allies=2, enemies=3"),
}
"""Each with settings that a mage may have."""
SPELLBOOK = [{"Name": "Firefall", "Magic": "Destruction 3"}, {"Name": "Far Gate", "Magic": "Movement 3 + Mental 2"}]
_MAGES = ("Ansa", "Bryn", "Coll", "Dara", "Eska")
_HOUSE_RULES = (
    "free_aoe_is_major=true",
    "one_preparation_at_a_time=false",
    "enchantment_formula=gap-per-capability",
    "enchantments_cross_new_year=false",
    "stored_enchantments_lapse=true",
    "summoned_being_currency=Ether",
    "artificing_draws_pp=false",
    "build_months_per_point=0.5",
    "upkeep_on_arrival=true",
    "bridges.residue.nights_per_week=0",
    "bridges.wild.recovery_weeks=6",
    "bridges.aethyr.recovery_weeks=6",
    "bridges.isil.minor_castings_break=true",
)


def house_rules(random: Random) -> list[str]:
    upkeep = random.choice(("yearly", "monthly", "off"))
    return [f"unit_upkeep={upkeep}", *(rule for rule in _HOUSE_RULES if random.random() < 0.3)]


def power_sheets(random: Random, size: int = 1) -> Sheets:
    """The larger its `size`, the more orders it can afford."""
    resources = ("Ether", "Geodes", "PP", "Research", *random.sample(("Wealth", "Industry", "Draft", "Salt"), 2))
    modules = random.sample(list(MODULES), len(MODULES))
    mages = [_mage(random, name, module) for name, module in zip(_MAGES, cycle(modules))]
    circle = _mage(random, "Choir") | {"Count": str(size * random.randint(2, 5))}
    kinds = {"Guard": "technological", "Tanks": "technomagical", "Golems": "artificed", "Sylphs": "summoned"}
    return {
        "Budget": [_resource(random, name, size) for name in resources],
        "Mages": [*mages, circle],
        "Units": [_unit(random, name, kind, size) for name, kind in kinds.items()],
        "Spellbook": SPELLBOOK,
    }


def edits(random: Random, power: Power) -> Sheets:
    """One change, for a player to propose or the moderator to import."""
    resource = random.choice(("Ether", "Geodes", "PP"))
    mage = random.choice([mage.name for mage in power.mages.values() if not mage.circle])
    choices: list[Sheets] = [
        {"Budget": [{"Resource": resource, "Monthly income": str(random.randint(20, 120))}]},
        {"Mages": [_mage(random, mage)]},
        {"Mages": [_mage(random, f"Novice {random.choice('ABCDEF')}")]},
        {"Units": [_unit(random, f"Levy {random.choice('ABC')}", "technological") | {"Batches": "0"}]},
    ]
    return random.choice(choices)


def _resource(random: Random, name: str, size: int) -> Cells:
    scale = size * {"Ether": 40, "PP": 15}.get(name, 5)
    return {
        "Resource": name,
        "Balance": str(random.randint(0, 6 * scale)),
        "Yearly income": str(random.randint(0, 5 * scale)),
        "Monthly income": f"{random.randint(scale, 3 * scale)}{random.choice(('', '.25'))}",
        "Yearly upkeep": str(random.choice((0, 0, scale, 8 * scale))),
        "Monthly upkeep": str(random.randint(0, scale // 2)),
        "Expires": random.choice(("never", "never", "never", "month", "year")),
    }


def _mage(random: Random, name: str, module: str | None = None) -> Cells:
    if module is None:
        module = random.choice(list(MODULES))
    levels = (f"{category} {random.choice((2, 3, 3.5, 4, 5, 5))}" for category in random.sample(CATEGORIES, 4))
    return {
        "Name": name,
        "Rank": random.choice((*RANKS, *RANKS[3:])),
        "Magic": " + ".join(levels),
        "Upkeep": random.choice(("0", "1", "2.5")),
        "Free AoE": random.choice("0001"),
        "Preparation speed": random.choice(("1", "1", "2", "1.5")),
        "Place": random.choice(PLACES),
        "Module": module,
        "Module settings": random.choice(MODULES[module]),
    }


def _unit(random: Random, name: str, kind: str, size: int = 1) -> Cells:
    design = {
        "Name": name,
        "Kind": kind,
        "Base cost": random.choice(("0.5", "1", "1", "1", "2")),
        "Advancement": random.choice(("1", "1", "2", "2.5")),
        "Place": random.choice(PLACES),
    }
    if kind == "summoned":
        return design | {"Capabilities": random.choice("01")}
    upkeep = {"Type": "vehicle"} if kind == "artificed" else {"WU": "1", "EU": random.choice(("0", "0.5"))}
    return design | upkeep | {"Batches": str(size * random.choice((1, 2.5, 4, 6))), "Draft": random.choice("01")}
