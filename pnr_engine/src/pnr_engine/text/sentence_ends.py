"""Where sentences end in one line of text. Each mark is judged by a few words on either side."""

import re

from pnr_engine.text.abbreviations import (
    NO_SHORT_FORM,
    is_doubtful,
    opens_sentence,
    stop_ends_sentence,
)
from pnr_engine.text.lines import BULLETS

_UNSPACED_STOPS = "。！？｡"
_STOPS = f"!?…‼⁇⁈⁉।॥؟۔։።\u037e{_UNSPACED_STOPS}"
_OTHER_MARK = re.compile(f"[{_STOPS}{BULLETS}]")
_FOOTNOTE = (
    r"\ ?\[(?:\d{1,3}(?:[,–-]\ ?\d{1,3}){0,9}|[a-z]|note\ \d+|citation\ needed)\]|[¹²³⁰⁴-⁹†‡]"
)
# Once it has begun this always matches, so no run of marks is read twice.
_AFTER_STOP = rf"""[."”“'’‘»«›)\]」』）】*_]*+
    (?:\ (?:\.++|''|[”’»)\]])(?![\w.]))*+
    (?P<notes>(?:{_FOOTNOTE})++|(?<=[a-z]{{4}}\.)\d\d?(?=\ [A-Z][a-z]))?"""
_MARK = re.compile(rf"\.{_AFTER_STOP}", re.VERBOSE)
# Nearly every English end is an ordinary word, a full stop, perhaps a quote mark, and a capital.
_PLAIN_END = rf"""(?=["”]?\ ["“]?[A-Z])(?<=[A-Za-z\ ][A-Za-z]{{2}}\.){NO_SHORT_FORM}["”]?"""
_ENGLISH_MARK = re.compile(rf"\.(?:(?P<plain>{_PLAIN_END})|{_AFTER_STOP})", re.VERBOSE)
# A sentence or two in quotes or brackets stay together: apart, neither says whose words they are.
_DOUBLE_QUOTED = r"""(?<![^ (].)(?! )[^"“”„]{1,200}+(?<![ \d])["”“](?!\w)"""
_SINGLE_QUOTED = r"(?<![^ (].)(?=[A-Z])(?:[^'‘’]|(?<=\w)['’](?=\w)){1,200}+(?<=[.,!?])['’]"
_ENCLOSED = {
    opening: re.compile(re.escape(opening) + rest)
    for openings, rest in (
        ("(", r"[^()]{1,120}+\)"),
        ("「", "[^「」]{1,80}+」"),
        ("«", "(?<![^ (].)[^«»]{1,200}+»"),
        ('"“„', _DOUBLE_QUOTED),
        ("'‘", _SINGLE_QUOTED),
    )
    for opening in openings
}
_ITEM_MARK = re.compile(rf"(?:[{BULLETS}] ?|[-–—*·]{{1,2}} |\(?\d\d?\) )++")
_NUMBERED = re.compile(r"\d\d?\. (?=[A-Z\"“])")
_SPACED_QUOTE = re.compile(r""" ["'](?= |$)""")
_OPENING_QUOTE = re.compile(r"""(?<!\S)(["'])\w[^"]*+$""")
_FIRST_LETTER = re.compile(rf"""[-–—"“„'‘`«»‹(\[¿¡*_ {BULLETS}]{{0,6}}+(.?)(.?)""")
_WHO_SPOKE = re.compile(
    r"(?:[A-Z][\w.'’-]*+ ){1,4}(?:asked|said|says|shouted|cried|wrote|replied|added|tweeted|told)"
    r"(?:[.,]| (?:on|in|at|as|reporters)\b)"
)
_GOES_ON = re.compile(r"[a-z,]|(?<=\d.)\d|[A-Z]\.")  # "a.m", "3.5", "U.S."
_NAMES_WITH_MARKS = ("Yahoo", "Jeopardy", "Wham", "Yum", "E", "OK", "Hello", "Which")
_BEFORE_CHARACTERS, _AFTER_CHARACTERS = 100, 60
_SIGNS_BEFORE_A_WORD = "\"“„'‘«([*_–—"


def split_line(line: str, language: str) -> list[str]:
    """The sentences of a text whose only white space is single spaces."""
    sentences = []
    start = _after_item_mark(line, 0, language)
    enclosed, opened, closed = _enclosed(line), -1, -1
    is_cased, marks = not line.islower(), _ENGLISH_MARK if language == "en" else _MARK
    for mark in marks.finditer(_with_full_stops(line, language)):
        at, end = mark.span()
        while closed <= end:
            opened, closed = enclosed.pop()
        if at < start or opened < at:
            continue
        if mark.lastgroup == "plain" and line[at] == ".":
            sentences.append(line[start:end])
            start = end + 1
            continue
        if line[at] in BULLETS:
            stop = end = at
        elif _ends_sentence(line, start, mark, language, is_cased):
            stop = mark.start("notes") if mark["notes"] else end
            if (quote := _SPACED_QUOTE.match(line, end)) and _is_open(line, start, quote):
                stop = end = quote.end()
        else:
            continue
        sentences.append(line[start:stop].rstrip())
        start = _after_item_mark(line, end + (line[end : end + 1] == " "), language)
    sentences.append(line[start:])
    return list(filter(None, sentences))


def _with_full_stops(line: str, language: str) -> str:
    """A full stop in place of every mark that may end a sentence: one sign is quick to seek."""
    if language == "el":
        line = line.replace(";", ".")
    return (
        line.replace("?", ".").replace("!", ".") if line.isascii() else _OTHER_MARK.sub(".", line)
    )


def _enclosed(line: str) -> list[tuple[int, int]]:
    """The spans of short quotations and brackets, last first, after one beyond the line's end."""
    spans = [(len(line), len(line) + 1)]
    for opening, pattern in _ENCLOSED.items():
        if opening in line:
            spans += map(re.Match.span, pattern.finditer(line))
    return sorted(spans, reverse=True)


def _after_item_mark(line: str, start: int, language: str) -> int:
    if line[start : start + 1].isalpha():
        return start
    if mark := _ITEM_MARK.match(line, start):
        return mark.end()
    number = _NUMBERED.match(line, start)
    if number and (language == "en" or opens_sentence(line[number.end() :][:30], language)):
        return number.end()
    return start


def _is_open(line: str, start: int, quote: re.Match[str]) -> bool:
    """Whether a quote mark with a space on each side closes what came before it."""
    opening = _OPENING_QUOTE.search(line, max(start, quote.start() - 400), quote.start())
    return quote.end() == len(line) or bool(opening and opening[1] == quote[0][1])


def _ends_sentence(
    line: str, start: int, mark: re.Match[str], language: str, is_cased: bool
) -> bool:
    at, end = mark.span()
    if line[at] == "." and _GOES_ON.match(line, at + 1):
        return False
    after = line[end + 1 : end + _AFTER_CHARACTERS]
    head = line[at - _BEFORE_CHARACTERS if at - start > _BEFORE_CHARACTERS else start : at]
    before, _, word = head.rpartition(" ")
    if end == len(line):
        return True
    if line[at] in _UNSPACED_STOPS:
        return end - at == 1 or line[end] not in "とっ，、"
    if line[end] != " ":
        return _lacks_its_space(word, mark, line[end : end + _AFTER_CHARACTERS], language)
    if not (after[0].isupper() or _may_start(after, is_cased)):
        return False
    if mark["notes"]:
        return True
    if end - at > 1 or line[at] != ".":
        return _ends_at_other_mark(word, line[at:end], after, language)
    word = _last_part(word)
    if not is_doubtful(word, language):
        return True
    return stop_ends_sentence(before, word, after, language)


def _last_part(word: str) -> str:
    return word.replace("/", "-").rpartition("-")[2].lstrip(_SIGNS_BEFORE_A_WORD)


def _may_start(after: str, is_cased: bool) -> bool:
    """Lower case goes on with the sentence, but for "iPhone" and texts that have no capitals."""
    letters = _FIRST_LETTER.match(after)
    assert letters
    if letters[1].islower():
        return not is_cased or letters[2].isupper() or after.startswith(("al-", "el-"))
    return not letters[1] or letters[1] not in ",;:.!?"


def _lacks_its_space(word: str, mark: re.Match[str], after: str, language: str) -> bool:
    """As where a feed has dropped the tags between paragraphs: "was closed.The council"."""
    if mark["notes"]:
        return after[0].isupper()
    if not (len(word) > 2 and word.isalpha() and opens_sentence(after, language)):
        return False
    return after[0].isalpha() and ".." not in mark[0] and not is_doubtful(word, "en")


def _ends_at_other_mark(word: str, marks: str, after: str, language: str) -> bool:
    if opens_sentence(after, language):
        return True
    if marks.startswith(("..", "…", ". .")):
        # Spaced dots stand for words left out, and a name may well follow them.
        return bool(word) and not after[0].isdigit()
    if marks[0] in "!?":
        if len(marks) == 1:
            return word not in _NAMES_WITH_MARKS
        return not (marks[-1] in ")]" and not word.strip("([")) and not _WHO_SPOKE.match(after)
    # "(R-Ky.) Tuesday", "(3 p.m.) Monday"
    is_short = language == "en" and is_doubtful(_last_part(word), language)
    return not (marks == ".)" and is_short)
