"""Logistic regression over named columns and words, written as a table."""

from collections import Counter, defaultdict

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from pnr_engine import fitted
from pnr_engine.fitted import tables
from pnr_engine.text import term_hash, tokenise

CREDIT = """\
# Fitted by benchmarks/judges on model-labelled sentences from Timeline17 (Tran et al., 2013),
# ECB+ (Cybulska and Vossen, 2014), BASIL (Fan et al., 2019), the UCI News Aggregator set
# (Gasparetti), the feeds of RSParser's tests, and invented items.
"""
_LEAST_WORD_WEIGHT = 0.06


def write_table(name, about, outputs, rows):
    lines = ["\t".join(["", *outputs])]
    lines += [
        "\t".join([key, *(f"{round(value, 2) + 0:g}" for value in values)])
        for key, values in rows.items()
    ]
    text = f"# {about}\n{CREDIT}" + "\n".join(lines) + "\n"
    (tables.FOLDER / f"{name}.tsv").write_text(text, encoding="utf-8")
    fitted.table.cache_clear()
    fitted.model.cache_clear()


def use_folder(folder):
    """Have the engine read its weights from here."""
    tables.FOLDER = folder
    fitted.table.cache_clear()
    fitted.model.cache_clear()


def word_columns(texts, topics, *, least_topics=4, least_count=8):
    """Only words that most stories use, so that no story's own subject is learnt."""
    spellings, seen_in, cells = defaultdict(Counter), defaultdict(set), []
    for row, (text, topic) in enumerate(zip(texts, topics, strict=True)):
        words = tokenise(text)
        for kind, some, value in (("word", words, len(words) or 1), ("first", words[:1], 1)):
            for word in filter(str.isalpha, some):
                key = kind, term_hash(word)
                spellings[key][word] += 1
                seen_in[key].add(topic)
                cells.append((row, key, value**-0.5))
    stories = len({topic for topic in topics if "-" in topic} - {"look-alikes"})
    kept = [
        key
        for key, counts in spellings.items()
        if counts.total() >= least_count
        and len(seen_in[key]) >= least_topics
        and len({topic for topic in seen_in[key] if "-" in topic}) >= stories - 1
    ]
    column = {key: index for index, key in enumerate(kept)}
    rows, columns, values = zip(
        *((row, column[key], value) for row, key, value in cells if key in column), strict=True
    )
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(texts), len(kept)))
    return [f"{key[0]}:{spellings[key].most_common(1)[0][0]}" for key in kept], matrix


def regress(columns, targets, weights, *, words=None, word_scale=0.5, strength=3.0):
    """The rows of a table. `targets` has a list for each output, with NaN for no label."""
    names = list(columns)
    matrix = sparse.csr_array(np.array(list(columns.values()), float).T)
    scales = np.ones(len(names))
    if words:
        # A smaller value is a stronger pull towards zero.
        word_scales = np.array([word_scale * (2 if n.startswith("word") else 1) for n in words[0]])
        names, scales = names + words[0], np.append(scales, word_scales)
        matrix = sparse.hstack([matrix, words[1].multiply(word_scales)], format="csr")
    found = []
    for target in np.array(targets, float):
        known = (~np.isnan(target)).nonzero()[0]
        model = LogisticRegression(C=strength, max_iter=2000)
        model.fit(matrix[known], target[known], sample_weight=np.asarray(weights)[known])
        found.append([model.intercept_[0], *(model.coef_[0] * scales)])
    rows = dict(zip(["bias", *names], np.array(found).T.tolist(), strict=True))
    named = {name: row for name, row in rows.items() if ":" not in name}
    lexical = {n: row for n, row in rows.items() if max(map(abs, row)) >= _LEAST_WORD_WEIGHT}
    return named | dict(sorted(lexical.items()))


def stacked(parts):
    """One set of columns of many."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
