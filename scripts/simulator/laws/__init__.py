"""What must hold of any month. To add a law, write a `Law` in a file of its own and list it here."""

from scripts.simulator.laws.grasping import Grasping
from scripts.simulator.laws.law import Law
from scripts.simulator.laws.odd_files import OddFiles
from scripts.simulator.laws.odds import TrueOdds
from scripts.simulator.laws.phases import PhaseByPhase
from scripts.simulator.laws.reading import ReadsWhatItWrites
from scripts.simulator.laws.resending import Resending
from scripts.simulator.laws.stories import OneStory
from scripts.simulator.laws.voiding import Voiding

_ALL: tuple[type[Law], ...] = (
    Resending,
    Voiding,
    PhaseByPhase,
    TrueOdds,
    OneStory,
    ReadsWhatItWrites,
    OddFiles,
    Grasping,
)
LAWS = {law.name: law for law in _ALL}
