"""The moderator's side of loe. `Campaign`, `Upload`, `Refused` and `Problem` are the public Python API."""

from typing import TYPE_CHECKING

from loe.rules.problems import Problem, Refused

if TYPE_CHECKING:
    from loe.campaign.api import Campaign, Upload

__all__ = ["Campaign", "Problem", "Refused", "Upload"]


def __getattr__(name: str) -> object:
    """SQLAlchemy is slow to import, and a quote that only reads the house rules should not wait for it."""
    if name not in __all__:
        raise AttributeError(name)
    from loe.campaign import api

    return getattr(api, name)
