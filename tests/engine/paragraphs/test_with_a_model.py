"""Key paragraphs with the real default model."""

import pytest

from pnr_engine import key_paragraphs
from pnr_engine.meaning.loading import load_encoder

FIRE = "A fire destroyed a warehouse at the harbour, and firemen rescued two workers."
RETOLD = "Firefighters saved two employees as a blaze gutted a harbour warehouse."
FERRIES = "Ferries from the harbour were cancelled until engineers inspect the pier."


def chosen(*paragraphs, **options):
    return [one.text for one in key_paragraphs("\n\n".join(paragraphs), **options).paragraphs]


def test_a_close_paraphrase_comes_last():
    assert chosen(FIRE, RETOLD, FERRIES, ratio=1) == [FIRE, RETOLD, FERRIES]
    assert chosen(FIRE, RETOLD, FERRIES, ratio=1, model="default") == [FIRE, FERRIES, RETOLD]


def test_a_long_article_is_ranked_whole_but_encoded_in_part():
    encoder, encoded = load_encoder("default"), []

    class Counting:
        identity = encoder.identity

        def encode(self, sentences):
            encoded.extend(sentences)
            return encoder.encode(sentences)

    paragraphs = [f"Pier {number} is shut." for number in range(130)]
    assert sorted(chosen(*paragraphs, ratio=1, model=Counting())) == sorted(paragraphs)
    assert len(encoded) <= 100 + 12 + 40


@pytest.mark.parametrize("text", ["", "?!", "It is.", FIRE])
def test_a_text_with_nothing_to_choose_from(text):
    modelled, plain = key_paragraphs(text, model="default"), key_paragraphs(text)
    assert modelled.paragraphs == plain.paragraphs
    assert sorted(modelled.keywords) == sorted(plain.keywords)


def test_a_word_that_is_far_from_the_subject_falls_behind():
    text = f"On a trombone, the ferry, the pier and the harbour.\n\n{'The ships sail. ' * 2}"

    def place(**options):
        return key_paragraphs(text, title="Boats at sea", **options).keywords.index("trombone")

    assert place() <= 1 < 3 <= place(model="default")


def test_the_other_methods_take_none():
    assert chosen(FIRE, method="lead", model="none") == [FIRE]
    with pytest.raises(ValueError, match="only `context` takes a model"):
        chosen(FIRE, method="lead", model="default")
