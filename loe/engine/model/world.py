"""The whole campaign at one moment."""

from msgspec import Struct, field

from loe.engine.model.battles import Battle
from loe.engine.model.event_records import EventRecord
from loe.engine.model.places import known_places
from loe.engine.model.power import Power, copy_containers
from loe.engine.model.situation import Ruling, Situation
from loe.engine.model.submission import Submission
from loe.modules.dice import commitment, turn_secret
from loe.modules.results import Tables
from loe.rules.catalogue import Catalogue
from loe.rules.house import HouseRules
from loe.rules.problems import Unreadable
from loe.rules.rows import Row
from loe.rules.text import join_with_and, name_key, unknown


class Place(Struct, frozen=True, omit_defaults=True):
    """A place whose weave or jamming the moderator has set."""

    name: str
    weave: str = "stable"
    jams: tuple[str, ...] = ()

    def __str__(self) -> str:
        jamming = f"{join_with_and(self.jams)} jammed" if self.jams else "no jamming"
        return f"At {self.name} the weave is {self.weave}, with {jamming}"


class Inbox(Struct, omit_defaults=True):
    """What has been handed in for one month. An undo keeps it."""

    submissions: dict[int, Submission] = field(default_factory=dict)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    passes: dict[int, str] = field(default_factory=dict)
    """Powers excused from sending orders, with the reason."""
    events: dict[str, Row] = field(default_factory=dict)
    """Those that happen after the month's orders."""
    deadline: str = ""
    """In the moderator's own words. Only running the turn closes it."""
    set_aside: dict[int, Submission] = field(default_factory=dict)
    """What passed powers had sent, kept in case the pass is taken back."""
    battles: tuple[Battle, ...] = ()
    """In the order in which they are fought."""


class GameConfig(Struct, frozen=True):
    """What a month needs from outside the world. With no seed it shows odds and never rolls."""

    rules: HouseRules = field(default_factory=HouseRules)
    tables: Tables = field(default_factory=dict)
    seed: str = ""


class Reseeding(Struct, frozen=True):
    """A new start for the dice, after a restore: players may have seen any that the old seed gave from then on."""

    salt: str
    turn: int
    exposed: dict[str, int]
    """For each power's month, how many secrets were out by then."""

    def covers(self, turn: int, power: int, generation: int) -> bool:
        """Whether that secret comes from the salt. One that was out, or that a past month was run with, stays."""
        kept = self.exposed.get(f"{turn}:{power}", 0)
        return generation > kept if turn < self.turn else generation >= kept


class World(Struct, omit_defaults=True):
    """A campaign's whole state. `turn` is the open month."""

    turn: int
    powers: dict[int, Power] = field(default_factory=dict)
    joined: int = 0
    """How many powers ever have, so that not even an undo lets an id be used twice."""
    places: dict[str, Place] = field(default_factory=dict)
    inboxes: dict[int, Inbox] = field(default_factory=dict)
    """By turn: the open one's, and after an undo those of later months."""
    settled: list[str] = field(default_factory=list)
    applied: list[str] = field(default_factory=list)
    """The rows of moderator's workbooks that have taken effect this month."""
    news: list[str] = field(default_factory=list)
    events: list[EventRecord] = field(default_factory=list)
    """Those that have happened this month, and still stand."""
    voided_events: list[str] = field(default_factory=list)
    """The ids of all that have ever been taken back."""
    last_files: dict[int, str] = field(default_factory=dict)
    """The digests of each power's file and post last month, with a space between."""
    exposed: dict[str, list[list[str]]] = field(default_factory=dict)
    """For each power's month that was undone, the dice labels rolled under each secret that is now out."""
    reseedings: tuple[Reseeding, ...] = ()
    tables: dict[str, str] = field(default_factory=dict)
    """The digest of each imported result table."""
    own_work: dict[int, str] = field(default_factory=dict)
    """By power, the digest of its player's own sheets and columns."""
    catalogue: Catalogue = field(default_factory=dict)

    def copy(self) -> "World":
        """An independent copy."""
        twin = copy_containers(self)
        twin.powers = {id: power.copy() for id, power in self.powers.items()}
        twin.inboxes = {turn: copy_containers(inbox) for turn, inbox in self.inboxes.items()}
        return twin

    @property
    def inbox(self) -> Inbox:
        """What has been handed in for the open month."""
        return self.inboxes.setdefault(self.turn, Inbox())

    @property
    def all_powers(self) -> list[Power]:
        """Retired ones too. They are in order of name, so that nothing depends on who was imported first."""
        return sorted(self.powers.values(), key=lambda power: name_key(power.name))

    @property
    def playing(self) -> list[Power]:
        """The powers that have not retired."""
        return [power for power in self.all_powers if not power.retired]

    @property
    def voided_orders(self) -> set[str]:
        """The ids of every power's void orders."""
        return {order for power in self.powers.values() for order in power.voided}

    @property
    def missing(self) -> list[Power]:
        """The powers that have neither sent orders nor been passed."""
        heard = {id for id, sent in self.inbox.submissions.items() if sent.is_sent} | set(self.inbox.passes)
        return [power for power in self.playing if power.id not in heard]

    @property
    def battles(self) -> tuple[Battle, ...]:
        """The open month's declared battles."""
        return self.inbox.battles

    def known_places(self) -> dict[str, str]:
        """By folded name, every place that a power, a battle or a weave names. It is for the moderator alone."""
        known = {key: place.name for key, place in self.places.items()}
        known |= {name_key(battle.place): battle.place for battle in self.battles}
        for power in self.all_powers:
            known |= known_places(power)
        return known

    def submission(self, power: Power) -> Submission:
        """What the power has sent for the open month, which may be nothing."""
        return self.inbox.submissions.get(power.id) or Submission()

    def find(self, name: str) -> Power | None:
        """The power that has, or had, that name."""
        key = name_key(name)
        return next((p for p in self.powers.values() if key in map(name_key, (p.name, *p.former_names))), None)

    def power(self, name: str, *, retired_too: bool = False) -> Power:
        """The power of that name. Raises `Unreadable` if there is none in play."""
        if not (power := self.find(name)):
            raise Unreadable(unknown("power", name, (power.name for power in self.playing)))
        if power.retired and not retired_too:
            raise Unreadable(f"{power.name} has retired; name a power that is in play")
        return power

    def situation(self, rules: HouseRules) -> Situation:
        """What any one power's plan may know of the open month."""
        names = {name: power.id for power in self.playing for name in (power.name, *power.former_names)}
        retired = tuple(name for p in self.powers.values() if p.retired for name in (p.name, *p.former_names))
        settled = tuple(self.settled)
        return Situation(self.turn, rules, names, self.inbox.rulings, settled, retired, self.battles, self.catalogue)

    def spent_secrets(self, power: int) -> list[list[str]]:
        """The dice labels rolled under each of the power's secrets for the open month that an undo made public."""
        return self.exposed.get(f"{self.turn}:{power}", [])

    def expose(self, turn: int, power: int, secrets: int) -> None:
        """Notes that so many of the power's secrets for that month are public, so that it rolls with the next."""
        out = self.exposed.get(f"{turn}:{power}", [])
        self.exposed[f"{turn}:{power}"] = [*out, *([] for _ in range(len(out), secrets))]

    def secrets(self, seed: str, power: int) -> tuple[str, ...]:
        """The power's dice secrets for the open month: any that an undo made public, then the one in use."""
        secrets = []
        for generation in range(len(self.spent_secrets(power)) + 1):
            salts = (each.salt for each in self.reseedings if each.covers(self.turn, power, generation))
            secrets.append(turn_secret("".join((seed, *salts)), power, self.turn, generation))
        return tuple(secrets)

    def commitment(self, seed: str, power: int) -> str:
        """The hash that promises the power's dice secret for the open month."""
        return commitment(self.secrets(seed, power)[-1])
