"""How a sentence stands to an earlier one.

Exact comparison of figures, negation, names and verbs settles the plain cases, and the fitted
judges weigh the rest. In doubt a sentence is news.
"""

from enum import Enum
from functools import partial

from pnr_engine.facts import contrasts
from pnr_engine.facts.changes import find_changes, revises
from pnr_engine.facts.difference import Difference, difference_of
from pnr_engine.facts.repeats import Cosine, says_the_same
from pnr_engine.facts.statement import READ_CHARACTERS, read_statement
from pnr_engine.facts.weights import Judges, fitted_judges
from pnr_engine.meaning import Meaning


class Relation(Enum):
    NEWS = "news"
    REPEATS = "repeats"
    REVISES = "revises"


def relate(
    later: str, earlier: str, language: str = "en", meaning: Meaning | None = None
) -> Relation:
    """Whether `later` says again what `earlier` said, changes it, or says something else."""
    cosine = None if meaning is None else partial(meaning.cosine, later, earlier)
    return relate_by(cosine, later, earlier, language)


def relate_by(cosine: Cosine | None, later: str, earlier: str, language: str) -> Relation:
    """As `relate`, for a caller who rations the model."""
    if later == earlier:
        return Relation.REPEATS
    if later[READ_CHARACTERS:] not in earlier:
        return Relation.NEWS
    pair = difference_of(read_statement(later, language), read_statement(earlier, language))
    return judge_pair(pair, fitted_judges(), cosine)


def judge_pair(pair: Difference, judges: Judges, cosine: Cosine | None) -> Relation:
    if (settled := settle(pair)) is not None:
        return settled
    if changes := list(find_changes(pair)):
        if any(revises(pair, change, judges.revision) for change in changes):
            return Relation.REVISES
        return Relation.NEWS
    if contrasts.has_another_date(pair):
        return Relation.REVISES if contrasts.moves_a_date(pair) else Relation.NEWS
    return Relation.REPEATS if says_the_same(pair, judges, cosine) else Relation.NEWS


def settle(pair: Difference) -> Relation | None:
    """The relation of sentences that share nothing, of lists, and of reversals."""
    new, old = pair.new, pair.old
    if not pair.common:
        return Relation.NEWS
    if new.listed and new.listed != old.listed:
        same_list = new.order == old.order and len(new.listed) == len(old.listed)
        return Relation.REVISES if same_list else Relation.NEWS
    if contrasts.reverses(pair):
        elsewhere = contrasts.has_another_subject(pair) or contrasts.has_another_date(pair)
        plain = contrasts.reverses_plainly(pair) and not elsewhere
        return Relation.REVISES if plain else Relation.NEWS
    return None
