import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_engine import analyse, key_paragraphs
from pnr_engine.paragraphs import (
    PARAGRAPH_METHODS,
    TermCounts,
    TopicArticle,
    batch_keywords,
    corpus_key_paragraphs,
)
from pnr_engine.text import normalise_space

STORY = """\
Mara Quill, mara.quill@coastwire.example

A storm closed the ferry terminal in New England on Monday, and stranded passengers on two islands.

It was not at all what they had been hoping for, and they said so again and again.

The ferry company said that the storm had torn the roof from the terminal.

Engineers from across New England will inspect the pier, the ramp and the fuel tanks.

A storm closed the ferry terminal in New England on Monday, and stranded passengers on two islands.
"""


@pytest.fixture(params=PARAGRAPH_METHODS)
def method(request):
    if request.param == "paper":
        request.getfixturevalue("wordnet")
    return request.param


def order(result):
    return [paragraph.index for paragraph in result.paragraphs]


def test_keywords_are_nouns_and_phrases_as_written():
    keywords = key_paragraphs(STORY).keywords
    assert "New England" in keywords[:4]
    assert {"storm", "ferry terminal", "passengers"} <= set(keywords)
    assert not {"England", "Monday", "closed", "stranded", "two", "coastwire"} & set(keywords)


def test_the_gist_comes_first_and_its_repeat_last():
    ranked = order(key_paragraphs(STORY, ratio=1))
    assert (ranked[:2], ranked[-1]) == ([1, 4], 5)


def test_the_title_promotes_its_words():
    assert key_paragraphs(STORY).keywords[0] != "passengers"
    assert key_paragraphs(STORY, title="Passengers wait").keywords[0] == "passengers"


def test_a_name_that_occurs_once_stays_whole():
    keywords = key_paragraphs("On Monday Mara Quill left New England.").keywords
    assert sorted(keywords) == ["Mara Quill", "New England"]


def test_a_term_that_other_topics_use_gives_way():
    text, other = "The council praised the harbour.", "The council, the council and the budget."
    assert key_paragraphs(text).keywords == ["council", "harbour"]
    stored = key_paragraphs(text, other_topics=[TermCounts().add([analyse(other)])])
    corpus = corpus_key_paragraphs([TopicArticle(text, topic="a"), TopicArticle(other, topic="b")])
    assert stored.keywords == corpus[0].keywords == ["harbour", "council"]


def test_a_term_that_its_own_topic_uses_gains():
    topic = TermCounts().add([analyse("The harbour, the harbour and the tide.")])
    assert key_paragraphs("The council praised the harbour.", topic=topic).keywords[0] == "harbour"


@pytest.mark.parametrize(("ratio", "count"), [(0.01, 1), (0.3, 2), (0.5, 3), (0.75, 5), (1, 6)])
def test_the_ratio_gives_the_nearest_count_of_one_ranking(method, ratio, count):
    result = key_paragraphs(STORY, ratio=ratio, method=method)
    assert order(result) == order(key_paragraphs(STORY, ratio=1, method=method))[:count]
    assert all(result.all_paragraphs[each.index] == each for each in result.paragraphs)


@pytest.mark.parametrize(
    ("text", "title", "keywords", "paragraphs"),
    [
        ("", "", [], []),
        (" \n\n ", "", [], []),
        ("", "The harbour", ["harbour"], ["The harbour"]),
        ("The harbour.", "", ["harbour"], ["The harbour."]),
        ("It is so.\n\nIt is not.", "", [], ["It is so."]),
        ("...\n\n12 34", "", [], ["..."]),
    ],
)
def test_texts_with_little_in_them(method, text, title, keywords, paragraphs):
    result = key_paragraphs(text, title=title, method=method)
    assert result.keywords == keywords
    assert len(result.paragraphs) == len(paragraphs)
    if keywords:
        assert [paragraph.text for paragraph in result.paragraphs] == paragraphs


@pytest.mark.parametrize(
    ("sentence", "language"), [("The ferry left pier {}. ", "en"), ("渡轮离开了{}号码头。", "zh")]
)
def test_a_text_with_no_breaks_is_cut_into_unbroken_runs(sentence, language):
    sentences = [sentence.format(number) for number in range(7)]
    result = key_paragraphs("".join(sentences), language=language)
    runs = ["".join(sentences[at : at + 3]).strip() for at in (0, 3, 6)]
    assert [paragraph.text for paragraph in result.all_paragraphs] == runs
    assert "no paragraph breaks" in result.notes[0]


@pytest.mark.parametrize(
    ("language", "text", "keyword"),
    [
        ("de", "Die Fähre liegt im Hafen. Der Sturm hat die Fähre beschädigt.", "Fähre"),
        ("ru", "Паром стоит в порту. Шторм повредил паром.", "паром"),
        ("hi", "भूकंप आया। शहर हिला, भूकंप तेज था।", "भूकंप"),
        ("ja", "東京で地震がありました。地震は夜に起きました。", "地震"),
        ("en", "Acme™ sold ½ of the ﬂeet \xad so the ﬂeet shrank.", "ﬂeet"),
    ],
)
def test_other_scripts_keep_their_spelling(language, text, keyword):
    assert key_paragraphs(text, language=language).keywords[0] == keyword


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"ratio": 0}, "ratio"),
        ({"ratio": 30}, "ratio"),
        ({"ratio": float("nan")}, "ratio"),
        ({"method": "pnr"}, "unknown method"),
        ({"language": "xx"}, "unknown language"),
        ({"method": "paper", "language": "de"}, "English only"),
        ({"method": "lead", "topic": TermCounts()}, "only `context`"),
    ],
)
def test_bad_choices_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        key_paragraphs(STORY, **arguments)


PIECES = [
    *"()[]@.-™½İ東京の\xad\u0301\ufe0f\0",
    " ",
    " ",
    ". ",
    "\n\n",
    "New ",
    "York ",
    "of ",
    "ship ",
]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_gives_only_stretches_of_itself(text):
    shown = batch_keywords([analyse(text)], TermCounts())
    for method in ("context", "no-wsd", "tfidf"):
        result = key_paragraphs(text, method=method, ratio=1)
        assert sorted(order(result)) == list(range(len(result.all_paragraphs)))
        shown += result.keywords + [paragraph.text for paragraph in result.paragraphs]
    assert all(part and part in normalise_space(text) for part in shown)


def test_the_default_method_loads_neither_nltk_nor_scipy():
    program = """
import sys
import pnr_engine.paragraphs as paragraphs
assert "numpy" not in sys.modules
paragraphs.batch_keywords([], paragraphs.TermCounts())
paragraphs.key_paragraphs("The ship.")
assert not {"nltk", "scipy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
