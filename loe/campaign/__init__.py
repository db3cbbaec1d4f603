"""The moderator's side of loe. `Campaign`, `Upload`, `Refused` and `Problem` are the public Python API.

Start at `api.py` for changes and `queries.py` for reads. Each opens a `UnitOfWork` and calls a use case in `services/`;
`publication.py` then writes the workbooks.
"""

from typing import TYPE_CHECKING

from loe.rules.problems import Problem, Refused

if TYPE_CHECKING:
    from loe.campaign.api import Campaign, Upload

__all__ = ["Campaign", "Problem", "Refused", "Upload"]


def __getattr__(name: str) -> object:
    """Import `Campaign` on first use, so that a quote which only reads the house rules never waits for SQLAlchemy."""
    if name not in __all__:
        raise AttributeError(name)
    from loe.campaign import api

    return getattr(api, name)
