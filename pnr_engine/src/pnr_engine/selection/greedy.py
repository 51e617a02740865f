"""The paper's selection: by rank, skipping what repeats or does not fit."""

import numpy as np

from pnr_engine.corpus import Corpus
from pnr_engine.results import Floats
from pnr_engine.selection import verdicts
from pnr_engine.selection.outlets import credited
from pnr_engine.selection.verdicts import Considered, Selection
from pnr_engine.text import count_words

REDUNDANT_COSINE = 0.9
_TIE_DECIMALS = 12


def by_rank(ranks: Floats, first_row: int) -> list[int]:
    """Rows from `first_row` on, best first and the earlier on a tie."""
    scaled = np.round(ranks[first_row:] / (np.abs(ranks).max() or 1.0), _TIE_DECIMALS)
    rows: list[int] = (first_row + np.argsort(-scaled, kind="stable")).tolist()
    return rows


def choose_greedily(corpus: Corpus, rows: list[int], words: int, language: str) -> Selection:
    chosen = Selection()
    has_content = np.diff(corpus.vectors.matrix.indptr) > 0
    repeated = np.full(corpus.size, -1)
    for row in rows:
        text = corpus.text.sentences[row]
        if len(text) > verdicts.LONGEST_SENTENCE_CHARACTERS:
            verdict = verdicts.TOO_LONG
        elif not has_content[row]:
            verdict = verdicts.NO_CONTENT
        elif repeated[row] >= 0:
            verdict = verdicts.repeats(int(repeated[row]))
        elif (length := count_words(text)) > words:
            verdict = verdicts.DID_NOT_FIT
        else:
            alike = corpus.neighbours(row, REDUNDANT_COSINE)
            repeated[alike] = len(chosen.picks)
            chosen.picks.append(credited(corpus, row, text, language))
            verdict = verdicts.CHOSEN
            words -= length
        chosen.considered.append(Considered(row, text, verdict))
    return chosen
