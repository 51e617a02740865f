"""Whether one sentence repeats another, revises it, or says something else."""

from pnr_engine.facts.relation import Relation, goes_back, keeps_figure, outdated_figures, relate
from pnr_engine.facts.screening import gist, has_figure, may_relate, much_alike
from pnr_engine.facts.statement import read_statement

__all__ = [
    "Relation",
    "gist",
    "goes_back",
    "has_figure",
    "keeps_figure",
    "may_relate",
    "much_alike",
    "outdated_figures",
    "read_statement",
    "relate",
]
