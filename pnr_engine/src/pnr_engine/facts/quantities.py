"""What a figure measures: as a key to look it up by, and in words for a reader."""

from pnr_engine.facts import lexicon
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.statement import Statement
from pnr_engine.facts.thesaurus import vocabulary


def quantity_key(figure: Figure) -> str:
    """Figures with different keys are in different series."""
    return f"{figure.fate or figure.unit or figure.counted}/{figure.rate}"


def quantity_name(statement: Statement, figure: Figure) -> str:
    """Such as "deaths", "homes damaged" or "cost"."""
    if figure.sum:
        return f"{'expected ' * figure.forecast}{figure.sum} {figure.rate}".strip()
    if figure.fate:
        name = figure.fate
        if figure.counted:
            name += f" ({statement.words[statement.meanings.index(figure.counted)]})"
        doubt = "expected" if figure.forecast else "suspected" * (figure.status == "suspected")
        return f"{doubt} {name} {figure.rate}".strip()
    near = sorted(
        (at for at, term in enumerate(statement.meanings) if term in figure.context),
        key=lambda at: abs(at - figure.at),
    )
    plain = [
        at
        for at in near
        if at not in statement.name_indices and statement.meanings[at] not in lexicon.COUNTING
    ]
    counted = [at for at in near if statement.meanings[at] == figure.counted][:1]
    deeds = [at for at in plain if statement.entries[at].past and at not in counted]
    chosen = counted + deeds[:1] if counted else plain[:1] or near[:1]
    name = " ".join(statement.words[at] for at in chosen) or "amount"
    return f"{name} {figure.rate}".strip()


def scope_name(figure: Figure) -> str:
    """The place as it is written, but "Mexico" for "Mexican"."""
    if figure.place is None or not (figure.place.sure or figure.fate):
        return ""
    names, name = vocabulary().place_names, figure.place.name
    return names.get(name) or names.get(name.removesuffix("s"), name)
