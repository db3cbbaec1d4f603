"""A power's designs on its Budget page."""

from loe.campaign import Upload


def test_the_page_shows_named_capabilities_and_the_batch_size(site):
    page = b"Name: Vael\n\nReed Walkers (base 1, 10 per batch, +2 Legs <of> & oak (ML3))"
    site.game.import_powers([Upload("vael.txt", page)], update=True)
    assert "Reed Walkers artificed +2 Legs <of> & oak (ML3) 0 10" in site.read("Vael", "/budget")
