"""Whether one sentence repeats another, revises it, or says something else."""

from pnr_engine.facts.compare import Relation, goes_back, outdated_figures, relate
from pnr_engine.facts.statement import read_statement

__all__ = ["Relation", "goes_back", "outdated_figures", "read_statement", "relate"]
