"""The leading sentences of B that could be published, and how they stand to each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pnr_engine.corpus import Corpus
from pnr_engine.facts import Relation, gist, may_relate, much_alike, relate
from pnr_engine.options import Options
from pnr_engine.recipe import Recipe
from pnr_engine.results import Told
from pnr_engine.selection import choice, standalone
from pnr_engine.selection.choice import Verdict
from pnr_engine.selection.standalone import Flaw, Grade
from pnr_engine.selection.trimming import trim
from pnr_engine.text import Analysis, count_words
from pnr_engine.text.terms import count_terms

MOST_ENTRIES = 600
LEADING_ENTRIES = 10  # the likeliest to be chosen, which are compared with more care
_WELL_KNOWN_LEADS, _SEARCHED_LEADS = 2, 200
_WORDINGS = 3  # of one statement, to give the budget a choice of lengths


@dataclass(eq=False)
class Entry:
    row: int
    time: float
    text: str
    words: int
    terms: frozenset[int]
    span: range  # its words' places in the corpus
    flaw: Flaw | None
    revises: Told | None = None
    rivals: list["Entry"] = field(default_factory=list)  # say the same; one may be chosen
    revisers: list["Entry"] = field(default_factory=list)  # are later, and change it

    @property
    def grade(self) -> Grade:
        if self.flaw is None or (self.revises and self.flaw.grade is Grade.FILLER):
            return Grade.GOOD
        return self.flaw.grade


class Shortlist:
    """`verdicts` has every row that was looked at: None while it is running."""

    def __init__(self, corpus: Corpus, options: Options, recipe: Recipe) -> None:
        self.corpus, self.options, self.recipe = corpus, options, recipe
        self.entries: list[Entry] = []
        self.verdicts: dict[int, Verdict | None] = {}
        self.stand_ins: dict[int, Entry] = {}  # rows that are one wording too many of an entry
        self._reserve: list[Entry] = []
        self._by_text: dict[str, Entry] = {}

    def running(self) -> list[Entry]:
        return [entry for entry in self.entries if self.verdicts[entry.row] is None]

    def admit(self, rows: Iterable[int]) -> Iterator[Entry]:
        """Look at rows one by one, and yield each that joins the list."""
        for row in rows:
            if row in self.verdicts:
                continue
            entry = self._read(row)
            if isinstance(entry, Verdict):
                self.verdicts[row] = entry
            elif entry.flaw and entry.grade is Grade.LAST_RESORT:
                self.verdicts[row] = entry.flaw.verdict
                self._reserve.append(entry)
                if len(self._reserve) == MOST_ENTRIES:
                    return
            elif self._enter(entry):
                yield entry

    def call_up_reserve(self) -> list[Entry]:
        """Let in the sentences that will do only if a batch has no others."""
        return list(filter(self._enter, self._reserve))

    def _enter(self, entry: Entry) -> bool:
        self.verdicts[entry.row] = None
        if same := self._by_text.get(entry.text) or self._link(entry):
            self.stand_ins[entry.row] = same
            return False
        self.entries.append(entry)
        self._by_text[entry.text] = entry
        return True

    def _read(self, row: int) -> Entry | Verdict:
        corpus, language = self.corpus, self.options.language
        sentence = corpus.text.sentences[row]
        position = int(corpus.position[row])
        article = corpus.articles[corpus.article[row]].analysis
        text = sentence
        if self.recipe.trim:
            text = trim(sentence, article.sentences if position == 0 and language == "en" else ())
        if len(text) > choice.LONGEST_SENTENCE_CHARACTERS:
            return choice.TOO_LONG
        flaw = self._flaw(text, article, position) if self.recipe.standalone else None
        if flaw and flaw.grade is Grade.NEVER:
            return flaw.verdict
        if not (terms := gist(text, language)):
            return choice.NO_CONTENT
        words = count_words(text)
        if words > self.options.words:
            return choice.DID_NOT_FIT
        start, stop = corpus.text.offsets[row : row + 2].tolist()
        if text != sentence:
            start = stop - count_terms(text, language)
        return Entry(row, corpus.time_of(row), text, words, terms, range(start, stop), flaw)

    def _flaw(self, text: str, article: Analysis, position: int) -> Flaw | None:
        flaw = standalone.find_flaw(text, self.options.language)
        if article.title_only:
            return flaw if flaw is standalone.FURNITURE else None
        if any(map(standalone.CREDIT.match, article.sentences[position + 1 : position + 2])):
            return standalone.CAPTION
        if flaw is None and position and self._needs_introducing(text, article, position):
            return standalone.STRANGER
        # A short opening sentence, or a one-line text with no full stop, is meant to stand alone.
        if flaw is standalone.SHORT and position == 0:
            return None
        return None if flaw is standalone.UNFINISHED and len(article.sentences) == 1 else flaw

    def _needs_introducing(self, text: str, article: Analysis, position: int) -> bool:
        """It opens with the surname of someone who has yet to lead the news twice."""
        surname = standalone.opening_surname(text, article.sentences[:position])
        return surname is not None and self._leads.count(surname) < _WELL_KNOWN_LEADS

    @cached_property
    def _leads(self) -> str:
        latest = self.corpus.articles[-_SEARCHED_LEADS:]
        return " ".join(lead for one in latest for lead in one.analysis.sentences[:1])

    def _link(self, entry: Entry) -> Entry | None:
        """Tie an entry to those like it, or return one that makes it needless."""
        rivals, revisions = [], []
        alike = may_relate if len(self.entries) < LEADING_ENTRIES else much_alike
        for other in [other for other in self.entries if alike(entry.terms, other.terms)]:
            is_first = (entry.time, entry.row) < (other.time, other.row)
            earlier, later = (entry, other) if is_first else (other, entry)
            relation = relate(later.text, earlier.text, self.options.language)
            if relation is Relation.REVISES:
                if self.corpus.article[earlier.row] != self.corpus.article[later.row]:
                    revisions.append((earlier, later))
            elif (
                relation is Relation.REPEATS
                or relate(earlier.text, later.text, self.options.language) is Relation.REPEATS
            ):
                rivals.append(other)
        as_good = [rival for rival in rivals if rival.grade <= entry.grade]
        if len(as_good) >= _WORDINGS and not revisions:
            for rival in as_good:
                if relate(entry.text, rival.text, self.options.language) is Relation.REPEATS:
                    return rival
        for rival in rivals:
            rival.rivals.append(entry)
        entry.rivals = rivals
        for earlier, later in revisions:
            earlier.revisers.append(later)
        return None
