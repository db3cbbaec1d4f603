"""A catalogue with one item for each kind of effect. Its figures are made up."""

from loe.rules.house import HouseRules
from loe.workbooks.read.catalogue import read_catalogue
from loe.workbooks.read.spreadsheet import open_spreadsheet

CATALOGUE = """\
Name,Price,Months,Monthly income,Yearly upkeep,Effect,Needs,Limit
Well,10 PP,2,3 Ether,1 PP,,,4
Spring,1 PP,,1 Gold,,,,
Laborium,5 PP,,,,preparation speed 2,,
Chamber,5 PP,,,,free AoE 1,,
Durable,,,,,enchantments last the year,,
Pact,free,,,,"summonings cost 75%, spells cost 50%",,
Forge,free,,,,"artificing costs 50%, units cost 75%, enchantments cost 150%",,
Tower,1 PP,,,,,"Well, Creation 5, Oracle",
Trial,5 Research,3,,,rank Master,Destruction 4,
Summit,5 Research,1,,,rank Archmage,Master,
Study,2 Research,1,,,Destruction +1,,
Novice,3 PP,1,,,new mage Adept,,
"""


def catalogue_of(text=CATALOGUE):
    sheet = read_catalogue(open_spreadsheet("catalogue.csv", text.encode()), HouseRules().categories)
    assert not sheet.problems
    return sheet.catalogue
