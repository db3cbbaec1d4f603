"""Where two rules meet."""

from tests.support.harness import Play, costs, fates


def rivals():
    return Play().join("Korr")


def test_a_refused_order_leaves_no_question_open():
    play = Play()
    assert play.questions("enchant | Mage=Maren | Magic=D3 | Unit=Pikes | Target=#9 | Range=Very Far") == []


def test_a_spell_and_an_enchantment_of_one_name_are_used_one_at_a_time():
    play = Play()
    play.month(
        "prepare | Mage=Orla | Magic=D2 | Name=Ward",
        "enchant | Mage=Orla | Magic=D2 | Unit=Pikes | Name=Ward | Options=store",
    )
    use = "use | Mage=Orla | Name=Ward"
    assert fates(play.month(f"{use} | Quantity=2", use, use)) == ["not-applicable", "done", "done"]


def test_a_price_set_for_using_an_enchantment_on_summoned_beings_is_paid():
    play = Play()
    play.month("enchant | Mage=Orla | Magic=D2 | Unit=Imps | Name=Edge | Options=store")
    assert costs(play.ruled("price", "use | Mage=Orla | Name=Edge", price="6 Ether")) == [{"Ether": 6}]


def test_work_on_a_batch_that_is_offered_and_returned_keeps_its_mage_busy():
    play = rivals()
    play.month("enchant | Mage=Orla | Magic=D4 + Move 4 | Unit=Skiffs")
    results = play.month("trade | Unit=Skiffs | Target=Korr | For=1 Ether", "cast | Mage=Orla | Magic=D4")
    assert fates(results) == ["done", "mage-busy"]


def test_builds_cannot_pass_the_limit_of_batches():
    order = "build | Unit=Pikes | Quantity=1000 | Amount=1 PP | Delivery=M3"
    assert fates(Play().approved(*[order] * 10)) == ["started"] * 9 + ["over-limit"]


def test_a_stored_counter_that_fires_before_the_battle_is_not_asked_about_in_it():
    play = rivals()
    play.month("prepare | Mage=Orla | Magic=Me2 | Name=Hush")
    play.send("counter | Mage=Orla | Name=Hush | Target=Korr")
    play.send("cast | Mage=Orla | Magic=D1", "cast | Mage=Orla | Magic=D2 | Phase=Dawn", by="Korr")
    play.rule(play.questions()[0], "countered")
    assert play.settle("Dawn") == []
    play.month()
    assert [release.verdict for release in play.report("Korr").releases] == ["countered", ""]
