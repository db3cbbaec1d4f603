"""What stands around a line of a post counts as its words."""

import pytest

from loe.engine.orders.sentences import sentence
from loe.rules.problems import Refused
from loe.workbooks.read.posts import open_post, read_post
from loe.workbooks.read.spreadsheet import open_spreadsheet
from tests.support.sentences import POWER, READER, SITUATION

GIFT = "give 5 Ether to Oshkai"
SPELL = "cast D4 by Ysolde"


def opened(text):
    book = open_spreadsheet("post.txt", text.encode())
    return book, open_post(book, SITUATION)


def lines_of(text):
    submission, _ = read_post(*opened(text), POWER, SITUATION)
    return submission.files[0].lines


def readings(text):
    """Each order's sentence; for an unread line, a question mark and any suggestion."""
    lines = lines_of(text)
    rows = (row for line in lines for row in line.rows)
    return [f"?{row.suggestion}" if row.problems else sentence(row.cells, READER) for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Hi all,\n\nHere are my revised orders:\n[u]Diplomacy[/u]\n{GIFT}\nThanks!", [GIFT]),
        (f"# The Thaw\nA story.\n[spoiler=Orders]\n{GIFT}\n[/spoiler]", [GIFT]),
        (f"[b]Cancelled orders[/b]\n{GIFT}", ["?"]),
        (f"Cancelled orders\nDiplomacy\n{GIFT}", ["?"]),
        (
            f"[spoiler=Old orders (ignore)]\n{GIFT}\n[/spoiler]\n[spoiler=Revised orders]\n{SPELL}[/spoiler]",
            ["?", SPELL],
        ),
        (f"Do not send the following to Oshkai\n{GIFT}", ["?"]),
        (f"[b]Daydreams[/b]\n{GIFT}", [f"?{GIFT}"]),
        (f"[b]Next month[/b]\n{GIFT}", [f"?{GIFT}"]),
        (f"[spoiler=Orders for Y1 M5]\n{GIFT}\n[/spoiler]", [f"{GIFT}, held until Y1 M5"]),
        (f"[b]Contingency orders if attacked[/b]\n{SPELL}", [f"?{SPELL}; If: attacked"]),
        (f"Orders:\n* If Oshkai attacks:\n** {SPELL}\n* {GIFT}", [f"{SPELL}; If: Oshkai attacks", GIFT]),
        ("[b]Ysolde[/b]\n- cast D4\n[b]Build[/b]\n- 2 Spire Guard", [SPELL, "build Spire Guard × 2"]),
        (f"[spoiler=Orders]\n{SPELL}\n[/spoiler]\nEDIT: {GIFT}", [SPELL, f"?{GIFT}"]),
        (f"[ ] {GIFT}\n-[X] {SPELL}", [f"?{GIFT}", SPELL]),
        (f"SaltKing said:\n{GIFT}\nClick to expand...\n{SPELL}", [SPELL]),
        (f'[QUOTE="Bob [GM], post: 12"]\n{GIFT}\n[/QUOTE]\n{SPELL}', [SPELL]),
        (f"{SPELL}\n\nOn Monday, Anna wrote:\n{GIFT}", [SPELL, f"?{GIFT}"]),
        (f"salt — Today at 3:14 PM\n{GIFT}", [GIFT]),
        (f"salt — Today at 3:14 PM\n{GIFT}\nanna — Today at 3:15 PM\n{SPELL}", [f"?{GIFT}", f"?{SPELL}"]),
        ("Ysolde casts D4\n+ Movement 3, AoE III", ["cast D4 + Movement 3 class III by Ysolde"]),
        (f"1. {GIFT}\n   if they sign\n2. {SPELL}", [f"{GIFT}; If: they sign", SPELL]),
        (f"{GIFT}\nactually scratch that\n{SPELL}", ["?", SPELL]),
        ("Action: cast\nMage: Ysolde\nMagic: D4", [SPELL]),
        ("give 5 Ether to [USER=41]@Oshkai[/USER] (edited)", [GIFT]),
        (f"[ISPOILER]{GIFT}[/ISPOILER]\n[PLAIN]{SPELL}[/PLAIN] // for luck", [GIFT, SPELL]),
        (f"{GIFT} // cancelled", ["?"]),
        (
            "[code]\nspend 1 PP; Note: mage[s] *old* R&amp;D <left>\n[/code]",
            ['spend 1 PP; Note: "mage[s] *old* R&amp;D <left>"'],
        ),
        ("Old orders (ignore):\n| Action | Amount |\n|---|---|\n| spend | 1 PP |", ["?"]),
        (f"Spoiler: Last turn\n{SPELL}\n\nSpoiler: This turn\n{GIFT}", [f"?{SPELL}", GIFT]),
        (f"Back from my sister's. Here's my turn:\n\n1. {GIFT}", [GIFT]),
        (f"[7:15 PM] salt: {GIFT}\n[7:16 PM] salt: {SPELL}", [GIFT, SPELL]),
        (f"[7:15 PM] salt: {GIFT}\n[7:16 PM] anna: thanks", [f"?{GIFT}"]),
        (f"#4 {GIFT}", [GIFT]),
        ("Ysolde casts Move 2. Corvane goes to Ford.", ["cast Move 2 by Ysolde", "move Corvane to Ford"]),
        ("Give 5 Ether to Oshkai. Ysolde casts D4.", [GIFT, SPELL]),
        ("The ford froze early that year. Give 5 Ether to Oshkai. Ysolde casts D4.", [f"?{GIFT}", f"?{SPELL}"]),
        ("Give 5 Ether to Oshkai. Ysolde casts D4. Only joking.", ["?"]),
        (f"Ysolde casts D4\nClass II\n{GIFT}", ["cast D4 class II by Ysolde", GIFT]),
        ("Mage: Ysolde\nMagic: D4\nAction: cast\nAction: give\nAmount: 5 Ether\nTo: Oshkai", [SPELL, GIFT]),
        ("Ysolde watched the ford.\nCorvane rode to Stonebridge.", []),
    ],
)
def test_an_order_runs_only_if_what_stands_around_it_is_understood(text, expected):
    assert readings(text) == expected


def test_every_line_is_given_with_its_number_its_words_and_its_kind():
    text = f"The thaw came late.\n> theirs\n\n- **{GIFT}**\n- spend 1 PP wisely\ncancel Sunfall\nNo orders this month."
    lines = lines_of(text)
    assert [(line.number, line.said, line.kind) for line in lines] == [
        (1, "The thaw came late.", "story"),
        (2, "theirs", "story"),
        (4, GIFT, "order"),
        (5, "spend 1 PP wisely", "unread"),
        (6, "cancel Sunfall", "cancel"),
        (7, "No orders this month.", "no orders"),
    ]


def test_pasted_cells_under_a_title_are_a_post_of_that_power_and_month():
    _, post = opened("Oshkai, Y1 M7\nAction\tAmount\nspend\t5 Ether")
    assert (post.header.name, post.header.turn) == ("Oshkai", 6)


def test_a_quote_that_nothing_opened_refuses_the_post():
    with pytest.raises(Refused, match="line 2"):
        opened(f"{GIFT}\n[/quote]")
