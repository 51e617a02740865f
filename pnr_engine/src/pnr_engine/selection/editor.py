"""The default method's selection: from ranked rows to a summary that is all news."""

from collections.abc import Iterator, Sequence

import numpy as np

from pnr_engine.corpus import Corpus
from pnr_engine.facts import Relation, gist, relate
from pnr_engine.memory.novelty import Novelty, assess
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.options import Options
from pnr_engine.recipe import Recipe
from pnr_engine.results import Floats, Told
from pnr_engine.selection import choice
from pnr_engine.selection.choice import Choice, Pick, Verdict
from pnr_engine.selection.coverage import best_subset, promise, shared_weights
from pnr_engine.selection.greedy import by_rank
from pnr_engine.selection.outlets import ALIKE_COSINE, count_outlets
from pnr_engine.selection.recurrence import Recurrence
from pnr_engine.selection.shortlist import MOST_ENTRIES, Entry, Shortlist
from pnr_engine.selection.standalone import Grade
from pnr_engine.selection.trimming import trim

_WANTED_BUDGETS = 5  # the shortlist holds this many summaries' worth of words
_ENOUGH_BUDGETS = 2  # and is extended if less than this turns out to be news
_LEAST_WANTED_WORDS = 500
_TOP_RANKED = 3  # always looked at, whatever their length
_LATEST_REPORTS = 5
_ALIKE_COSINE = 0.25
_COMPARED_SENTENCES = 6


class Editor:
    """`told_in` gives a batch for each of A's articles when the reader has read all of A."""

    def __init__(
        self,
        corpus: Corpus,
        options: Options,
        recipe: Recipe,
        memory: Memory,
        told_in: Sequence[int] | None = None,
    ) -> None:
        self.corpus, self.options, self.recipe = corpus, options, recipe
        self.memory, self.told_in = memory, told_in
        self.shortlist = Shortlist(corpus, options, recipe)
        self.recurrence = Recurrence(corpus, memory) if recipe.boilerplate else None
        self.known_revisions: dict[int, Told] = {}  # by row: what needs no finding out

    def choose(self, ranks: Floats, *, chronological: bool = False) -> Choice:
        first = self.corpus.old_count
        rows = by_rank(ranks, first)[:_TOP_RANKED] + by_rank(promise(self.corpus, ranks), first)
        self._gather(self.shortlist.admit(rows))
        if not self.shortlist.entries:
            self._check_novelty(self.shortlist.call_up_reserve())
        chosen = self._fill(ranks)
        # The latest figure is often in one report only, and so ranks too low for the shortlist.
        if later := list(self.shortlist.admit(self._later_reports(chosen))):
            self._check_novelty(later)
            chosen = self._fill(ranks)
        chosen.sort(key=lambda entry: entry.row)
        if not chronological:
            chosen = self._in_reading_order(chosen, ranks)
        language = self.options.language
        picks = [
            Pick(e.row, e.text, count_outlets(self.corpus, e.row, e.text, language), e.revises)
            for e in chosen
        ]
        return Choice(picks, self._verdicts(chosen, ranks))

    def _gather(self, entries: Iterator[Entry]) -> None:
        budget = self.options.words
        wanted = max(_WANTED_BUDGETS * budget, _LEAST_WANTED_WORDS)
        while True:
            fresh, words = [], 0
            for entry in entries:
                fresh.append(entry)
                words += entry.words * (entry.grade is Grade.GOOD)
                if words >= wanted or len(self.shortlist.entries) >= MOST_ENTRIES:
                    break
            self._check_novelty(fresh)
            news = sum(e.words for e in self.shortlist.running() if e.grade is Grade.GOOD)
            if words < wanted or news >= _ENOUGH_BUDGETS * budget:
                return
            wanted *= 4

    def _check_novelty(self, entries: list[Entry]) -> None:
        texts, language = [entry.text for entry in entries], self.options.language
        memory = self.memory if self.recipe.memory else Memory(DictShelf(), language)
        read = None
        if (batches := self.told_in) is not None:
            alike = (alike_in_old(self.corpus, entry.row) for entry in entries)
            read = [[Told(batches[article], text) for article, text in own] for own in alike]
        found = assess(texts, [entry.time for entry in entries], memory, read=read)
        for entry, novelty in zip(entries, found, strict=True):
            finding = self._judge(entry, novelty)
            # Recurrence is blind to signs, so it would take "-5" for the "5" that was told.
            only_sign = isinstance(finding, Told) and gist(finding.text, language) == entry.terms
            if self.recurrence and not (only_sign or isinstance(finding, Verdict)):
                finding = self.recurrence.verdict(entry.row) or finding
            if isinstance(finding, Verdict):
                self.shortlist.verdicts[entry.row] = finding
            else:
                entry.revises = finding

    def _judge(self, entry: Entry, novelty: Novelty) -> Verdict | Told | None:
        language = self.options.language
        if entry.row in self.known_revisions:
            return self.known_revisions[entry.row]
        finding = novelty.told
        if finding and novelty.kind != "revises":
            return choice.told(finding.batch) if novelty.kind == "told" else choice.SUPERSEDED
        if finding and self.told_in is None:
            # A figure that was on offer last time, and lost to the one that was told, is stale.
            for _, text in alike_in_old(self.corpus, entry.row):
                if relate(entry.text, text, language) is Relation.REPEATS:
                    return choice.SEEN
        return finding

    def _fill(self, ranks: Floats) -> list[Entry]:
        """Spend the budget on good sentences. Flawed ones get a turn only if those run out."""
        current = [entry for entry in self.shortlist.running() if not self._superseded(entry)]
        good = [entry for entry in current if entry.grade is Grade.GOOD]
        chosen = self._cover(good, ranks) if good and self.recipe.coverage else []
        self._top_up(chosen, good)
        if not chosen or all(e in chosen or any(r in chosen for r in e.rivals) for e in good):
            self._top_up(chosen, [entry for entry in current if entry.grade is Grade.FILLER])
        self._top_up(chosen, [entry for entry in current if entry.grade is Grade.LAST_RESORT])
        return chosen

    def _superseded(self, entry: Entry) -> bool:
        return any(
            self.shortlist.verdicts[later.row] is None
            and later.grade <= max(entry.grade, Grade.FILLER)
            for later in entry.revisers
        )

    def _cover(self, entries: list[Entry], ranks: Floats) -> list[Entry]:
        overlaps = shared_weights(self.corpus, ranks, [entry.span for entry in entries])
        boosts = [self.recipe.revision_boost if entry.revises else 1.0 for entry in entries]
        index = {entry: at for at, entry in enumerate(entries)}
        clashes = np.zeros(overlaps.shape, np.bool_)
        for entry, at in index.items():
            for rival in entry.rivals:
                clashes[at, index.get(rival, at)] = True
        lengths = np.array([entry.words for entry in entries])
        subset = best_subset(
            overlaps.diagonal() * boosts, overlaps, clashes, lengths, self.options.words
        )
        return [entries[at] for at in subset]

    def _top_up(self, chosen: list[Entry], entries: list[Entry]) -> None:
        left = self.options.words - sum(entry.words for entry in chosen)
        for entry in entries:
            if (
                entry.words <= left
                and entry not in chosen
                and not any(r in chosen for r in entry.rivals)
            ):
                chosen.append(entry)
                left -= entry.words

    def _later_reports(self, chosen: list[Entry]) -> Iterator[int]:
        corpus = self.corpus
        for entry in chosen:
            after = corpus.rows_of(corpus.article[entry.row]).stop
            if after == corpus.size:
                continue
            for row in corpus.neighbours(entry.row, ALIKE_COSINE)[-_LATEST_REPORTS:]:
                if row >= after and row not in self.shortlist.verdicts:
                    text = trim(corpus.text.sentences[row])
                    if relate(text, entry.text, self.options.language) is Relation.REVISES:
                        yield row

    def _in_reading_order(self, chosen: list[Entry], ranks: Floats) -> list[Entry]:
        """Article by article, the one with the best sentence first; within each, as written."""
        article = self.corpus.article
        places: dict[int, int] = {}
        for entry in sorted(chosen, key=lambda e: (e.revises is None, -ranks[e.row], e.row)):
            places.setdefault(article[entry.row], len(places))
        return sorted(chosen, key=lambda entry: (places[article[entry.row]], entry.row))

    def _verdicts(self, chosen: list[Entry], ranks: Floats) -> dict[int, Verdict]:
        shortlist = self.shortlist
        numbers = {entry: number for number, entry in enumerate(chosen)}
        verdicts = {row: verdict for row, verdict in shortlist.verdicts.items() if verdict}
        for entry in shortlist.running():
            if entry in numbers:
                verdicts[entry.row] = choice.CHOSEN
            elif self._superseded(entry):
                verdicts[entry.row] = choice.SUPERSEDED
            elif repeated := [numbers[rival] for rival in entry.rivals if rival in numbers]:
                verdicts[entry.row] = choice.repeats(repeated[0])
            elif entry.flaw and entry.grade is not Grade.GOOD:
                verdicts[entry.row] = entry.flaw.verdict
            else:
                verdicts[entry.row] = choice.DID_NOT_FIT
        for row, same in shortlist.stand_ins.items():
            verdicts[row] = choice.repeats(numbers[same]) if same in numbers else verdicts[same.row]
        return {row: verdicts[row] for row in sorted(verdicts, key=lambda row: (-ranks[row], row))}


def alike_in_old(corpus: Corpus, row: int) -> list[tuple[int, str]]:
    """The sentences of A that are most like a row, each with its article, newest first."""
    cosines = corpus.vectors.similarities(row)[: corpus.old_count]
    rows = (cosines > _ALIKE_COSINE).nonzero()[0]
    nearest = sorted(
        rows[cosines[rows].argsort(kind="stable")[-_COMPARED_SENTENCES:]], reverse=True
    )
    return [(int(corpus.article[row]), trim(corpus.text.sentences[row])) for row in nearest]
