import pytest

from loe.modules.table_import import plain_text


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("Make a [[/save ability=con dc=15]].", "Make a DC 15 Constitution saving throw."),
        ("a [[/save dex 12]] saving throw", "a DC 12 Dexterity saving throw"),
        ("[[/save ability=str/dex dc=20 format=long]]", "DC 20 Strength or Dexterity saving throw"),
        ("[[/check ability=wis skill=prc dc=13]]", "DC 13 Wisdom, Perception check"),
        ("[[/skill acrobatics 10]] check", "DC 10 Acrobatics check"),
        ("[[/concentration 10]]", "DC 10 concentration saving throw"),
        ("[[/damage formula=2d6 type=fire average=true]] damage", "2d6 fire damage"),
        ("[[/damage 1d6 fire &amp; 1d4 cold average]]", "1d6 fire and 1d4 cold damage"),
        ("[[/heal 2d4 + 2]]", "2d4 + 2 healing"),
        ("[[/attack +5]]", "+5 to hit"),
        ("is &amp;Reference[prone] and &Reference[condition=blinded apply=false]", "is prone and blinded"),
        ('&amp;reference[rule="Difficult Terrain"] or &reference[Half Cover]', "Difficult Terrain or Half Cover"),
        ("&amp;Reference[prone]{flat on the ground}", "flat on the ground"),
        ("casts @UUID[Compendium.dnd5e.spells.Item.ztgcdrWPshKRpFd0]{Fireball}", "casts Fireball"),
        ("casts @UUID[Compendium.dnd5e.spells.Item.ztgcdrWPshKRpFd0]", "casts (a linked entry)"),
        ("@UUID[JournalEntry.AbCdEfGh12345678.JournalEntryPage.AbCdEfGh12345679#top]", "(a linked entry)"),
        ("@Embed[Item.ztgcdrWPshKRpFd0 inline]", "(a linked entry)"),
        ("@Compendium[dnd5e.spells.Magic Missile]", "Magic Missile"),
        ("[[/item Fire Bolt]]", "Fire Bolt"),
        ("for [[/r 1d4 # rounds]] rounds, [[2d6[fire] ]]", "for 1d4 rounds, 2d6[fire]"),
        ("[[lookup @name lowercase]]{the creature}", "the creature"),
        ('Fog.<section id="a" class="secret"><section>A</section><p>trap</p></section>Rain.', "Fog. Rain."),
        ('Fog.<section class="secret revealed">A trap.</section>', "Fog. A trap."),
        ('Fog.<section class="secret">A trap', "Fog."),
        ("<p>1 &lt; 2 [sic]</p><p>me@example</p>", "1 < 2 [sic] me@example"),
    ],
)
def test_markup_reads_as_plain_words(markup, words):
    assert plain_text(markup) == words
