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
_END = re.compile(
    r"(?:AN\s++)?(?:Do[ck]ument[oe]?|Документ|文書|文件) (\w{6,9}?((?:19|20)\d{6})\w{6,10})"
)
_WORD_COUNT = re.compile(
    r"(?:WC\s++)?\d[\d,. ]*+(?:words|Wörter|mots|palabras|parole|palavras|слов|語|字)"
)
_CODE = re.compile(
    r"(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD"
    r"|PUB|AN)(?:$|(\t|\s\s)|\s)\s*+(.*)"
)
_INDEX_TERM = re.compile(r"\w++ ?: ")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?: [A-Z]{2,4})?")
_BYLINE = re.compile(r"(?:By|Von|Par|Por|Di|Door) ", re.IGNORECASE)
_LANGUAGE = re.compile(
    "English|German|French|Spanish|Italian|Portuguese|Dutch|Russian|Swedish|Danish|Norwegian"
    "|Polish|Japanese|Deutsch|Englisch|Français|Anglais|Español|Inglés|Italiano|Português"
)
_PAGE_FOOTER = re.compile(r"(?:Page \d++ of \d++ *+)?(?:© \d{4} Factiva, Inc\..*+)?")
_LINES_AFTER_DATE = 9
_LINES_OF_HEADING = 4


def is_factiva(lines: list[str]) -> bool:
    if not any(_WORD_COUNT.fullmatch(line) or line[:3].strip() == "HD" for line in lines):
        return False
    codes = {code[1] for line in lines if (code := _CODE.match(line))}
    return {"HD", "PD", "SN"} <= codes or any(map(_END.fullmatch, lines))


def ends_article(line: str) -> bool:
    return _END.fullmatch(line) is not None


def read_article(lines: list[str]) -> Article | None:
    """None for what is no article, such as the summary of the search."""
    lines = [line.strip() for line in lines]
    lines = [line for line in lines if not (line and _PAGE_FOOTER.fullmatch(line))]
    end = _END.fullmatch(lines[-1]) if lines else None
    lines = lines[:-1] if end else lines
    coded = dict(_coded(lines))
    article = _from_codes(coded) if {"HD", "PD"} <= coded.keys() else _from_layout(lines)
    if end:
        article = article or {"text": as_text(lines)}
        article["id"] = end[1]
        with suppress(ValueError):
            article["published"] = article.get("published") or str(date.fromisoformat(end[2]))
    return article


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
    if count is None or len(at) < count + 3:
        return None
    day, after = lines[at[count + 1]], at[count + 2 :]
    if _CLOCK.fullmatch(lines[after[0]]) and len(after) > 1:
        day, after = f"{day} {lines[after[0]]}", after[1:]
    heading = [lines[index] for index in at[:count][-_LINES_OF_HEADING:]]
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
