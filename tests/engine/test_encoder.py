"""The real default model, which the first test downloads if it must."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from pnr_engine import ModelError, UpdateSummarizer, summarize
from pnr_engine.meaning import Meaning
from pnr_engine.meaning.loading import load_encoder
from pnr_engine.meaning.model_files import model_files

CLOSED = "The council closed the swing bridge after divers found a crack."
SHUT = "Officials shut the crossing when a fracture was discovered underwater."
CHOIR = "The school choir won a prize for its Christmas concert."


@pytest.fixture(scope="module")
def encoder():
    return load_encoder("default")


@pytest.fixture
def folder(tmp_path):
    files = model_files("default")
    shutil.copy(files.tokenizer, tmp_path / "tokenizer.json")
    shutil.copy(files.weights, tmp_path / "model.onnx")
    return tmp_path


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize("model", [None, "none", " None ", ""])
def test_no_model(model):
    assert load_encoder(model) is None


def test_a_model_loads_once_and_an_encoder_passes_through(encoder):
    assert load_encoder("Default") is encoder is load_encoder(encoder)


def test_other_words_for_the_same_thing_are_close(encoder):
    meaning = Meaning(encoder)
    assert meaning.cosine(CLOSED, SHUT) > 0.4 > 0.2 > meaning.cosine(CLOSED, CHOIR)


def test_a_row_does_not_depend_on_its_neighbours(encoder):
    together = encoder.encode([CHOIR * 3, CLOSED, "No."])
    assert together[1].tobytes() == encoder.encode([CLOSED])[0].tobytes()
    assert encoder.encode([]).shape == (0, 384)


@pytest.mark.parametrize(
    "text", ["", " ", "\ud800 \x00", "港口火灾", "x" * 10**6, "[SEP]"], ids=len
)
def test_any_text_gives_a_unit_row(encoder, text):
    assert np.linalg.norm(encoder.encode([text])) == pytest.approx(1, abs=1e-3)


def test_only_the_start_of_a_long_text_is_read(encoder):
    one, other = encoder.encode([CLOSED * 20 + SHUT, CLOSED * 20 + CHOIR])
    assert one.tobytes() == other.tobytes()


def test_a_folder_and_a_hub_name_give_the_same_encoder(encoder, folder):
    for model in (folder, str(folder), "Xenova/all-MiniLM-L6-v2"):
        assert load_encoder(model).identity == encoder.identity
        assert (load_encoder(model).encode([SHUT]) == encoder.encode([SHUT])).all()


def test_a_models_own_pooling_is_used(encoder, folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert load_encoder(folder).identity != encoder.identity
    assert (load_encoder(folder).encode([SHUT]) != encoder.encode([SHUT])).any()


@pytest.mark.parametrize("file", ["tokenizer.json", "model.onnx"])
def test_damaged_files_are_not_quoted_and_can_be_mended(folder, file):
    whole = (folder / file).read_bytes()
    (folder / file).write_text('"private words"')
    with pytest.raises(ModelError, match="damaged") as error:
        load_encoder(folder)
    assert "private" not in str(error.value)
    (folder / file).write_bytes(whole)
    assert load_encoder(folder)


def test_bad_names_say_what_is_wanted(tmp_path):
    with pytest.raises(ModelError, match=r"must hold tokenizer\.json"):
        load_encoder(tmp_path)
    for name in ("minilm", str(tmp_path / "absent"), "a\0b", "x" * 5000, "~nobody-here/x"):
        with pytest.raises(ModelError, match="cannot load the model"):
            load_encoder(name)
    with pytest.raises(TypeError, match="not int"):
        load_encoder(3)


def test_a_missing_extra_is_named():
    result = python(
        "import sys; sys.modules['onnxruntime'] = None\n"
        "import pnr_engine; pnr_engine.summarize(['A text.'], model='default')"
    )
    assert "ModelError" in result.stderr
    assert "pnr[meaning]" in result.stderr


def test_a_cached_model_opens_no_socket(encoder):
    result = python(
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo')"
        " and os._exit(9))\n"
        "from pnr_engine.meaning.loading import load_encoder\n"
        "print(load_encoder('default').identity)"
    )
    assert result.stdout.strip() == encoder.identity


def test_no_model_loads_none_of_its_libraries():
    result = python(
        "import sys, pnr_engine; pnr_engine.summarize(['A text.'])\n"
        "print({'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules))"
    )
    assert result.stdout.strip() == "set()"


def test_the_library_takes_a_model():
    assert summarize([CLOSED], model="default").text == CLOSED
    assert UpdateSummarizer(model="default").update([CLOSED]).text == CLOSED


def test_strict_needs_a_query():
    with pytest.raises(ValueError, match="strict needs a query"):
        summarize([CLOSED], strict=True)
