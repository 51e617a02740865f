import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.model.matching.matcher import Matcher
from pnr_service.model.matching.syntax import MalformedError, literal, parse
from pnr_service.model.matching.words import Passage
from tests.service.expressions import CASES


@pytest.mark.parametrize(("language", "expression", "text", "expected"), CASES)
def test_what_an_expression_takes(language, expression, text, expected):
    assert Matcher(expression, language).matches_article("", text) == expected


def test_words_may_be_in_the_title_but_a_phrase_does_not_run_on_from_it():
    title, text = "Fine for Orrin", "Ferries ran late."
    assert Matcher("Orrin Ferries").matches_article(title, text)
    assert not Matcher('"Orrin Ferries"').matches_article(title, text)


@pytest.mark.parametrize(
    ("expression", "place", "cause"),
    [
        ('fire "Orrin Ferries', 6, "quote is never closed"),
        ("fire (court OR fine", 6, "bracket is never closed"),
        ("fire (", 6, "bracket is never closed"),
        ("fire) flood", 5, "bracket was never opened"),
        (") flood", 1, "bracket was never opened"),
        ("fire () flood", 6, "brackets hold no word"),
        ('fire "?" flood', 6, "quotes hold no word"),
        ("fire AND", 6, "AND needs a word after it"),
        ("fire AND OR flood", 6, "AND needs a word after it"),
        ("(fire OR) flood", 7, "OR needs a word after it"),
        ("OR fire", 1, "OR needs a word before it"),
        ("fire, AND flood", 7, "AND needs a word before it"),
        ("fire NOT", 6, "NOT needs a word after it"),
        ("fire -", 6, "- needs a word after it"),
        ("(" * 11 + "fire" + ")" * 11, 11, "over the limit of 10"),
    ],
)
def test_a_malformed_expression_is_refused_with_its_place(expression, place, cause):
    with pytest.raises(MalformedError, match=f"at character {place}, .*{cause}"):
        parse(expression)


def test_an_expression_needs_a_word_and_has_a_limit():
    with pytest.raises(MalformedError, match="at least one word"):
        parse("?! ,")
    with pytest.raises(MalformedError, match="limit of 1,000"):
        parse("fire " * 201)
    assert Matcher("NOT " * 248 + "fire").matches_article("Fire", "")


@pytest.mark.parametrize(
    ("expression", "text", "marked"),
    [
        ("aid", "He said aid, and aided.", ["aid", "aided"]),
        ('"Abu Ghraib" Ghraib', "At Abu Ghraib, not Abu Dhabi.", ["Abu Ghraib"]),
        ("Haiti Preval", "Haiti’s René Préval spoke.", ["Haiti", "Préval"]),
        ("fire OR (flood -rain)", "Rain and fire.", ["fire"]),
        ("WHO US", "The WHO told us who in the U.S. was ill.", ["WHO", "U.S"]),
        ("港口", "港口发生火灾", ["港口"]),
    ],
)
def test_the_wanted_words_are_marked(expression, text, marked):
    spans = Matcher(expression).marks(Passage(text, "en"))
    assert [text[start:end] for start, end in spans] == marked


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text('ab US.-,()"“ NOTR港é\u0301', max_size=20))
def test_any_text_is_understood_or_refused_and_finds_itself_as_a_literal(text):
    try:
        matcher = Matcher(text)
    except MalformedError:
        pass
    else:
        assert all(start < end for start, end in matcher.marks(Passage(text, "en")))
    if any(map(str.isalnum, text)):
        assert Matcher(literal(text)).matches([Passage(text, "en")])
