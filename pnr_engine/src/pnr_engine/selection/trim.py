"""The fourth stage: each line as it would be printed, and a verdict on those that cannot be."""

import numpy as np

from pnr_engine.cleaning.trimming import Trimmed, trim
from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Verdict
from pnr_engine.text import count_words
from pnr_engine.text.analysis import rewritten


def trim_lines(table: Table, context: Context) -> Table:
    """Adds `words`, and `seam`: the log-odds that something is still stuck to a line's front."""
    rows, before = table["row"].tolist(), table.text.sentences
    trimmed = [
        Trimmed(text) if is_headline or not context.recipe.trim else _trimmed(context, row)
        for row, text, is_headline in zip(rows, before, table["headline"].tolist(), strict=True)
    ]
    texts = [one.text[: verdicts.LONGEST_SENTENCE_CHARACTERS + 1] for one in trimmed]
    changes = {line: text for line, text in enumerate(texts) if text != before[line]}
    text = rewritten(table.text, changes, context.options.language)
    words = [count_words(one.text) for one in trimmed]
    content = np.bincount(text.rows, text.terms & 1, len(rows)).tolist()
    found = (_unprintable(context, *line) for line in zip(rows, texts, words, content, strict=True))
    return (
        table.having(text=text)
        .adding(words=np.array(words, np.intp), seam=np.array([one.seam for one in trimmed]))
        .deciding({line: verdict for line, verdict in enumerate(found) if verdict})
    )


def _trimmed(context: Context, row: int) -> Trimmed:
    corpus = context.corpus
    if row in corpus.cleaned.seams:
        return Trimmed(corpus.text.sentences[row], corpus.cleaned.seams[row])
    article = corpus.article.item(row)
    analysis = corpus.articles[article].analysis
    return trim(analysis, row - corpus.starts.item(article), context.options.language)


def _unprintable(
    context: Context, row: int, text: str, words: int, content: float
) -> Verdict | None:
    if isinstance(settled := context.settled.get(row), Verdict):
        return settled
    if len(text) > verdicts.LONGEST_SENTENCE_CHARACTERS:
        return verdicts.TOO_LONG
    if not content:
        return verdicts.NO_CONTENT
    if words > (budget := context.options.words):
        return Verdict("did_not_fit", f"has {words} words, and a summary {budget}")
    return None
