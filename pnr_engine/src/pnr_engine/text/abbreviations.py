"""Whether the full stop after a word ends its sentence, when a capital or a figure follows."""

import re
from functools import lru_cache
from itertools import groupby
from string import ascii_lowercase

import sentencex

from pnr_engine.text.stopwords import stop_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These always lead on to something.
_LEADING = _words("""
mr mrs ms mx messrs mme mlle mm prof profs rev revd fr msgr hon rt pres gov govs sen sens rep reps
amb atty gen lt lieut col maj capt cmdr cdr adm brig sgt cpl pvt pfc spc det insp supt cllr fmr asst
dra drs sra srta mt vs v cf viz e.g i.e eg ie a.k.a approx appx incl excl esp
""")
# These are also words or names: "Sen" and "Col" are titles, but "sen" and "col" are not.
_ONLY_WITH_CAPITAL = _words("ms mm rev hon sen rep reps gen col brig det mt")
_BEFORE_FIGURES = _words("""
no nos nr vol vols fig figs art sec sect ch chap para pp pg op ca est max min avg ext tel apt rm rs
ref mar
""")
_COMPANIES = _words("inc corp co cos ltd bros llc plc pty l.p s.a n.v s.p.a")
_TIMES = _words("a.m p.m")
# These may stand inside a sentence or at its end.
_SHORT = _words("""
jr sr esq etc al dept govt univ assn assoc intl natl ave blvd rd hwy sq ft lb lbs oz hrs mins yrs
""")
_SHORT_NAMES = _words("""
St Ste Dr Jan Feb Apr Aug Sep Sept Oct Nov Dec Tue Tues Thur Thurs Fri Ala Ariz Ark Calif Colo Conn
Del Fla Ga Ill Ind Kan Ky La Md Mass Mich Minn Miss Mo Mont Neb Nev Okla Ore Pa Tenn Va Vt Wash Wis
Wyo Ont
""")
_LETTERED = _words("""
vitamin hepatitis influenza type group plan class grade category series block zone gate terminal
section unit level pool phase option exhibit war generation gen model appendix schedule platform
""")
_NO_CLAUSE = _words("about around after before at by just shortly roughly of in the and on to")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}")
_DOMAINS = (".uk", ".de", ".fr", ".io", ".ai", ".tv", ".co")

_NO_OPENERS = _words("may will don re us per made make can ever very over down off out up all")
_OPENERS = (stop_words("en") - _NO_OPENERS) | _words("""
meanwhile despite according earlier later instead last unlike besides nobody none everyone nearly
dr thousands hundreds dozens
""")
_AFTER_A_TIME = re.compile(
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Eastern|Central|Mountain|Pacific|Greenwich"
    r"|Jan|Feb|March|April|May|June|July|Aug|Sept|Oct|Nov|Dec|Christmas|Easter|New Year"
    r"|[A-Z]{1,3}T\b|UTC|(?:[A-Z][\w.]+ ){1,3}[Tt]ime\b|\d|\()"
)
_AFTER_A_COMPANY = re.compile(
    r"(?:Chief|Chair|President|Vice|Senior|Executive|Managing|General|Director|Founder|Co\b|Ltd"
    r"|Inc\b|Board|Spokes|Head|Finance|[A-Z]{2}|\d|\(|\w+day\b)"
)
# A plural with its verb or preposition, as in "the U.S. Officials said", that names no institution.
_PLURAL_SUBJECT = re.compile(
    r"(?!Marines|Centers|Forces|Marshals|Customs|Treasuries|Airways|Rangers|States|Nations|Games"
    r"|Championships|Olympics|Holdings|Reps|Sens|Senators|Representatives|Seals|Embassies|Departments)"
    r"(?:[A-Z][a-z]+[^\Wsuia]s|Police|People) [a-z]"
)
_NAME_THEN_VERB = re.compile(r"(?:[A-Z][\w'’-]+ ){1,3}(?:said|says|told|is|was|has|had|will)\b")
_STREET = re.compile(r" [A-Z][a-z]+$")
_WORD = re.compile(r"""["“'‘(]*+([^\W\d_]++)(?![.-])""")

_ORDINAL_LANGUAGES = _words("cs da de et eu fi hu no pl sr tr")
_GERMAN_DETERMINER = re.compile(
    r"d(?:e[mnrs]|ie|as)|[aiv]o?m|zu[mr]|beim|ins|ab|(?:[ms]?ein|ihr|jed|dies|unser)(?:e[mnrs]?)?"
    r"|\d+\."
)
_GERMAN_AFTER_ORDINAL = re.compile(
    r"(?:Januar|Jänner|Februar|März|April|Mai|Ju[nl]i|August|September|Oktober|November|Dezember"
    r"|Jahrhunderts?|Mal|Platz|Minute|Spieltag|Geburtstag|Bundesliga|Liga|Stock|FC|FSV)\b"
)
_ROMAN = re.compile("[IVX]+")
_FOREIGN_TITLES = _words("dr dra prof mm mme mlle sr sra st hr kl ca doç")
_FOREIGN_LEADING = _words("bzw vgl z.b u.a d.h sog inkl o.a bijv dhr mevr sig dott t.ex bl.a np")
_LONGEST_ABBREVIATION = 8

ENGLISH_SHORT_FORMS = _LEADING.union(
    _BEFORE_FIGURES, _COMPANIES, _SHORT, map(str.lower, _SHORT_NAMES), ascii_lowercase
)
# A pattern for just after a full stop. One look behind can hold only words of one length.
NO_SHORT_FORM = "".join(
    rf"(?<!(?<![A-Za-z])(?ai:{'|'.join(forms)})\.)"
    for length, forms in groupby(sorted(filter(str.isalpha, ENGLISH_SHORT_FORMS), key=len), len)
    if length > 1
)


def opens_sentence(after: str, language: str = "en") -> bool:
    """Whether the text starts with a word that has a capital only at a sentence's start."""
    word = _WORD.match(after)
    if not (word and word[1].istitle()):
        return False
    if language == "en":
        return word[1].lower() in _OPENERS
    # The longer words of most published lists are also nouns and names.
    return (len(word[1]) <= 3 or language == "de") and word[1].lower() in stop_words(language)


def is_doubtful(word: str, language: str) -> bool:
    """False for most words: a quick test that spares them `stop_ends_sentence`."""
    return language != "en" or len(word) == 1 or "." in word or word.lower() in ENGLISH_SHORT_FORMS


def stop_ends_sentence(before: str, word: str, after: str, language: str) -> bool:
    """`before` is the sentence up to `word`, or its last few words. `after` follows the space."""
    if language != "en":
        return _ends_in_other_language(before, word, after, language)
    lower = word.lower()
    if lower in _LEADING and word != "V":
        return lower in _ONLY_WITH_CAPITAL and word.islower()
    if lower in _BEFORE_FIGURES:
        return not (after[0].isdigit() or after[0] in "$€£")
    if word == "Dr" and not _STREET.search(before):
        return False
    if opens_sentence(after):
        return True
    if len(word) == 1:
        return not word.isalpha() or (_last_word(before) in _LETTERED and after[1:2] != ".")
    if lower in _TIMES or lower.endswith(("a.m", "p.m")):
        return _has_a_clause(before) and not _AFTER_A_TIME.match(after)
    if lower in _COMPANIES:
        return _has_a_clause(before) and not _AFTER_A_COMPANY.match(after)
    return _ends_after_short_form(before, word, after)


def _ends_after_short_form(before: str, word: str, after: str) -> bool:
    if word in ("etc", "al"):
        return after[0].isupper()
    if word.title() in ("St", "Ste", "Dr") or word == "Ft":
        return False
    is_dotted = _DOTTED.fullmatch(word) and not word.endswith(_DOMAINS)
    if not (is_dotted or word in _SHORT_NAMES or word.lower() in _SHORT):
        return True
    if not _has_a_clause(before):
        return False
    if is_dotted and word not in ("D.C", "N.Y", "N.J"):
        return _last_word(before) == "the" and bool(_PLURAL_SUBJECT.match(after))
    is_subject = _PLURAL_SUBJECT.match(after) or _NAME_THEN_VERB.match(after)
    return bool(is_subject) and not _AFTER_A_TIME.match(after)


def _has_a_clause(before: str) -> bool:
    """As "At about 4" and "Halden Foods" have not."""
    return any(word.islower() and word not in _NO_CLAUSE for word in before.split()[1:])


def _last_word(text: str) -> str:
    return text.rpartition(" ")[2].lower()


def _ends_in_other_language(before: str, word: str, after: str, language: str) -> bool:
    if word.isdecimal() or (language in _ORDINAL_LANGUAGES and _ROMAN.fullmatch(word)):
        return not _is_ordinal(before, word, after, language)
    if word.lower() in _FOREIGN_TITLES or (len(word) == 1 and word.lower() != word.upper()):
        return word.islower() and len(word) == 1 and _closes_a_short_form(before, after, language)
    if _DOTTED.fullmatch(word) or (
        len(word) <= _LONGEST_ABBREVIATION and _is_listed(word, language)
    ):
        return opens_sentence(after, language) and word.lower() not in _FOREIGN_LEADING
    return True


def _closes_a_short_form(before: str, after: str, language: str) -> bool:
    """As in "2026 г. Он", but not "z. B." or "г. Москва"."""
    return opens_sentence(after, language) and not before.endswith(".")


def _is_ordinal(before: str, number: str, after: str, language: str) -> bool:
    if language not in _ORDINAL_LANGUAGES or len(number) > 3 or opens_sentence(after, language):
        return False
    if not before or language == "tr" or not number.isdecimal() or after[0].isdigit():
        return True
    if language == "de":
        return bool(
            _GERMAN_DETERMINER.fullmatch(_last_word(before)) or _GERMAN_AFTER_ORDINAL.match(after)
        )
    # Nouns have no capital in these languages, so it is the name of a league or an army, if any.
    return int(number) <= 3


@lru_cache(50_000)
def _is_listed(word: str, language: str) -> bool:
    """sentencex has a list of abbreviations for each language, which shows in where it splits."""
    return word.isalpha() and len(sentencex.segment(language, f"Xxx xxx {word}. Xxx xxx")) == 1
