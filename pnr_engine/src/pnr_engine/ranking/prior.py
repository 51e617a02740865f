"""What the default method expects of a sentence before it looks at any other."""

import numpy as np

from pnr_engine.corpus import Corpus
from pnr_engine.facts.lexicon import WEEKDAYS
from pnr_engine.options import Options
from pnr_engine.ranking.methods import relevance
from pnr_engine.recipe import Recipe
from pnr_engine.results import Floats
from pnr_engine.text import term_hash

_DAYS = np.array(sorted(map(term_hash, (*WEEKDAYS, "today", "yesterday", "tonight"))), np.uint32)


def news_prior(corpus: Corpus, options: Options, recipe: Recipe) -> Floats:
    """High for a sentence that matches the query, comes early, names a day and was copied."""
    prior = relevance(corpus, options) + recipe.query_floor
    prior /= (1.0 + corpus.position) ** recipe.position_decay
    prior *= np.sqrt([len(set(a.sources)) or 1 for a in corpus.articles])[corpus.article]
    prior[corpus.vectors.cosines(_DAYS) > 0] *= recipe.dated_boost
    return prior
