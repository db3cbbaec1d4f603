"""A small power, and the reader of its sentences."""

from loe.engine.model.holdings import Casting, Form, State
from loe.engine.model.power import Spell
from loe.engine.model.situation import Situation
from loe.engine.orders.sentences import SentenceReader
from loe.rules.catalogue import Item
from tests.support.harness import Play

MAGES = """
    | Name            | Rank     | Magic       | Count | Place       |
    | Ysolde          | Oracle   | D5, Move 4  |       | Stonebridge |
    | Corvane         | Archmage | Tr4, Cr4    |       |             |
    | Ember Choir     | Adept    | D3, Move 2  | 3     |             |
    | The Heron Queen | Master   | D3          |       |             |
"""
UNITS = """
    | Name           | Kind          | Base cost | Advancement | Batches |
    | Spire Guard    | technological | 1         | 2           | 4       |
    | Golems         | artificed     | 1         | 3           |         |
    | Men at Arms    | technological | 1         | 1           | 2       |
    | Imps           | summoned      | 1         | 2           |         |
"""
POWER = Play(Mages=MAGES, Units=UNITS).power()
POWER.spellbook = {"sunfall": Spell("Sunfall", "Destruction 4 + Movement 3")}
POWER.put(Casting(1, "Ashfall", Form.SPELL, {"Destruction": 3}, State.STORED, mage="Ysolde", vessel="Ruby Ring"))
SITUATION = Situation(1, powers={"Vael": POWER.id, "Oshkai": POWER.id + 1}, catalogue={"ley tap": Item("Ley Tap")})
READER = SentenceReader(POWER, SITUATION)
