"""One summary of many, for a reader who was away."""

from collections.abc import Sequence

from pnr_engine.compose import compose_update
from pnr_engine.options import Options
from pnr_engine.results import Article, Bulletin, Update
from pnr_engine.selection.memory import Memory
from pnr_engine.selection.shelf import DictShelf
from pnr_engine.text import Analysis


def catch_up(known: Sequence[Bulletin], missed: Sequence[Bulletin], options: Options) -> Update:
    """Summarise `missed` for a reader of `known`. Both come oldest first."""
    new = [
        Article(Analysis.of_sentences([sentence.text], options.language))
        for bulletin in missed
        for sentence in bulletin.sentences
    ]
    return compose_update(new, [], options, Memory(DictShelf(), options.language))
