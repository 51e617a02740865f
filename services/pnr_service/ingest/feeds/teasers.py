"""Whether a page is the article behind a teaser, or a wall in front of it. No I/O."""

import re

from msgspec.structs import replace

from pnr_engine.text import split_paragraphs, split_sentences, stem, stop_words, tokenise
from pnr_service.errors import BadDocumentError
from pnr_service.model.documents import Document, encode_document

# Fewer terms than this do not say what an entry is about.
_FEWEST_TERMS = 4
# Of the teaser's terms, the least that its article has.
_SHARED = 1 / 3
# Of what a page adds to the teaser, the most that may speak of access.
_WALL_SHARE = 0.5
_ACCESS = re.compile(
    r"\b(?:cookie|consent|privacy|personal (?:data|information)|personali[sz]ed|advertis"
    r"|ad.?block|javascript|captcha|your (?:browser|device|account|choices|inbox)|subscri|paywall"
    r"|(?:sign|log)(?:ged|ed)?.?(?:in|up)\b|regist(?:er|ration)\b|(?:unlimited|digital|full) access"
    r"|(?:continue|keep) reading|read (?:on|the (?:full|rest))|free (?:trial|articles?|account)"
    r"|cancel (?:at )?any|(?:per|a) (?:week|month) for|members?(?:hip| only)|a member\b|premium"
    r"|our journalis|abonn|abo\b|abon[ae]|abbona|einwillig|datenschutz|werbung|anmeld|weiterlesen"
    r"|kündbar|connectez|sans engagement|suscr[ií]|inicia sesión|assinan?t|assine|accedi"
    r"|inloggen|prenumer|zaloguj|předplat|подпис[кч]|подпиш)|会員|有料|ログイン|订阅|訂閱|구독",
    re.IGNORECASE,
)


def with_article(document: Document, article: str, language: str = "en") -> Document:
    """The document with the page's text, if that tells the same story at greater length."""
    if len(article) <= len(document.text):
        return document
    whole = replace(document, text=article)
    try:
        encode_document(whole)
    except BadDocumentError:
        return document
    teaser = f"{document.title}\n{document.text}"
    terms = _terms(teaser, language)
    is_about_it = len(terms & _terms(article, language)) >= _SHARED * len(terms)
    if len(terms) >= _FEWEST_TERMS and not is_about_it:
        return document
    return document if _is_wall(article, teaser, terms, language) else whole


def _is_wall(article: str, teaser: str, terms: set[str], language: str) -> bool:
    """A paywall repeats the headline and the teaser, so only what it adds can tell."""
    own_words = {word.lower() for word in _ACCESS.findall(teaser)}
    added = wall = 0
    for paragraph in split_paragraphs(article):
        is_offer = False
        for sentence in split_sentences(paragraph, language):
            found = _terms(sentence, language)
            if len(found & terms) >= 0.8 * len(found):
                continue
            # The story may itself be about subscriptions. An offer runs to its paragraph's end.
            words = {word.lower() for word in _ACCESS.findall(sentence)} - own_words
            is_offer = (is_offer or bool(words)) and len(found & terms) < 2
            added += len(sentence)
            wall += len(sentence) * is_offer
    return wall > _WALL_SHARE * added


def _terms(text: str, language: str) -> set[str]:
    # Short words are the stop words of any language, should the topic's not be the page's.
    words = {word for word in tokenise(text) if len(word) > 3 or max(word) > "\u2e80"}
    return {stem(word, language) for word in words - stop_words(language)}
