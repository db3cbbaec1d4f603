"""Three months of two powers, small enough to add up by hand.

Vael           Ether                                        Geodes
opening        40                                           10
M1             +5, level 4 at class III −3, spend −1.5      doomsday level 2 −2                40.5, 8
M2             +5, gift −4                                  gift −3                            41.5, 5
M3             +5, trade +7                                 trade −2, unmatched offer −1 +1    53.5, 3

Korr has 20 Ether and 1 Geode, gains 1 Geode a month, and ends with 17 Ether and 9 Geodes.
"""

import pytest

from tests.support.play import Game


@pytest.fixture(scope="session")
def three_months(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("books") / "game")
    game.join(
        "Vael",
        Budget=[{"Resource": "Ether", "Balance": 40, "Monthly income": 5}, {"Resource": "Geodes", "Balance": 10}],
        Mages=[{"Name": "Ysolde", "Rank": "Archmage", "Magic": "Destruction 5"}],
    )
    game.join(
        "Korr",
        Budget=[
            {"Resource": "Ether", "Balance": 20},
            {"Resource": "Geodes", "Balance": 1, "Monthly income": 1},
            {"Resource": "Secretium", "Balance": 2},
        ],
    )
    game.turn(
        Vael="""
        | Action | Mage   | Magic         | AoE | Options  | Amount    | Claimed cost |
        | cast   | Ysolde | Destruction 4 | III |          |           | 9 Ether      |
        | cast   | Ysolde | Destruction 2 |     | doomsday |           |              |
        | spend  |        |               |     |          | 1.5 Ether |              |
        | spend  |        |               |     |          | 500 Ether |              |
        """,
        Korr=[],
    )
    game.turn(Vael=[{"Action": "give", "Target": "Korr", "Amount": "4 Ether, 3 Geodes"}])
    game.turn(
        Vael="""
        | Action | Target | Amount   | For      |
        | trade  | Korr   | 2 Geodes | 7 Ether  |
        | trade  | Korr   | 1 Geode  | 99 Ether |
        """,
        Korr=[{"Action": "trade", "Target": "Vael", "Amount": "7 Ether", "For": "2 Geodes"}],
    )
    return game


@pytest.fixture
def played(three_months, tmp_path):
    """A copy that the test may change."""
    return three_months.copied_into(tmp_path)
