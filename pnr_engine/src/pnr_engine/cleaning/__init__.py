"""Taking a page's furniture off an article, so that it is neither printed nor lends rank."""

from pnr_engine.cleaning.articles import Cleaned, clean

__all__ = ["Cleaned", "clean"]
