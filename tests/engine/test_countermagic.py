"""Korr watches; Vael casts."""

import pytest

from tests.support.harness import Play, fates

BLAST = "cast | Mage=Ysolde | Magic=D4 | Name=Blast | Phase=1 | Place=Ford"
EDGE = "enchant | Mage=Ysolde | Magic=D3 | Unit=Pikes | Name=Edge | Phase=1"
SHIELD = "prepare | Mage=Adair | Magic=Move 3 | Name=Shield"
OPPOSE = "counter | Mage=Adair | Target=Vael | Name=Shield"
FIELD = "enchant | Mage=Orla | Magic=Me3 | Place=Ford | Name=Static | Options=jamming"


def verdicts(play):
    return [release.verdict for release in play.report().releases]


def jammed(play):
    return [release.jammed for release in play.report().releases]


@pytest.mark.parametrize(
    ("watch", "meets"),
    [
        ("Phase=1", 1),
        ("Phase=2", 0),
        ("Place=ford", 1),
        ("Place=Keep", 0),
        ("Target=Vael", 1),
        ("Target=Vael | Phase=2", 0),
        ("Phase=1 | Place=Keep", 0),
    ],
)
def test_a_counter_watches_a_phase_a_place_or_a_power_and_all_that_it_names_must_match(rivals, watch, meets):
    rivals.send(f"counter | Mage=Maren | {watch}", by="Korr")
    assert len(rivals.questions(BLAST)) == meets


def test_a_counter_meets_every_casting_released_that_month_whenever_it_was_ordered(rivals):
    rivals.month("cast | Mage=Orla | Magic=D5 | Place=Ford")
    rivals.send("counter | Mage=Maren | Place=Ford", by="Korr")
    assert len(rivals.questions(BLAST, "prepare | Mage=Pip | Magic=D1 | Place=Ford")) == 2


def test_a_casting_with_no_place_is_released_where_its_mage_is(rivals):
    rivals.event("move", "Pip", "Ford")
    rivals.send("counter | Mage=Maren | Place=Ford", by="Korr")
    assert len(rivals.questions("cast | Mage=Pip | Magic=D1")) == 1


@pytest.mark.parametrize("is_settled", [False, True])
def test_a_watcher_is_told_once_that_she_could_not_counter_and_not_what_it_was(rivals, is_settled):
    rivals.send("counter | Mage=Pip | Phase=1", by="Korr")
    rivals.send("cast | Mage=Orla | Magic=Me2 | Name=Hush | Phase=1 | Quantity=2")
    if is_settled:
        rivals.settle("1")
    rivals.month()
    assert rivals.flags("Korr") == ["cannot-counter"]
    assert rivals.was_told("Pip", "2 castings", "Vael", power="Korr")
    assert "Hush" not in rivals.told("Korr")


def test_a_watch_lasts_one_month(rivals):
    rivals.send("counter | Mage=Maren | Phase=1", by="Korr")
    rivals.month()
    assert rivals.questions(BLAST) == []


def test_a_power_does_not_counter_its_own_castings(play):
    assert play.questions("counter | Mage=Maren | Phase=1", BLAST) == []


@pytest.mark.parametrize(("magic", "meets"), [("D5", 1), ("D3 + Move 2", 0)])
def test_standard_countermagic_needs_level_1_in_every_category(rivals, magic, meets):
    rivals.send("counter | Mage=Pip | Phase=1", by="Korr")
    assert len(rivals.questions(f"cast | Mage=Swift | Magic={magic} | Phase=1")) == meets


@pytest.mark.parametrize(("own_phase", "state"), [("1", ", distracted"), ("2", ", undistracted")])
def test_the_moderator_sees_both_tiers_and_whether_the_counterer_was_distracted(rivals, own_phase, state):
    rivals.send("counter | Mage=Pip | Phase=1", f"cast | Mage=Pip | Magic=D1 | Phase={own_phase}", by="Korr")
    [question] = rivals.questions(BLAST)
    assert all(fact in question.facts for fact in ("Ysolde (Archmage, tier 4)", "Pip (Disciple, tier 1)", state))


@pytest.mark.parametrize(
    ("answer", "left"), [("countered", []), ("weakened", ["Edge active"]), ("no effect", ["Edge active"])]
)
def test_the_moderator_gives_the_verdict_and_the_casting_is_spent_all_the_same(rivals, answer, left):
    rivals.send("counter | Mage=Maren | Phase=1", by="Korr")
    [result] = rivals.ruled(answer, EDGE)
    assert (result.status, verdicts(rivals), rivals.castings()) == ("done", [answer], left)
    assert (rivals.balance(), rivals.balance(of="Korr")) == (96, 100)


def test_no_orders_status_depends_on_a_counter(rivals):
    rivals.send("counter | Mage=Maren | Phase=1", by="Korr")
    fill = "enchant | Mage=Orla | Magic=D3 | Unit=Pikes | Target=1 | Capabilities=2"
    assert fates(rivals.ruled("countered", EDGE, fill)) == ["done", "enchantment-limit"]


def test_of_several_counters_the_strongest_verdict_holds(rivals):
    rivals.send("counter | Mage=Maren | Phase=1", "counter | Mage=Orla | Phase=1", by="Korr")
    for question, answer in zip(rivals.questions(BLAST), ("countered", "no effect"), strict=True):
        rivals.rule(question, answer)
    rivals.month()
    assert verdicts(rivals) == ["countered"]


def test_neither_side_is_told_the_names_of_the_others_mages_or_castings(rivals):
    rivals.send("counter | Mage=Maren | Phase=1", by="Korr")
    rivals.ruled("countered", BLAST)
    assert rivals.was_told("Blast", "countered")
    assert "Maren" not in repr(rivals.report())
    assert not any(secret in repr(rivals.report("Korr")) for secret in ("Ysolde", "Blast"))


def test_a_deferred_counter_is_asked_again_next_month_and_then_takes_effect(rivals):
    rivals.send("counter | Mage=Maren | Phase=1", by="Korr")
    rivals.ruled("defer", EDGE)
    assert rivals.castings() == ["Edge active"]
    rivals.ruled("countered")
    assert rivals.castings() == []


def test_a_deferred_counter_does_not_reach_into_next_months_battle(rivals):
    rivals.send("counter | Mage=Maren | Phase=1", by="Korr")
    rivals.ruled("defer", EDGE)
    rivals.send("counter | Mage=Orla | Phase=1", by="Korr")
    assert len(rivals.questions(BLAST)) == 2  # Maren against Edge, Orla against Blast
    assert fates(rivals.month()) == ["done"]


def test_an_opposed_effect_needs_none_of_the_attacks_magic_and_is_used_up_if_it_fires(rivals):
    rivals.send(SHIELD, OPPOSE, by="Korr")
    rivals.ruled("no effect", "cast | Mage=Maren | Magic=Me3")
    assert (rivals.castings("Korr"), rivals.released("Korr")) == ([], ["Shield"])


def test_an_opposed_effect_that_meets_nothing_is_kept(rivals):
    rivals.send(SHIELD, OPPOSE, by="Korr")
    rivals.month()
    assert rivals.castings("Korr") == ["Shield stored"]


def test_an_opposed_effect_fires_once(rivals):
    rivals.send(SHIELD, OPPOSE, by="Korr")
    rivals.ruled("countered", BLAST, "cast | Mage=Orla | Magic=D1")
    assert (verdicts(rivals), len(rivals.last.questions)) == (["countered", ""], 1)


def test_the_moderator_can_deny_that_it_fires(rivals):
    rivals.send(SHIELD, OPPOSE, by="Korr")
    rivals.ruled("deny", BLAST)
    assert (verdicts(rivals), rivals.castings("Korr")) == ([""], ["Shield stored"])


@pytest.mark.parametrize(("own_phase", "meets"), [("1", 0), ("2", 1)])
def test_an_opposed_effect_cannot_fire_if_its_mage_released_anything_else_in_that_phase(rivals, own_phase, meets):
    rivals.send(SHIELD, OPPOSE, f"cast | Mage=Adair | Magic=D1 | Phase={own_phase}", by="Korr")
    assert len(rivals.questions(BLAST)) == meets


def test_an_opposed_effect_that_a_later_row_has_used_cannot_fire(rivals):
    rivals.send(SHIELD, OPPOSE, "use | Mage=Orla | Name=Shield", by="Korr")
    assert rivals.questions(BLAST) == []


def test_two_counters_that_name_one_effect_each_take_a_casting_of_their_own(rivals):
    rivals.send(f"{SHIELD} | Quantity=2", OPPOSE, OPPOSE.replace("Adair", "Orla"), by="Korr")
    for question in rivals.questions(BLAST):
        rivals.rule(question, "weakened")
    rivals.month()
    assert rivals.released("Korr") == ["Shield", "Shield"]


def test_whoever_sets_an_opposed_effect_must_be_able_to_use_it(play):
    assert fates(play.month(SHIELD, "counter | Mage=Maren | Phase=1 | Name=Shield"))[1] == "lacks-magic"


def test_a_stored_enchantment_must_be_on_its_batch_before_it_can_oppose(play):
    results = play.month(f"{EDGE} | Options=store", "counter | Mage=Ysolde | Phase=1 | Name=Edge")
    assert fates(results)[1] == "not-applicable"


def test_a_trigger_stands_from_month_to_month_until_it_fires(rivals):
    rivals.send(SHIELD, f"{OPPOSE} | Options=trigger", by="Korr")
    rivals.until("M4")
    rivals.ruled("countered", BLAST)
    assert (verdicts(rivals), rivals.castings("Korr"), rivals.power("Korr").standing) == (["countered"], [], [])


def test_a_trigger_needs_an_opposed_effect(play):
    assert fates(play.month("counter | Mage=Maren | Phase=1 | Options=trigger")) == ["not-applicable"]


@pytest.mark.parametrize("means", ["Name=Aegis", "Unit=Tanks"])
def test_an_enchantment_or_a_technology_is_a_lasting_opposed_effect(rivals, means):
    aegis = "enchant | Mage=Orla | Magic=Move 3 | Unit=Pikes | Name=Aegis"
    rivals.send(aegis, f"counter | Mage=Pip | Target=Vael | {means}", by="Korr")
    for question in rivals.questions(BLAST, "cast | Mage=Maren | Magic=Me1"):
        rivals.rule(question, "countered")
    rivals.month()
    assert (verdicts(rivals), rivals.castings("Korr")) == (["countered"] * 2, ["Aegis active"])


def test_an_artificed_unit_is_no_technology(play):
    assert fates(play.month("counter | Mage=Pip | Phase=1 | Unit=Golems")) == ["not-applicable"]


def test_jamming_weakens_each_casting_that_it_covers_and_blocks_none(play):
    play.chart("Ford", jams=("Mental",))
    at = "cast | Mage=Orla | Place="
    results = play.month(f"{at}Ford | Magic=D1 + Me1", f"{at}Ford | Magic=D1", f"{at}Keep | Magic=Me1")
    assert (fates(results), jammed(play), play.flags()) == (["done"] * 3, [True, False, False], ["jammed"])


def test_a_jamming_enchantment_covers_every_power_for_as_long_as_it_is_active(rivals):
    rivals.send(FIELD, by="Korr")
    rivals.ruled("price", price="5 Ether")
    assert [release.jammed for release in rivals.report("Korr").releases] == [False]
    rivals.until("M3")
    rivals.month(BLAST)
    assert jammed(rivals) == [True]
    rivals.month(BLAST)
    assert jammed(rivals) == [False]


@pytest.mark.parametrize(
    ("cells", "weakened"), [("", True), (" | Target=Destruction", True), (" | Target=Move", False)]
)
def test_a_field_jams_all_categories_or_those_in_target_and_its_own_side_too(cells, weakened):
    play = Play()
    play.ruled("price", FIELD + cells, BLAST, price="5 Ether")
    assert jammed(play) == [False, weakened]


def test_a_dormant_field_jams_nothing(play):
    play.ruled("price", f"{FIELD}, dormant", BLAST, price="5 Ether")
    assert jammed(play) == [False]
