"""Putting a sentence in plain words before it is compared. The result is never shown."""

import re
from collections.abc import Callable

from pnr_engine.facts import lexicon
from pnr_engine.facts.numbers import NUMBER_WORDS

_ORDINALS = {"1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "5th": "fifth"}


def _clock(time: re.Match[str]) -> str:
    return f"{int(time[1]) % 12 + 12 * (time[3] == 'p')}:{time[2] or '00'}"


# A few letters that spare most sentences the search; a pattern; and what it means.
_PLAINER: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("’", "’", "'"),
    ("n t ", r"\b(do|does|did|is|was|were|are|has|have|had|could|would)n t ", r"\1 not "),
    ("n't", r"\bwon't\b", "will not"),
    ("n't", r"\bcan't\b|n't\b", " not"),
    ("ed to", r"\b(?:refused|declined|failed) to\b", "not"),
    ("day to", r"\b(?:refused|declined|failed) ((?:on )?\w+day) to\b", r"\1 not"),
    ("verge", r"\bon the verge of\b", "likely"),
    ("es to", r"\b(?:refuses|declines) to\b", "not"),
    # As "us" it would be a stop word.
    ("U", r"U(?:S\b(?!\$)|\.S\.|nited States)(?<!\wUS)", "USA"),
    ("(", r"(?<=[a-z\d]) \((?:[$£€#] ?|about )?\d[^()]{0,80}\)", ""),
    ("# ", r"(?<!\S)# (?=\d)", "£"),  # as it comes out of ASCII wire copy
    ("bpd", r"\bbpd\b", "barrels a day"),
    (" ,", r"(?<=\d) ,(?=\d{3})", ","),
    (" -", " --? ", ", "),
    ("--", r"(?<=\w)--(?=\w)", ", "),
    ("—", "—", ", "),
    (" – ", " – ", ", "),
    # Its stem is that of "authority".
    ("authoriz", "authoriz", "authoris"),
    ("U.K", r"U\.K\.", "UK"),
    ("United ", r"United Kingdom", "UK"),
    ("United ", r"United Nations", "UN"),
    ("U.N", r"U\.N\.", "UN"),
    (" -", r"(?<=[a-z] )-(?=\d)", "minus "),
    ("−", r"−(?=\d)", "minus "),
    ("-final", r"(semi|quarter)-final", r"\1final"),
    (".m", r"\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.m\b\.?", _clock),
    ("pm", r"\b(\d\d?)(?:[:.](\d\d))? ?(p)m\b", _clock),
    ("am", r"(\d(?<!\w.)\d?)(?:[:.](\d\d))? ?(a)m\b", _clock),
    *(
        (digits, rf"\b(his|her|its|their|the|a) {digits} (?!of|[A-Z])", rf"\1 {word} ")
        for digits, word in _ORDINALS.items()
    ),
    ("WHO", r" \(WHO\)", ""),
    ("WHO", r"\bWHO\b(?! [A-Z]{2})", "World Health Organization"),
    # The World Bank is a name, and no scope.
    ("World ", r"World (?=[A-Z])", "World"),
    ("s m", r"\b[Aa]s m(?:any|uch) as (?=[\d$£€])", ""),
    ("as high as", r"\bas high as (?=[\d$£€])", ""),
    ("number of", r"(number of [^,;]{1,40}) as (?=\d)", r"\1 at "),
    ("p to ", r"\b[Uu]p to (?=[\d$£€])", ""),
    ("ed in ", r"\b(?:confirmed|detected) in (?=(?:\w+ ){0,2}[\d,]+ people)", "diagnosed in "),
    ("lost ", r"lost (?:their lives|h(?:is|er) life)", "died"),
    ("lives", r"\bclaim(?:ed|s|ing)? (?:the lives of|([^,;]{1,30}?) lives)", r"killed \1"),
    (" away", r"\bpass(?:ed|es) away\b", "died"),
    ("not guilty", r"\bplead(?:ed|s)? not guilty\b", "denied"),
    ("chief ex", r"chief executive(?: officer)?", "chief"),
    ("CEO", r"\bCEO\b", "chief"),
    (" off", r"\b(?:laid|lays?) off\b", "sacked"),
    (" up", r"\bbl(?:ew|own) up\b", "exploded"),
    (" up", r"\b(?:went|gone|goes) up\b", "rose"),
    (" down", r"\b(?:went|gone|goes) down\b", "fell"),
    (" to ", r"\b(?:(?:is|are|was|were)(?: due| set| about| going)?|set) to\b", "will"),
    ("to date", r"\bto date\b", "so far"),
    (" back", r"\b(?:pushed|put) back\b", "postponed"),
    (" off", r"call(?:ed|s)? off\b", "cancelled"),
    (" ahead", r"\b(?:go|goes|going) ahead\b", "not cancelled"),
    (" down", r"\b(?:step(?:ped|s|ping)?|stands?|stood) down\b", "resigned"),
    (" down", r"\bturn(?:ed|s)? down\b", "rejected"),
    ("vote", r"\bvote[ds] (?:against|down)\b", "rejected"),
    ("vote", r"\bvote[ds] (?:for|in favou?r of)\b", "approved"),
    ("alf ", r"(?<!the )(?<!ern )(?<!first )(?<!second )\b[Hh]alf of\b", "50% of"),
    ("alf ", r"\bhalf(?: a| of a)? (?=(?:percentage )?point)", "0.5 "),
    ("third", r"\b(?:[Aa]|[Oo]ne)[ -]third of\b", "33% of"),
    ("third", r"\b[Tt]wo[ -]thirds\b", "67%"),
    ("quarter", r"\b(?:a )?quarter(?: of a)?[ -](?=(?:percentage )?point)", "0.25 "),
    ("quarter", r"\b(?:[Aa]|[Oo]ne)[ -]quarter of (?!an? )", "25% of "),
    ("quarter", r"\b[Tt]hree[ -]quarters of (?!an? )", "75% of "),
]
_RULES = [(sign, re.compile(pattern), meaning) for sign, pattern, meaning in _PLAINER]

_SAID = r"(?:said|says?|told \w+|reported|announced|added|confirmed)"
_SPEECH_SIGNS = ("said", "say", "told", "reported", "announced", "added", "confirmed", "according")
_WHEN = r"(?: (?:on |late |early |last )*(?:\w+day|night|morning|evening))*"
_TRAILING_ATTRIBUTION = re.compile(
    rf""",["”']? (?:according to [^,]*|(?:[^ ,]+ ){{1,7}}{_SAID}{_WHEN}(?: in a statement)?)\W*$"""
)
# Neither "Karsten has reported 40 cases" nor "the number of confirmed cases" has a speaker.
_LEADING_ATTRIBUTION = re.compile(
    rf"((?:[^ ,]+ ){{1,7}}?)(?<! of )(?!(?:reported|confirmed) \d){_SAID}{_WHEN} (?:that )?"
)
_EARLIER_REPORT = re.compile(
    r"(?:[\w']+ ){1,6}(?:had earlier|initially|originally|previously) "
    r"(?:said|reported|estimated|put)"
    r"|(?:Earlier|Initial|First) (?:reports|estimates)"
)


def plain(sentence: str) -> str:
    for sign, pattern, meaning in _RULES:
        if sign in sentence:
            sentence = pattern.sub(meaning, sentence)
    return sentence


def without_speaker(text: str) -> tuple[str, str]:
    """What is said, and who says it."""
    if not any(map(text.__contains__, _SPEECH_SIGNS)):
        return text, ""
    if trailing := _TRAILING_ATTRIBUTION.search(text, max(0, len(text) - 100)):
        return text[: trailing.start()], trailing[0]
    leading = _LEADING_ATTRIBUTION.match(text)
    if not leading or len(text) - leading.end() <= 20 or any(map(str.isdigit, leading[1])):
        return text, ""
    if leading[1].split()[-1] in lexicon.BE:
        return text, ""  # "A diver has been confirmed dead"
    if leading[1].endswith((" have ", " has ")) and leading[1].split()[0].lower() in NUMBER_WORDS:
        return text, ""  # "Ten countries have reported cases"
    # "Norvale said it will..." is about Norvale; "Police said that..." is not about police.
    rest, speaker = text[leading.end() :], leading[1]
    about_speaker = rest.startswith(("it ", "its ", "he ", "she ", "they "))
    return (speaker if about_speaker else "that ") + rest, speaker


def recalls_earlier_report(text: str) -> bool:
    return _EARLIER_REPORT.match(text) is not None
