"""Writes each module's risk by Casting Level into docs/reference/modules.md, under the default house rules."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from loe.modules.attached import Attachment
from loe.modules.dice import GivenDice, percent
from loe.modules.protocol import Scene
from loe.rules.house import HouseRules
from loe.rules.ranks import Rank
from loe.rules.spells import is_major

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "modules.md"
START, END = "<!-- risk table: start -->", "<!-- risk table: end -->"
LEVELS = (1, 3, 5, 8, 12, 20)
RULES = HouseRules()


def scene(level: int, rank: Rank = Rank.POSTULANT, weave: str = "stable", sustained: int = 0) -> Scene:
    major = is_major(level, 0, 0, RULES, doomsday=False)
    return Scene({"Creation": level}, 0, rank, major, week=0, weave=weave, summonings=sustained)


def chance(module: str, release: Scene, *outcomes: str) -> str:
    chances = Attachment(module).odds(release, {}, RULES)
    return percent(sum((chances.get(outcome, Fraction(0)) for outcome in outcomes), Fraction(0)))


def chance_of_any(module: str, release: Scene, *, but: str) -> str:
    return percent(1 - Attachment(module).odds(release, {}, RULES).get(but, Fraction(0)))


def residue(release: Scene) -> str:
    result = Attachment("residue").resolve(release, {}, RULES, {}, GivenDice([1] * 6))
    return f"{result.memory['residue']}" if result.outcome == "safe" else f"{result.memory['residue']}, calamity"


FAILURES = ("failure", "critical-failure")
RISKS: dict[str, Callable[[int], str]] = {
    "Aethyr, unstable: any surge": lambda level: chance_of_any("aethyr", scene(level, weave="unstable"), but="none"),
    "Aethyr, storm: critical or worse": lambda level: chance(
        "aethyr", scene(level, weave="storm"), "critical", "catastrophic"
    ),
    "Wild, Adept: either failure": lambda level: chance("wild", scene(level, Rank.ADEPT), *FAILURES),
    "Wild, Adept: the spell is lost": lambda level: chance("wild", scene(level, Rank.ADEPT), "critical-failure"),
    "Wild, Oracle: either failure": lambda level: chance("wild", scene(level, Rank.ORACLE), *FAILURES),
    "Residue gained, Adept": lambda level: residue(scene(level, Rank.ADEPT)),
    "Residue gained, Oracle": lambda level: residue(scene(level, Rank.ORACLE)),
    "Isil: any break": lambda level: chance_of_any("isil", scene(level), but="no-break"),
    "Isil, sustaining 4: catastrophe": lambda level: chance("isil", scene(level, sustained=4), "catastrophic-failure"),
}


def risk_table() -> str:
    header = ["Casting Level", *map(str, LEVELS)]
    rows = [header, *([name, *map(risk, LEVELS)] for name, risk in RISKS.items())]
    top, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([top, "|---" * len(header) + "|", *body])


def with_current_table(page: str) -> str:
    return f"{page[: page.index(START)]}{START}\n\n{risk_table()}\n\n{page[page.index(END) :]}"


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
