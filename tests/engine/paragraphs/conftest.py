import os

import pytest

from pnr_engine.paragraphs import WordNetError
from pnr_engine.paragraphs.dictionary import find_wordnet, read_wordnet


@pytest.fixture(scope="session")
def wordnet():
    try:
        return read_wordnet(find_wordnet())
    except WordNetError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))
