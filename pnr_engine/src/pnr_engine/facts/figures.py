"""A sentence's amounts: what each counts and where, and whether two are the same."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

from msgspec import Struct
from msgspec.structs import replace

from pnr_engine.facts import lexicon
from pnr_engine.facts.numbers import VAGUE, Number
from pnr_engine.facts.places import Place

_CONTEXT_TERMS = 3
_REACH = 16  # tokens
_ROUNDING = 0.05

_HEDGES = frozenset(
    ("about", "around", "nearly", "almost", "some", "roughly", "approximately", "estimated")
)
_SUPERSEDED = frozenset(("from", "previously", "earlier"))
_EXTRA = re.compile(
    r"(?:extra|further|additional|another) #|# (?:more|new|other|others|further|additional)\b"
    r"|by # to\b|(?:rise|increase) of (?:\w+ )?#"
)
_RATE = re.compile(
    r"\b(?:an?|per|each|every) (hour|day|week|month|year|share|barrel|gallon|litre)\b"
    r"|^(?:\w+ ){0,3}daily"
)
_FAR_RATE = re.compile(r"\b(?:per|each|every) (hour|day|week|month|year)\b")
_PERIOD = re.compile(r"\b(?:in|over) (?:the (?:past|last|first)\b|a day|24 hours)")
CURRENCIES = frozenset("$£€¥")
_PEOPLE = frozenset(("people", "person", "persons", "others", "lives", "victims"))
_NO_FATE = frozenset(("rescue", "contract", "contracts", "fatal"))
_TOTALS = frozenset(("total", "tally", "number", "count"))
_PLURAL_ENDS = ("s", "men", "children", "personnel", "staff")
_MOVES = frozenset((lexicon.RISE, lexicon.FALL))
_OBLIQUE = frozenset(("in", "by", "on", "at", "with", "aboard", "from"))
_BEFORE_COUNTED = frozenset(("of", "more", "other", "its", "their"))
_UNSURE = frozenset(("suspected", "possible", "probable"))


class Figure(Struct, frozen=True, gc=False):
    """An amount, or the upper end of a range.

    `counted` is the term after it, `fate` what befell those counted, `context` the terms near it.
    """

    at: int  # among the sentence's tokens
    value: float
    low: float
    unit: str
    counted: str
    fate: str
    context: frozenset[str]
    place: Place | None
    status: str  # "suspected", "confirmed" or ""
    rough: bool  # "about 500"
    floor: bool  # "more than 500"
    former: bool  # "up from 500"
    extra: bool  # "500 more", "fell 5%"
    rate: str  # "a day"
    vague: bool  # "hundreds"
    sum: str  # "cost", "profit": what an amount of money is
    forecast: bool  # "could reach 500"
    naming: bool  # "the $5m fund", which is no running total


def read_figures(
    words: Sequence[str],
    meanings: Sequence[str],
    amounts: Mapping[int, Number],
    places: Sequence[Place],
) -> list[Figure]:
    """`amounts` has each number by the index of its first word."""
    reader, spans = _Reader(words, meanings, amounts, places), _spans(words, amounts)
    figures = [reader.figure(start, low, number) for start, low, number in spans]
    # In "from 40 to 58 cases" and "cases rose from 40 to 58", both count cases.
    for at, (former, later) in enumerate(pairwise(figures)):
        if former.former and words[spans[at][2].stop] == "to":
            context, fate = former.context | later.context, later.fate or former.fate
            figures[at + 1] = replace(later, context=context, fate=fate, former=False)
    for at in range(len(figures)):
        figures[at] = _completed(figures, at, words, spans[at][2].stop)
    return figures


def _completed(figures: list[Figure], at: int, words: Sequence[str], stop: int) -> Figure:
    """A figure with what it leaves to its neighbours to say."""
    figure = figures[at]
    previous = figures[at - 1] if at else None
    if figure.extra and previous and previous.fate and figure.fate not in ("", previous.fate):
        return replace(figure, extra=previous.extra)  # "Nine died and another 40 were hurt."
    if figure.former and figure.fate and previous and previous.fate not in ("", figure.fate):
        # "Nine deaths from 400 cases", unless the cases are given too.
        return replace(figure, former=sum(one.fate == figure.fate for one in figures) > 1)
    if figure.unit or figure.fate:
        return figure
    leading = words[max(0, figure.at - 5) : figure.at]
    donor = None
    if leading[-1:] == ["to"] and not _TOTALS.isdisjoint(leading):
        # "Nine more cases bring the total to 27."
        donor = next((one for one in figures if one.fate or (one.extra and one.counted)), None)
    elif previous and previous.fate and list(words[stop : stop + 1]) == ["in"]:
        donor = previous  # "Nine cases in Karsten and six in Selden."
        figure = replace(figure, extra=previous.extra)
    if donor is None:
        return figure
    return replace(figure, counted=donor.counted, fate=donor.fate, status=donor.status)


def _spans(words: Sequence[str], amounts: Mapping[int, Number]) -> list[tuple[int, float, Number]]:
    """Each figure's start, lower end and last number. "50 to 80" is one figure."""
    spans: list[tuple[int, float, Number]] = []
    for start, number in amounts.items():
        if spans:
            first, low, last = spans[-1]
            lead = [word for word in words[max(0, first - 2) : first] if word not in "$£€¥"][-1:]
            between = [word for word in words[last.stop : start] if word not in "$£€¥"]
            joined = between in ([], ["to"]) or (between == ["and"] and lead == ["between"])
            if (
                joined
                and lead != ["from"]
                and low < number.value
                and len({last.unit, number.unit} - {""}) < 2
            ):
                spans[-1] = first, low, number._replace(unit=last.unit or number.unit)
                continue
        spans.append((start, number.value, number))
    return spans


class _Reader(Struct, frozen=True, gc=False):
    words: Sequence[str]
    meanings: Sequence[str]
    amounts: Mapping[int, Number]
    places: Sequence[Place]

    def figure(self, start: int, low: float, number: Number) -> Figure:
        words, (value, unit, stop) = self.words, number
        before = self._clause(range(start - 1, max(-1, start - _REACH), -1))
        after = self._clause(range(stop, min(len(words), stop + _REACH)))
        behind, ahead = self._terms(before), self._terms(after)
        counted = "" if unit else self._counted(after)
        fate = "" if unit else self._fate(counted, before, after)
        leading = [word for word in words[max(0, start - 3) : start] if word not in "$£€¥"][-2:]
        following = " ".join(words[stop : stop + 6])
        sign = -1 if leading[-1:] == ["minus"] else 1
        rest = " ".join(words[stop : stop + len(after)])
        rate = _RATE.search(following.replace("in a day", "").replace("annually", "a year"))
        rate = rate or _FAR_RATE.search(rest)
        clause = {words[at] for at in (*before, *after)}
        return Figure(
            start,
            sign * value,
            sign * low,
            unit,
            "" if counted in lexicon.FATES else counted,
            fate,
            frozenset(behind[:_CONTEXT_TERMS] + ahead[:_CONTEXT_TERMS]),
            self._place(start, after),
            "suspected" if clause & _UNSURE else "confirmed" if "confirmed" in clause else "",
            rough=not _HEDGES.isdisjoint(leading),
            floor=leading[-1:] == ["over"] or leading in (["more", "than"], ["at", "least"]),
            former=not _SUPERSEDED.isdisjoint(leading),
            extra=_EXTRA.search(f"{' '.join(leading)} # {following}") is not None
            or (bool(unit) and self._is_a_move(before))
            or _PERIOD.search(rest) is not None,
            rate="" if rate is None else f"a {rate[1] or 'day'}",
            vague=words[start] in VAGUE,
            sum=self._sum(start, before, ahead) if unit in CURRENCIES else "",
            forecast=self._is_forecast(start, unit, [*before, *after[:3]]),
            naming=unit in CURRENCIES and self._is_before_a_noun(stop),
        )

    def _is_forecast(self, start: int, unit: str, near: list[int]) -> bool:
        """Money is foretold from afar, unless it "has" been spent."""
        words = self.words
        if unit in CURRENCIES:
            is_spent = not lexicon.HAVE.isdisjoint(words[:start]) or "far" in words[start:]
            return not lexicon.FORECASTS.isdisjoint(words[:start] if is_spent else words)
        return not lexicon.FORECASTS.isdisjoint(words) and any(
            words[at] in lexicon.FORECASTS and (unit or "have" not in words[at + 1 : at + 2])
            for at in near
        )

    def _is_before_a_noun(self, stop: int) -> bool:
        following = "".join(self.words[stop : stop + 1])
        is_term = bool(following and self._terms([stop]))
        return is_term and following != "last" and not following.endswith(("ing", "ed"))

    def _sum(self, start: int, before: range, ahead: list[str]) -> str:
        """As in "a $4m fund", or else by the last such word before it, or else the next."""
        further = range(start - 1, max((at for at in self.amounts if at < start), default=-1), -1)
        beside = [self.meanings[at] for at in before[:3]]
        stop = self.amounts[start].stop
        nouns = takewhile(bool, self.meanings[stop : stop + 2])
        terms = (*nouns, *beside, *self._terms(further), *ahead[:_CONTEXT_TERMS])
        return next((lexicon.SUMS[term] for term in terms if term in lexicon.SUMS), "")

    def _clause(self, path: range) -> range:
        """The tokens from a figure to the edge of its clause."""
        for at in path:
            if at in self.amounts or self.words[at] in lexicon.CLAUSE_BREAKS:
                return range(path.start, at, path.step)
        return path

    def _terms(self, path: Sequence[int]) -> list[str]:
        terms = map(self.meanings.__getitem__, path)
        return [term for term in terms if term and term not in lexicon.FRAMING]

    def _with_terms(self, path: range) -> list[int]:
        meanings = self.meanings
        return [at for at in path if meanings[at] and meanings[at] not in lexicon.FRAMING]

    def _counted(self, after: range) -> str:
        """The plural among the next few words, as in "40 new measles cases", or the next word."""
        phrase: list[int] = []
        for at in after[:4]:
            if not self.meanings[at] and (phrase or self.words[at] not in _BEFORE_COUNTED):
                break
            if self.words[at] in _PEOPLE or (not phrase and self.words[at] == "worldwide"):
                return ""
            if self.meanings[at] and self.meanings[at] not in lexicon.FRAMING:
                phrase.append(at)
        plurals = [at for at in phrase if self.words[at].endswith(_PLURAL_ENDS)]
        fates = [at for at in plurals if self.meanings[at] in lexicon.FATES]
        return "".join(self.meanings[at] for at in (fates or plurals or phrase)[:1])

    def _fate(self, counted: str, before: range, after: range) -> str:
        """A fate right beside the figure, or else the nearest that its clause has."""
        if counted in lexicon.FATES or counted in lexicon.MEASURES:
            return lexicon.FATES.get(counted, "")
        behind, ahead = self._with_terms(before), self._with_terms(after)
        nearest = [at for at in behind[:1] if at in before[:4]]
        if ahead and after.stop in self.amounts and after.stop - ahead[-1] < 4:
            ahead.pop()  # "Two gunmen killed nine."
        # "The number hurt in last night's fire at the port has risen to 12."
        if counted:  # Neither "killed in two blasts" nor "two men charged in the death".
            if before and self.words[before[0]] in _OBLIQUE:
                nearest = []
            ahead = [at for at in ahead[:4] if self._befalls(at)]
        for at in (*nearest, *ahead[:4], *(() if counted else behind)):
            if self.meanings[at] in lexicon.FATES and self.words[at] not in _NO_FATE:
                return lexicon.FATES[self.meanings[at]]
        return "deaths" if not counted and "toll" in self.words[: after.start] else ""

    def _befalls(self, at: int) -> bool:
        word, before = self.words[at], self.words[at - 1]
        is_doing = word.endswith("ing") and word != "missing" and before not in lexicon.BE
        return not is_doing and (before not in lexicon.BEFORE_NOUNS or word.endswith("ed"))

    def _is_a_move(self, before: range) -> bool:
        for at in before[:5]:
            if self.meanings[at] in _MOVES or self.words[at] in ("up", "down"):
                return True
            if self.meanings[at] or self.words[at] in ("to", "at", "from", "above", "below"):
                break
        return False

    def _place(self, start: int, after: range) -> Place | None:
        if not self.places:
            return None
        following = [place for place in self.places if place.at > start]
        earlier = [place for place in reversed(self.places) if place.at < start]
        own = [place for place in following if place.at in after]
        sure = [place for place in (*earlier[:1], *following) if place.sure]
        likeliest = [place for place in own if place.sure] or earlier[:1] or own or sure
        return likeliest[0] if likeliest else None


def equal(later: Figure, earlier: Figure) -> bool:
    """Whether the later value follows from the earlier, as "nearly 2,000" does from 1,980."""
    if later.unit and earlier.unit and later.unit != earlier.unit:
        return False
    if later.vague and not earlier.vague:
        return later.value / 3 <= earlier.value < later.value * 10
    return follows_from(later, earlier.value, earlier.low, earlier.rough)


def follows_from(later: Figure, value: float, low: float, rough: bool) -> bool:
    if later.low != later.value:
        return later.value == value and low in (later.low, later.value)
    if later.floor and _is_round(later.value) and 1 <= value / later.value <= 1.15:
        return True
    slack = _ROUNDING * max(later.value, value) if later.rough != rough else 0.0
    return abs(later.value - value) <= slack or later.value == low


def _is_round(value: float) -> bool:
    return value > 0 and value % 10 == 0


def kinship(a: Figure, b: Figure) -> int:
    """How much suggests that two figures measure one thing; 0 if they cannot."""
    if a.unit != b.unit or a.rate != b.rate or a.extra != b.extra:
        return 0
    if (a.fate and b.fate and a.fate != b.fate) or (a.sum and b.sum and a.sum != b.sum):
        return 0
    if a.fate != b.fate and a.counted != b.counted:
        return 0
    alike = a.counted == b.counted or (a.counted in b.context and b.counted in a.context)
    if a.counted and b.counted and not alike:
        return 0
    same_place = bool(a.place and b.place and a.place.terms == b.place.terms)
    same_kind = bool(a.fate and b.fate) or bool(a.sum and b.sum)
    return 1 + len(a.context & b.context) + 2 * same_kind + 3 * same_place
