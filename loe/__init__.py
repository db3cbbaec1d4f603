"""The turn processor for Lords of Ether. The public Python API is `loe.campaign` and `loe.player`."""

__version__ = "0.4.0"
