"""Fitted weights, which are tables of text in this folder. benchmarks/judges makes them."""

from pnr_engine.fitted.linear import Columns, Linear, logistic
from pnr_engine.fitted.tables import model, table

__all__ = ["Columns", "Linear", "logistic", "model", "table"]
