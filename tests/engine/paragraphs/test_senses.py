import zipfile

import nltk.data
import pytest

from pnr_engine.paragraphs import WordNetError, dictionary, key_paragraphs
from pnr_engine.paragraphs.linking import linked_nouns, plain_nouns
from pnr_engine.paragraphs.reading import read
from pnr_engine.paragraphs.senses import SenseChooser, unit_vector
from pnr_engine.text import analyse


def terms_of(text, wordnet):
    return {noun.text: noun.term for noun in linked_nouns(read(text, "", "en"), wordnet)}


@pytest.mark.parametrize(
    ("text", "lemma", "defined_by"),
    [
        ("The bank takes deposits and lends money on a mortgage.", "bank", "financial institution"),
        ("The canoe lay on the river bank, by the water.", "bank", "sloping land"),
        ("The crane is a wading bird of the marshes.", "crane", "wading bird"),
        ("The crane lifts heavy objects with its boom.", "crane", "lifts and moves"),
    ],
)
def test_the_text_decides_the_sense(wordnet, text, lemma, defined_by):
    terms = analyse(text).terms.tolist()
    assert defined_by in SenseChooser(wordnet, terms).choose(lemma, unit_vector(terms)).definition


def test_with_no_context_the_first_sense_wins(wordnet):
    assert SenseChooser(wordnet, []).choose("bank", {}) == wordnet.senses("bank")[0]


def test_inflected_forms_find_their_entries(wordnet):
    words = ["geese", "cities", "boxes", "firemen", "zzyzx"]
    assert [wordnet.lemma(word) for word in words] == ["goose", "city", "box", "fireman", None]


def test_phrases_become_one_term(wordnet):
    text = "Storms hit New England, and Mara Quill blamed global warming."
    assert list(terms_of(text, wordnet)) == [
        "Storms",
        "New England",
        "Mara Quill",
        "global warming",
    ]
    assert "England" in [noun.text for noun in plain_nouns(read(text, "", "en"))]


def test_nouns_of_similar_sense_are_linked(wordnet):
    terms = terms_of("The car, the automobile, the sedan and the banana.", wordnet)
    assert terms["car"] == terms["automobile"] == terms["sedan"] != terms["banana"]


def test_missing_wordnet_is_an_error_that_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.delenv("PNR_WORDNET", raising=False)
    monkeypatch.setattr(dictionary, "_SYSTEM_FOLDERS", ())
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(WordNetError, match="Run `pnr wordnet`"):
        key_paragraphs("The ship.", method="paper")
    assert key_paragraphs("The ship.").keywords == ["ship"]


def test_a_damaged_copy_is_named(monkeypatch, tmp_path):
    (tmp_path / "data.noun").touch()
    monkeypatch.setenv("PNR_WORDNET", str(tmp_path))
    with pytest.raises(WordNetError, match="is damaged"):
        key_paragraphs("The ship.", method="paper")


def test_the_zip_that_nltk_downloads_is_found_and_read(monkeypatch, tmp_path):
    files = {"cntlist.rev": "gull%1:05:00:: 1 7\n"}
    for part in ("noun", "verb", "adj", "adv"):
        files |= {f"index.{part}": "  1 a licence\n", f"{part}.exc": ""}
    files["index.noun"] += "gull n 1 0 1 0 00000000\n"
    files["data.noun"] = "00000000 05 n 01 gull 0 000 | a sea bird\n"
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora/wordnet.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"wordnet/{name}", content)
    monkeypatch.delenv("PNR_WORDNET", raising=False)
    monkeypatch.setattr(dictionary, "_SYSTEM_FOLDERS", ())
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])

    wordnet = dictionary.read_wordnet(dictionary.find_wordnet())
    [sense] = wordnet.senses(wordnet.lemma("gulls"))
    assert (sense.definition, wordnet.uses("gull", sense)) == ("a sea bird", 7)
