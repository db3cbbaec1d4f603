"""Writes each module's risk by Casting Level and rank into docs/reference/risks.md, under the default house rules."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path

from loe.modules.attached import Attachment, odds, resolve
from loe.modules.dice import GivenDice, percent
from loe.modules.protocol import Scene
from loe.rules.house import HouseRules
from loe.rules.ranks import Rank
from loe.rules.spells import is_major

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "risks.md"
START, END = "<!-- risk table: start -->", "<!-- risk table: end -->"
LEVELS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25)
RULES = HouseRules()


def scene(level: int, rank: Rank = Rank.POSTULANT, aoe: int = 0, weave: str = "stable", sustained: int = 0) -> Scene:
    major = is_major(level, aoe, 0, RULES, doomsday=False)
    return Scene({"Creation": level}, aoe, rank, major, week=0, weave=weave, summonings=sustained)


def chance(module: str, release: Scene, *outcomes: str) -> Fraction:
    chances = odds(Attachment(module), release, {}, RULES)
    return sum((chances.get(outcome, Fraction(0)) for outcome in outcomes), Fraction(0))


def aethyr(level: int, weave: str) -> str:
    release = scene(level, weave=weave)
    surges, noticed = 1 - chance("aethyr", release, "none"), chance("aethyr", release, "critical", "catastrophic")
    return f"{percent(surges)} / {percent(noticed)}"


def wild(release: Scene) -> str:
    fails = chance("wild", release, "critical-failure")
    return f"{percent(fails + chance('wild', release, 'failure'))} / {percent(fails)}"


def residue(release: Scene) -> str:
    result = resolve(Attachment("residue"), release, {}, RULES, {}, GivenDice([1] * 6))
    return "fails" if result.fails else f"{result.memory['residue']}{', calamity' * (result.outcome != 'safe')}"


def isil(level: int, sustained: int) -> str:
    release = scene(level, sustained=sustained)
    breaks, worst = 1 - chance("isil", release, "no-break"), chance("isil", release, "catastrophic-failure")
    return f"{percent(breaks)} / {percent(worst)}"


def table(caption: str, columns: Iterable[object], cells: Callable[[int], Iterable[str]]) -> str:
    header = ["Level", *map(str, columns)]
    rows = [header, ["---"] * len(header), *([str(level), *cells(level)] for level in LEVELS)]
    return f"{caption}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def by_rank(name: str, meaning: str, cell: Callable[[Scene], str]) -> list[str]:
    return [
        table(f"**{name}, class 0:** {meaning}.", Rank, lambda level: (cell(scene(level, rank)) for rank in Rank)),
        table(
            f"**{name}, at the largest class that the rank allows:**",
            Rank,
            lambda level: (cell(scene(level, rank, aoe=rank)) for rank in Rank),
        ),
    ]


def risk_tables() -> str:
    weaves, sustained = ("stable", "unstable", "storm", "rift"), (0, 1, 2, 4, 8)
    tables = [
        table(
            "**Aethyr, at any rank:** any surge / a critical or catastrophic one.",
            weaves,
            lambda level: (aethyr(level, weave) for weave in weaves),
        ),
        *by_rank("Wild", "either failure / the spell is lost", wild),
        *by_rank("Residue", "the residue gained, and whether there is a calamity", residue),
        table(
            "**Isil, at any rank, class 0:** any break / a catastrophic one.",
            (f"{count} sustained" for count in sustained),
            lambda level: (isil(level, count) for count in sustained),
        ),
    ]
    return "\n\n".join(tables)


def with_current_tables(page: str) -> str:
    return f"{page[: page.index(START)]}{START}\n\n{risk_tables()}\n\n{page[page.index(END) :]}"


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
