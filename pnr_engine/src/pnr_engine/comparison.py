"""The judgement of a pair, for use as a library."""

from pnr_engine.facts.relation import relate
from pnr_engine.meaning import Meaning
from pnr_engine.meaning.loading import Model, load_encoder
from pnr_engine.options import check_language


def compare(new: str, told: str, *, language: str = "en", model: Model = None) -> str:
    """Whether `new` is "news" after `told`, "repeats" it or "revises" it."""
    for name, text in (("new", new), ("told", told)):
        if not isinstance(text, str):
            raise TypeError(f"{name} must be a string, not {type(text).__name__}")
    check_language(language)
    encoder = load_encoder(model)
    return relate(new, told, language, None if encoder is None else Meaning(encoder)).value
