"""Whether one sentence repeats another, revises it, or says something else."""

from pnr_engine.facts.relation import Relation, relate
from pnr_engine.facts.screening import gist, has_figure, may_relate, much_alike
from pnr_engine.facts.statement import read_statement

__all__ = ["Relation", "gist", "has_figure", "may_relate", "much_alike", "read_statement", "relate"]
