"""Text to sentences, terms and vectors."""

import math
import random

import numpy as np
import pytest

from pnr_engine import LANGUAGES, Analysis, analyse, html_to_text
from pnr_engine.text import (
    count_words,
    sentence_ends,
    split_sentences,
    term_hash,
    tokenise,
    word_table,
)
from pnr_engine.text.abbreviations import ENGLISH_SHORT_FORMS
from pnr_engine.text.stopwords import stop_words
from pnr_engine.text.vectors import vectorise

SPLITS = [
    ("en", ["Dr. Okafor of Holt Inc. paid $4.5m on Jan. 3.", "Mr. J. R. Tern did not."]),
    ("en", ["The U.S. Navy left at 9 a.m. on Monday.", "Nobody saw it go."]),
    ("en", ['She called it "a disgrace."', "The mayor disagreed."]),
    ("en", ["Is the bridge safe?", "Engineers say so!", "See news.example/a.b for more."]),
    ("de", ["Am 3. März brannte z. B. eine Halle.", "Der Hafen bleibt zu."]),
    ("fr", ["M. Marchand a fermé le port.", "Pourquoi ?"]),
    ("it", ["Il Dr. Rossi e G. Verdi sono al porto.", "Il molo è chiuso."]),
    ("nl", ["De haven is o.a. voor veerboten dicht.", "Dat blijft zo."]),
    ("es", ["¿Cerró el puerto?", "El Sr. Vega dijo que sí."]),
    ("ru", ["В порту начался пожар.", "Никто не пострадал."]),
    ("hi", ["बंदरगाह में आग लगी।", "कोई घायल नहीं हुआ।"]),
]


@pytest.mark.parametrize(("language", "sentences"), SPLITS)
def test_sentences_end_where_a_reader_would_end_them(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not():
    text = "Port closed\r\n \r\nThe fire\r\nspread\tquickly."
    assert split_sentences(text) == ["Port closed", "The fire spread quickly."]


def test_a_long_paragraph_splits_as_its_parts_do():
    sentences = [f"Die Fähre {n} erreichte den Hafen {'spät ' * (n % 40)}an." for n in range(300)]
    sentences[150] = "Ein " + "äußerst " * 900 + "langer Satz."
    assert split_sentences(" ".join(sentences), "de") == sentences


def test_no_text_is_lost_or_changed_by_splitting():
    rng = random.Random(0)
    pieces = [
        "300",
        *"aB.?!\"“”'()\n\t 。港é…",
        "Mr.",
        "U.S.",
        " The ",
        "\n\n",
        "🔥",
        "\x00",
        "\xa0",
    ]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randrange(60)))
        sentences = split_sentences(text)
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentence in " ".join(text.split()) for sentence in sentences)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Ferries were CANCELLED", "ferry, cancelling"),
        ("en", "the ﬁre’s cause", "fire's causes"),
        ("de", "die Häuser", "ein Haus"),
        ("fr", "les navires", "un navire"),
        ("ru", "пожары", "пожаром"),
    ],
)
def test_case_stop_words_and_inflection_do_not_count(language, one, other):
    terms = [analyse(text, language=language).term_counts()[0].tolist() for text in (one, other)]
    assert terms[0] and terms[0] == terms[1]


def test_han_gives_pairs_of_characters_and_counts_two_to_a_word():
    assert tokenise("港口火灾 BBC") == ["港口", "口火", "火灾", "bbc"]
    assert count_words("港口发生火灾。") == 3
    assert count_words("a well-known port") == 3


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_reads(language):
    assert len(analyse("Selden 12.\n\nKarsten 40.", language=language).sentences) == 2


def test_only_the_known_languages_lack_stop_words():
    lacking = {language for language in LANGUAGES if not stop_words(language)}
    assert lacking <= {"eo", "et", "eu", "ga", "hy", "lt", "ne", "sr", "st", "ta", "yi"}


def test_terms_are_the_same_in_every_process_and_release():
    # Stored vectors hold these. If they change, raise ANALYSER_VERSION.
    assert [term_hash(word) for word in ("fires", "the")] == [3119273499, 1098390084]


def test_vectors_are_tf_isf_of_unit_length():
    vectors = vectorise(Analysis.of_sentences(["Fire, fire at port.", "The port.", "It is."]))
    fire, port = 2 * math.log(4 / 1), math.log(4 / 2)
    columns = vectors.vocabulary.searchsorted([term_hash("fire"), term_hash("port")])
    expected = [np.array([fire, port]) / math.hypot(fire, port), [0, 1], [0, 0]]
    np.testing.assert_allclose(vectors.matrix.toarray()[:, columns], expected)


def test_a_long_text_has_the_terms_of_its_words_whatever_came_before(monkeypatch):
    monkeypatch.setattr(word_table, "_SHIFT", np.uint64(58))  # so that words fight over 64 slots
    chance = random.Random(0)
    words = ["harbourmastersships"[:size] for size in range(1, 20)]
    words += ["ship’s", "™", "—", "港口火灾", "Fête", "x" * 70, *map(str, range(200))]
    for pool in (words, words[:15], words, words[:15]):
        sentences = [" ".join(chance.choices(pool, k=chance.randrange(20))) for _ in range(100)]
        text = Analysis.of_sentences(sentences, "eo")
        expected = [[term_hash(word, "eo") for word in tokenise(one)] for one in sentences]
        assert [text.terms_of(row).tolist() for row in range(100)] == expected


def test_the_short_cut_for_plain_ends_splits_as_the_full_rules_do(monkeypatch):
    chance = random.Random(0)
    words = [*sorted(ENGLISH_SHORT_FORMS), *["port", "BP", "2010", "U.S", "co.uk", "Yahoo"] * 20]
    gaps = [". ", ". ", " ", " ", '." ', ". “", "! ", ".", "-", " (", ") ", ' "', ".[1] "]

    def word():
        return chance.choice([str, str.title, str.title, str.upper])(chance.choice(words))

    lines = ["".join(word() + chance.choice(gaps) for _ in range(12)) for _ in range(500)]
    quick = list(map(split_sentences, lines))
    monkeypatch.setattr(sentence_ends, "_ENGLISH_MARK", sentence_ends._MARK)
    assert quick == list(map(split_sentences, lines))


def test_similarities_are_the_products_of_the_rows():
    chance = random.Random(0)
    words = ["fire", "port", "the", "crane", "ship", "quay", "tide"]
    sentences = [" ".join(chance.choices(words, k=chance.randrange(5))) for _ in range(40)]
    vectors, rows = vectorise(Analysis.of_sentences(sentences)), np.array([7, 0, 39, 7, 12])
    dense = vectors.matrix.toarray()
    np.testing.assert_allclose(vectors.similarities(rows), dense[rows] @ dense.T)
    held = vectors.count_held(np.array([term_hash(w) for w in ("fire", "tide", "gull")], "u4"))
    assert held.tolist() == [len({"fire", "tide"} & set(one.split())) for one in sentences]


def test_an_analysis_survives_packing():
    before = analyse("Une fête à Selden.\n\n港口 \ud800 🔥", title="Fête")
    after = Analysis.unpack(before.pack())
    assert (after.sentences, after.title) == (before.sentences, "Fête")
    assert (after.terms == before.terms).all() and (after.offsets == before.offsets).all()


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<P>One</P><p>t<b>w</b>o &amp;\n\nthree", "One\n\ntwo & three"),
        ("a<br>b<br><br>c", "a b\n\nc"),
        ("<a title='x > y'>link</a><!-- <p>no</p> --> 1 < 2", "link 1 < 2"),
        ("<script>if (a<b) {}</script>text<style>p {}", "text"),
        ("<figure><figcaption>A crane.</figcaption></figure>&lt;b&gt;", "<b>"),
        ("<div hidden>Draft.</div><aside>Recipes.</aside><p class='hidden-xs'>News.", "News."),
        ("<div>" * 50_000 + "deep", "deep"),
        ("<div>" * 300_000 + "</b>" * 300_000 + "mismatched", "mismatched"),
    ],
    ids=range(8),
)
def test_html_gives_the_text_that_a_browser_shows(html, text):
    assert html_to_text(html) == text
