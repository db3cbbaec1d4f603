"""The moderator's rulings, events and places: from a workbook or from a command, applied whole or not at all."""

from loe.campaign.services.moderating.battles import BattleCommand
from loe.campaign.services.moderating.deciding import Decisions, decide
from loe.campaign.services.moderating.events import withdraw_event
from loe.campaign.services.moderating.places import PlaceCommand
from loe.campaign.services.moderating.rulings import RulingCommand
from loe.campaign.services.moderating.taking_back import void_event
from loe.campaign.services.moderating.workbook import apply_workbook

__all__ = [
    "BattleCommand",
    "Decisions",
    "PlaceCommand",
    "RulingCommand",
    "apply_workbook",
    "decide",
    "void_event",
    "withdraw_event",
]
