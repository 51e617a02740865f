"""What the default method expects of a sentence before it looks at any other."""

import numpy as np
from numpy.typing import NDArray

from pnr_engine.corpus import Corpus
from pnr_engine.facts.lexicon import WEEKDAYS
from pnr_engine.options import Options
from pnr_engine.ranking.methods import relevance
from pnr_engine.recipe import Recipe
from pnr_engine.results import Floats
from pnr_engine.text import term_hash

DAYS = np.array(sorted(map(term_hash, (*WEEKDAYS, "today", "yesterday", "tonight"))), np.uint32)
# A feed is often hours behind, and what it brings then is still today's news.
_GRACE_SECONDS = 86_400
_LATE_SHARE = 0.1


def news_prior(
    corpus: Corpus, options: Options, recipe: Recipe, current_from: float | None = None
) -> Floats:
    """High for a sentence that matches the query, comes early, names a day and was copied."""
    prior = (relevance(corpus, options) + recipe.query_floor) * corpus.cleaned.kept
    prior /= (1.0 + corpus.position) ** recipe.position_decay
    prior *= np.sqrt(corpus.copies)[corpus.article]
    prior[corpus.vectors.count_held(DAYS) > 0] *= recipe.dated_boost
    prior[find_late(corpus, current_from)] *= _LATE_SHARE
    return prior


def find_late(corpus: Corpus, current_from: float | None) -> NDArray[np.bool_]:
    """The rows of B that are old news, and so yield to its current ones."""
    late = np.zeros(corpus.size, np.bool_)
    if current_from is not None:
        late[corpus.old_count :] = corpus.times[corpus.old_count :] < current_from - _GRACE_SECONDS
    return late
