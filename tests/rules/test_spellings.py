"""The game's terms as people type them. What could mean two things is refused."""

from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import chain, count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loe.rules.amounts import parse_amounts, show_amounts, without_resource
from loe.rules.calendar import parse_turn, parse_week, show_turn, show_week
from loe.rules.house import HouseRules
from loe.rules.magic import parse_magic, parse_skill
from loe.rules.numbers import format_number, parse_number
from loe.rules.problems import Unreadable
from loe.rules.ranks import parse_aoe, parse_range, parse_rank
from loe.rules.text import name_key, nearest, tidy
from loe.rules.units import parse_advancement
from tests.support.messages import suggesting

magic = partial(parse_magic, categories=HouseRules().categories)
PARSERS = (magic, parse_aoe, parse_amounts, parse_number, parse_turn, parse_week, parse_rank, parse_range)


@pytest.mark.parametrize(
    "text",
    [
        "Destruction 4 + Movement 3",
        "Destruction Level 4, Move 3",
        "D4+Mo3",
        "movement 3 and DESTRUCTION\u00a04",
        "D4,Move3",
        "Level 4 Destruction and Level 3 Movement",
        "lvl 4 Destruction, Movement III",
        "Destruction IV + Move \u2162",
        "Destruction (4), Movement(3)",
        "Destruction (IV) Movement (level 3)",
        "\uff24\uff14\uff0b\uff2d\uff4f\uff13",
    ],
)
def test_magic_may_use_commas_the_word_level_prefixes_and_aliases(text):
    assert magic(text) == {"Destruction": 4, "Movement": 3}


def test_a_mages_level_may_be_fractional():
    assert parse_skill("Transmog 3.5, Me 2,5", HouseRules().categories) == {"Transmogrification": 3.5, "Mental": 2.5}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("M3", "Movement or Mental"),
        ("Destrction 3", suggesting("Destruction")),
        ("D6", "up to level 5"),
        ("D0", "from 1 to 5"),
        ("D3.5", "whole level"),
        ("D2 + D2", "twice"),
        ("Destruction", "with its level"),
    ],
)
def test_a_casting_uses_each_category_once_at_a_whole_level_from_1_to_5(text, advice):
    with pytest.raises(Unreadable, match=advice):
        magic(text)


@pytest.mark.parametrize(
    ("aoe", "spellings"),
    [
        (0, ["0", "Class 0", "none", "-", "1 person", "small vehicle", "truck", "battlesuit"]),
        (1, ["I", "2 people", "10 people", "large vehicle", "tank", "plane"]),
        (2, ["ii", "11 people", "100 people", "small warship"]),
        (
            3,
            [
                "III",
                "3",
                "3.0",
                "Class III",
                "AoE 3",
                "AoE class III",
                "\u2162",
                "\uff13",
                "101 people",
                "1,000 people",
                "Cruiser",
            ],
        ),
        (4, ["IV", "1001 people", "10,000 people", "capital ship"]),
        (5, ["V", "10,001 people", "100,000 people", "mega capital ship"]),
    ],
)
def test_an_area_is_a_class_a_size_or_the_smallest_class_that_covers_a_head_count(aoe, spellings):
    assert {parse_aoe(text) for text in spellings} == {aoe}


@pytest.mark.parametrize("text", ["VI", "6", "3.5", "1,000", "500", "100,001 people", "-1"])
def test_no_area_is_larger_than_class_v_and_a_bare_head_count_is_not_guessed(text):
    with pytest.raises(Unreadable):
        parse_aoe(text)


@pytest.mark.parametrize("text", ["0.5", "0,5", ".5", "1/2", "½", "50%", "50 %", "\uff10\uff0e\uff15"])
def test_half_a_batch(text):
    assert parse_number(text) == Fraction(1, 2)


@pytest.mark.parametrize(
    ("text", "number"), [("(12)", -12), ("\u201312", -12), ("\u221212", -12), ("-", 0), ("\u2014", 0)]
)
def test_a_number_may_be_written_as_in_accounts(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["(-12)", "--12", "()", "%", "1-2", "5%%", "(12"])
def test_a_sign_is_given_once_and_needs_a_figure(text):
    with pytest.raises(Unreadable, match="not a number"):
        parse_number(text)


def test_a_figure_may_name_its_own_resource_and_no_other():
    typed = [("100 ether", "Ether"), ("1 Geode", "Geodes"), ("40PP", "PP"), ("100 PP", "Ether"), ("Ether", "Ether")]
    assert [without_resource(*each) for each in typed] == ["100", "1", "40", "100 PP", "Ether"]


def test_a_rank_may_be_plural():
    assert [str(parse_rank(text)) for text in ("Masters", "postulants", "Archmagi")] == [
        "Master",
        "Postulant",
        "Archmage",
    ]


@pytest.mark.parametrize("text", ["March", "mar.", "March Y2", "Y2 March", "March of Year 2", "M3 Y2", "March, year 2"])
def test_a_month_may_be_named_and_may_come_before_its_year(text):
    assert show_turn(parse_turn(text, now=12)) == "Y2 M3"


@pytest.mark.parametrize("text", ["March 2", "1 March", "March2", "Jan 1", "Marc"])
def test_a_date_is_not_a_month(text):
    with pytest.raises(Unreadable, match="Y1 M3"):
        parse_turn(text, now=0)


def test_a_spreadsheets_float_noise_is_dropped():
    assert (parse_number("0.30000000000000004"), parse_number("0.333333333333333")) == (Fraction(3, 10), Fraction(1, 3))


@pytest.mark.parametrize(
    ("text", "mark", "number"), [("1,000", "", 1000), ("1,500", ".", 1500), ("1,500", ",", 1.5), ("1.500", ",", 1500)]
)
def test_the_files_decimal_mark_decides_what_a_separator_means(text, mark, number):
    assert parse_number(text, mark) == number


@pytest.mark.parametrize("text", ["1,500", "1.500"])
def test_a_number_that_could_be_read_two_ways_is_refused(text):
    with pytest.raises(Unreadable, match=r"1500 or 1\.5"):
        parse_number(text)


def test_an_amount_lists_resources_and_adds_up_repeats():
    assert parse_amounts("5 ether, 1 Geode + 1,000 PP and 0.25 Ether") == {"Ether": 5.25, "Geodes": 1, "PP": 1000}


@pytest.mark.parametrize("text", ["5", "Ether", "0 Ether", "-5 Ether", "0.00001 Ether", "1/3 Ether", "2000000000 PP"])
def test_an_amount_is_above_zero_has_a_resource_and_is_never_rounded(text):
    with pytest.raises(Unreadable):
        parse_amounts(text)


def test_advancement_may_carry_its_prefix():
    assert [parse_advancement(text) for text in ("2", "TL2", "ml 4", "TL3.5")] == [2, 2, 4, 3.5]


def test_a_year_has_12_months_and_a_bare_month_is_of_the_open_year():
    assert [parse_turn("Y1 M1"), parse_turn("year 2, month 3"), parse_turn("M3", now=20)] == [0, 14, 14]


@pytest.mark.parametrize("text", ["Y1 M13", "Y0 M1", "Y1", "M3", "March"])
def test_a_month_outside_the_calendar_is_refused(text):
    with pytest.raises(Unreadable, match="Y1 M3"):
        parse_turn(text)


def test_names_match_whatever_their_case_spacing_and_way_of_writing_accents():
    assert name_key(" E\u0301lan\u00a0 d\u2019Or\u200b") == name_key("élan d'or") != name_key("elan d'or")


def test_a_joiner_within_a_word_is_kept_in_the_name_and_ignored_in_matching():
    assert (tidy("\u200dNur\u200cha \u200c"), name_key("Nur\u200cha")) == ("Nur\u200cha", "nurha")


def test_a_name_is_suggested_from_a_list_of_any_length():
    assert nearest("Ysold", chain(["Ysolde"], (f"Mage {number}" for number in count()))) == "Ysolde"


@pytest.mark.slow
@given(st.integers(0, 4000), st.fractions(0, 1000, max_denominator=50), st.integers(1, 10**6))
def test_what_is_shown_reads_back_the_same(moment, number, hundredths):
    amounts = {"Ether": Decimal(hundredths) / 100, "Geodes": Decimal(1)}
    assert (parse_turn(show_turn(moment)), parse_week(show_week(moment))) == (moment, moment)
    assert (parse_number(format_number(number), "."), parse_amounts(show_amounts(amounts))) == (number, amounts)


@given(st.lists(st.sampled_from([*"019.,/-+ ½²\u0663DYMV'", " Ether", " people", "Level "]), max_size=8).map("".join))
def test_any_text_is_read_or_refused_with_a_way_out(text):
    for parse in PARSERS:
        try:
            parse(text)
        except Unreadable as error:
            assert "; " in str(error)
