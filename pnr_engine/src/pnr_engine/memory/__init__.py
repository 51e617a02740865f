"""What a reader has been told, and whether a sentence adds to it."""

from pnr_engine.memory.ledger import Reading, Series
from pnr_engine.memory.shelf import DictShelf, Shelf
from pnr_engine.memory.told import Memory

__all__ = ["DictShelf", "Memory", "Reading", "Series", "Shelf"]
