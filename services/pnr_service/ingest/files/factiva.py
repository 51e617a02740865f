"""Factiva's exports, with and without field codes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from pnr_service.ingest.files.exports import (
    COPYRIGHT,
    Article,
    as_text,
    date_in,
    filled,
)

# The last line of an article. After the source's code comes the day on which it was filed.
_END = re.compile(r"(?:AN\s++)?(?:Do[ck]ument[oe]?|Документ|文書|文件) ((?=\w{0,30}\d{4})\w{8,40})")
_FILED = re.compile(r"\w{8}((?:19|20)\d{6})")
_WORD_COUNT = re.compile(
    r"(?:WC\s++)?\d[\d,. ]*+(?:words|Wörter|mots|palabras|parole|palavras|слов|語|字)"
)
_CODE = re.compile(
    r"(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD"
    r"|PUB|AN)(?:$|(\t|\s\s)|\s)\s*+(.*)"
)
_INDEX_TERM = re.compile(r"\w++ ?: ")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?: [A-Z]{2,4})?")
_DAY = re.compile(r"\d\d? \w++ \d{4}")
_BYLINE = re.compile(r"(?:By|Von|Par|Por|Di|Door) ", re.IGNORECASE)
_LANGUAGE = re.compile(
    "English|German|French|Spanish|Italian|Portuguese|Dutch|Russian|Swedish|Danish|Norwegian"
    "|Polish|Japanese|Deutsch|Englisch|Français|Anglais|Español|Inglés|Italiano|Português"
)
_PAGE_FOOTER = re.compile(r"(?:Page \d++ of \d++ *+)?(?:© \d{4} Factiva, Inc\..*+)?")
_LINES_AFTER_DATE = 9
_LINES_OF_HEADING = 4


def is_factiva(lines: list[str]) -> bool:
    codes = {code[1] for line in lines if (code := _CODE.match(line))}
    if {"HD", "PD", "SN"} <= codes:
        return True
    if any(map(ends_article, lines)):
        return any(map(_WORD_COUNT.fullmatch, lines)) or any(map(_LANGUAGE.fullmatch, lines))
    return any(_opens_header(lines, index) for index in range(len(lines)))


def ends_article(line: str) -> bool:
    return _END.fullmatch(line) is not None


def articles_in(lines: list[str]) -> Iterator[Article]:
    """None in what is no article, such as the summary of the search."""
    lines = [line for line in lines if not (line and _PAGE_FOOTER.fullmatch(line))]
    end = _END.fullmatch(lines[-1]) if lines else None
    *others, last = _split(lines[:-1] if end else lines)
    yield from filter(None, map(_article, others))
    article = _article(last)
    if end:
        article = (article or {"text": as_text(last)}) | {"id": end[1]}
        if not article.get("published") and (filed := _FILED.match(end[1])):
            with suppress(ValueError):
                article["published"] = str(date.fromisoformat(filed[1]))
    if article:
        yield article


def _split(lines: list[str]) -> Iterator[list[str]]:
    """At each further header, since text that was copied by hand may lack the last lines."""
    at = [index for index, line in enumerate(lines) if line]
    shown = filled(lines)
    start, has_header = 0, False
    for number, index in enumerate(at):
        is_coded = shown[number][:3].strip() == "HD" and any(
            line[:3].strip() == "PD" for line in shown[number : number + _LINES_AFTER_DATE]
        )
        if not is_coded and not _opens_header(shown, number):
            continue
        if not is_coded and has_header:
            index = at[max(0, number - 1 - bool(_BYLINE.match(shown[number - 1])))]
        if has_header:
            yield lines[start:index]
            start = index
        has_header = True
    yield lines[start:]


def _opens_header(lines: list[str], index: int) -> bool:
    """A word count, then a date, and soon a language."""
    if not _WORD_COUNT.fullmatch(lines[index]) or lines[index].startswith("WC"):
        return False
    is_in_header = any(map(_LANGUAGE.fullmatch, lines[index : index + _LINES_AFTER_DATE]))
    return is_in_header and lines[index - 1] != "WC" and lines[index + 1][0].isdigit()


def _article(lines: list[str]) -> Article | None:
    coded = dict(_coded(lines))
    return _from_codes(coded) if {"HD", "PD"} <= coded.keys() else _from_layout(lines)


def _coded(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    name, held, seen = "", list[str](), set[str]()
    for line in lines:
        code = _CODE.match(line)
        if code and name in ("LP", "TD") and code[3] and not code[2]:
            # Text may begin "IN THE END" or "BY FRIDAY".
            code = (
                code
                if code[1] in ("TD", "PUB", "RF", "IPD") or _INDEX_TERM.match(code[3])
                else None
            )
        if code and code[1] not in seen:
            yield name, held
            name, held = code[1], [code[3]]
            seen.add(name)
        else:
            held.append(line)
    yield name, held


def _from_codes(coded: dict[str, list[str]]) -> Article:
    def value(code: str) -> str:
        return " ".join(filled(coded.get(code, [])))

    return {
        "title": value("HD"),
        "published": date_in(f"{value('PD')} {value('ET')}"),
        "source": value("SN"),
        "text": as_text([*coded.get("LP", []), "", *coded.get("TD", [])]),
    }


def _from_layout(lines: list[str]) -> Article | None:
    """Section, headline and author; the word count, date, time and outlet; codes; the copyright."""
    at = [index for index, line in enumerate(lines) if line]
    count = next((n for n, index in enumerate(at) if _WORD_COUNT.fullmatch(lines[index])), None)
    dated = (n for n, index in enumerate(at[:_LINES_AFTER_DATE]) if _DAY.fullmatch(lines[index]))
    when = next(dated, None) if count is None else count + 1
    if when is None or len(at) < when + 2:
        return None
    day, after = lines[at[when]], at[when + 1 :]
    if _CLOCK.fullmatch(lines[after[0]]) and len(after) > 1:
        day, after = f"{day} {lines[after[0]]}", after[1:]
    heading = [
        lines[index] for index in at[: when if count is None else count][-_LINES_OF_HEADING:]
    ]
    titles = [line for line in heading[1:] if not _BYLINE.match(line)]
    return {
        "title": max(heading[:1] + titles, key=_likeness_to_a_headline, default=""),
        "published": date_in(day),
        "source": lines[after[0]],
        "text": as_text(lines[_last_of_header(lines, after[:_LINES_AFTER_DATE]) + 1 :]),
    }


def _likeness_to_a_headline(line: str) -> tuple[bool, int]:
    # A list of authors may be longer, but is all in capitals and has commas.
    is_names = "," in line and all(word[0].isupper() or word == "and" for word in line.split())
    return not is_names and "..." not in line, len(line)


def _last_of_header(lines: list[str], candidates: list[int]) -> int:
    last = candidates[0]
    for index in candidates[1:]:
        line = lines[index]
        if _LANGUAGE.fullmatch(lines[last]) or COPYRIGHT.search(line):
            stands_alone = index == last + 1 and lines[index + 1 : index + 2] == [""]
            is_notice = COPYRIGHT.search(line) or (stands_alone and line.count(" ") < 8)
            last = index if is_notice else last
            # The notice may run over several lines.
            while last + 1 < len(lines) and COPYRIGHT.search(lines[last + 1]):
                last += 1
            break
        if line.count(" ") > 6 or (line.count(" ") > 3 and line.endswith(".")):
            break
        last = index
    return last
