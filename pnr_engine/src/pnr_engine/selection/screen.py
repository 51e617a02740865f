"""The seventh stage: a verdict on each line that is unfit to send, off the query, or no news."""

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import among
from pnr_engine.cleaning.trimming import without_dateline
from pnr_engine.facts import Relation, gist, relate
from pnr_engine.memory.novelty import Novelty, assess
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.results import Told
from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.judge import unfit
from pnr_engine.selection.names import introduces_a_person
from pnr_engine.selection.strict import bears_on_query
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Verdict

# The main event and a changed figure need less than other sentences, if they are clean.
_LEAST_CLEAN, _LEAST_MAIN_FIT, _LEAST_REVISION_FIT = 0.5, 0.55, 0.35
# A brief has no room for colour, and what is left out of one is lost.
_LEAST_BRIEF_FIT, _SURE_FAULT = 0.3, 0.75
_LEAST_CLEAN_TITLE = 0.6
_FOLLOWER_MOST_FAULT = 0.35
_COMPARED_SENTENCES = 6


def screen(table: Table, context: Context) -> Table:
    """Adds `sendable`, `may_lead`, and `follows`: the line that one leans on, or -1.

    A line that stays open but is not `sendable` is printed only as the main event or a revision.
    """
    fit, clean, least = table["fit"], table["clean"] >= _LEAST_CLEAN, context.recipe.least_fit
    is_all_it_says = table.features["alone"] | (table["headline"] & ~table["spare"])
    brief = (table.features["brief"] == 1) | is_all_it_says
    sendable = (fit >= least) | (clean & brief & (fit >= _LEAST_BRIEF_FIT))
    may_lead = sendable | (clean & ((fit >= _LEAST_MAIN_FIT) | (brief & table.features["lead"])))
    may_lead |= is_all_it_says & (np.maximum(table["junk"], table["leans"]) < _SURE_FAULT)
    if not may_lead.any():
        # Posts that are no reports are still new, and their headlines say what they are about.
        sendable = may_lead = table["spare"] & (table["clean"] >= _LEAST_CLEAN_TITLE)
    passable = may_lead | (clean & (fit >= _LEAST_REVISION_FIT))
    follows = np.where(may_lead, -1, _antecedents(table, context))
    table = table.adding(sendable=sendable, may_lead=may_lead, follows=follows)
    table = table.deciding(unfit(table, context, (~passable & (follows < 0)).nonzero()[0].tolist()))
    if context.options.strict:
        off_query = (~bears_on_query(table, context)).nonzero()[0].tolist()
        table = table.deciding(dict.fromkeys(off_query, verdicts.OFF_QUERY))
    table = _only_news(table.deciding(_needless_headlines(table)), context)
    return table.deciding(_running_together(table, context))


def _antecedents(table: Table, context: Context) -> NDArray[np.intp]:
    """For a sentence whose only fault is to open with "he" or "she", the line that says who."""
    follows = np.full(len(table), -1)
    if "opens_person" not in table.features:
        return follows
    rows = table["row"]
    sound = np.maximum(table["junk"], table["minor"]) < _FOLLOWER_MOST_FAULT
    sound &= (table.features["opens_person"] > 0) & (context.corpus.position[rows] > 0)
    for line in sound.nonzero()[0]:
        for before in ((rows == rows[line] - 1) & ~table["headline"]).nonzero()[0]:
            if introduces_a_person(table.text.sentences[before]):
                follows[line] = before
    return follows


def _needless_headlines(table: Table) -> dict[int, Verdict]:
    """A headline stands in only for a lead that cannot be printed."""
    if not table["spare"].any():
        return {}
    printable = table.is_open & table["may_lead"] & ~table["spare"]
    spoken_for = among(table["row"], table["row"][printable]) & table["spare"]
    return dict.fromkeys(spoken_for.nonzero()[0].tolist(), verdicts.HAS_A_LEAD)


def _running_together(table: Table, context: Context) -> dict[int, Verdict]:
    """Of one article's lines with no full stop, such as a list's, the fittest may end its part."""
    lines = (table.is_open & table.features["no_full_stop"]).nonzero()[0]
    if len(lines) < 2:
        return {}
    lines = lines[np.argsort(-table["fit"][lines], kind="stable")]
    fittest = np.unique(context.corpus.article[table["row"][lines]], return_index=True)[1]
    return dict.fromkeys(np.delete(lines, fittest).tolist(), verdicts.UNFINISHED)


def _only_news(table: Table, context: Context) -> Table:
    corpus, language, recurrence = context.corpus, context.options.language, context.recurrence
    lines: list[int] = sorted(table.open.tolist(), key=(-table["fit"]).item)
    rows = table["row"][lines].tolist()
    texts = [table.text.sentences[line] for line in lines]
    read = None if context.told_in is None else [_read_in_old(context, row) for row in rows]
    memory = context.memory if context.recipe.memory else Memory(DictShelf(), language)
    found = assess(texts, corpus.times[rows].tolist(), memory, read=read, meaning=context.meaning)

    decided, revises = {}, {}
    for line, row, text, novelty in zip(lines, rows, texts, found, strict=True):
        if isinstance(settled := context.settled.get(row), Told):
            revises[line] = settled
            continue
        verdict = _no_news(context, row, text, novelty)
        # Recurrence is blind to signs, so it would take "-5" for the "5" that was told.
        only_sign = novelty.told and gist(novelty.told.text, language) == gist(text, language)
        if recurrence and not (verdict or only_sign):
            verdict = recurrence.verdict(row)
        if verdict:
            decided[line] = verdict
        elif novelty.told:
            revises[line] = novelty.told
    return table.deciding(decided).having(revises=revises)


def _no_news(context: Context, row: int, text: str, novelty: Novelty) -> Verdict | None:
    if novelty.kind == "told" and novelty.told:
        return verdicts.told(novelty.told.batch)
    if novelty.kind == "superseded":
        return verdicts.SUPERSEDED
    if novelty.kind == "revises" and context.told_in is None:
        # A figure that was on offer last time, and lost to the one that was told, is stale.
        for earlier in _read_in_old(context, row):
            if relate(text, earlier.text, context.options.language) is Relation.REPEATS:
                return verdicts.SEEN
    return None


def _read_in_old(context: Context, row: int) -> list[Told]:
    """The sentences of A that are most like a row, newest first."""
    corpus, (rows, cosines) = context.corpus, context.alike(row)
    count = int(rows.searchsorted(corpus.old_count))
    nearest = rows[cosines[:count].argsort(kind="stable")[-_COMPARED_SENTENCES:]]
    return [
        Told(
            context.told_in[corpus.article[old]] if context.told_in else 0,
            without_dateline(corpus.text.sentences[old]),
        )
        for old in sorted(nearest.tolist(), reverse=True)
    ]
